package export

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/markdown"
)

const tableCellBytes = 200

// Table is the first rows of a query in Markdown.
func Table(query analyst.Query, maxRows int) string {
	var text strings.Builder
	write := func(row analyst.Row) {
		for _, cell := range row {
			text.WriteString("| " + markdown.Escape(analyst.Clip(*cmp.Or(cell, new("NULL")), tableCellBytes)) + " ")
		}
		text.WriteString("|\n")
	}
	write(query.Header())
	for _, column := range query.Columns {
		if column.IsNumeric() {
			text.WriteString("| ---: ")
		} else {
			text.WriteString("| --- ")
		}
	}
	text.WriteString("|\n")
	for _, row := range query.Rows[:min(maxRows, len(query.Rows))] {
		row = slices.Clone(row)
		for i, column := range query.Columns {
			if row[i] != nil && column.IsNumeric() && !identifier.MatchString(column.Name) {
				row[i] = new(grouped(*row[i]))
			}
		}
		write(row)
	}
	return text.String()
}

var (
	identifier = regexp.MustCompile(`(?i)(id|code|zip|number|no)$`)
	decimal    = regexp.MustCompile(`^(-?)(\d+)(\.\d.*)?$`)
)

// grouped works on the text, so that no digit changes. It passes over a whole number of four digits, which may be a year.
func grouped(number string) string {
	parts := decimal.FindStringSubmatch(analyst.Clip(number, tableCellBytes))
	if parts == nil || len(parts[2]) == len("2025") && parts[3] == "" {
		return number
	}
	sign, whole, fraction := parts[1], parts[2], parts[3]
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return sign + whole + fraction
}

var tagOrImage = regexp.MustCompile(`<([a-zA-Z/!?])|!(\[)`)

// Answer is an answer for a Markdown viewer that is not ours: with its untraced figures marked, and with no image
// or HTML, by which a misled model could send data to another host.
func Answer(outcome analyst.Outcome) string {
	return tagOrImage.ReplaceAllStringFunc(markdown.MarkedAnswer(outcome), func(found string) string {
		if found == "![" {
			return "&#33;["
		}
		return "&lt;" + found[1:]
	})
}

// Report is a whole investigation in one Markdown file. It embeds pngs, which are those of its first charts.
func Report(inv analyst.Investigation, pngs [][]byte) string {
	var text strings.Builder
	paragraph := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n\n", args...) }
	paragraph("# %s", markdown.Escape(cmp.Or(inv.Question, "SQL")))
	paragraph("Asked %s. Investigation %s, turn %d of session %s: %s.", inv.CreatedAt.Format("2006-01-02 15:04 MST"), inv.ID, inv.Turn, inv.SessionID, inv.Status)
	if inv.Error != nil {
		paragraph("**Failed (%s):** %s", inv.Error.Code, markdown.Escape(inv.Error.Message))
	}
	if inv.Incomplete {
		paragraph("**Incomplete:** a limit stopped the work.")
	}
	if inv.Answer != "" {
		paragraph("%s", Answer(inv.Outcome))
	}
	if markdown.MarkedAnswer(inv.Outcome) != inv.Answer {
		paragraph("_%s_", markdown.UntracedMeaning)
	}
	for i := range pngs {
		paragraph("![%s][chart-%d]", markdown.Escape(inv.Charts[i].Title), i+1)
	}
	for _, explained := range inv.Changes {
		if described := change.Describe(explained); !strings.Contains(inv.Answer, described) {
			paragraph("## Drivers, from %s\n\n%s", explained.QueryID, described)
		}
	}
	for _, query := range inv.Queries {
		paragraph("## Query %s\n\n%s", query.ID, fenced("sql", query.SQL))
		for _, note := range query.Notes {
			paragraph("> **%s:** %s", markdown.Escape(note.Code), markdown.Escape(note.Message))
		}
		switch {
		case query.Error != nil:
			paragraph("It failed:\n\n%s", fenced("text", query.Error.Message))
		case len(query.Rows) < query.RowCount:
			paragraph("%s\nThe first %d of %s.", Table(query, analyst.MaxShownRows), len(query.Rows), query.CountRows())
		default:
			paragraph("%s\n%s.", Table(query, analyst.MaxShownRows), query.CountRows())
		}
	}
	for i, png := range pngs {
		paragraph("[chart-%d]: data:image/png;base64,%s", i+1, base64.StdEncoding.EncodeToString(png))
	}
	return strings.TrimSpace(text.String()) + "\n"
}

var backticks = regexp.MustCompile("`+")

// fenced takes a fence that the code cannot close.
func fenced(language, code string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(code, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + language + "\n" + strings.TrimSpace(code) + "\n" + fence
}
