package export

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/markdown"
)

const tableCellBytes = 200

// Table is the first rows of a query in Markdown, for a message. Governed metrics are rounded.
func Table(query analyst.Query, maxRows int) string {
	var text strings.Builder
	writeTable(&text, query, slices.Values(roundMetrics(query, query.Rows[:min(maxRows, len(query.Rows))])))
	return text.String()
}

// writeTable returns the number of rows. It is for a writer that keeps its first error.
func writeTable(out io.Writer, query analyst.Query, rows iter.Seq[analyst.Row]) (count int) {
	alignments := ""
	for _, column := range query.Columns {
		fmt.Fprintf(out, "| %s ", tableCell(column.Name))
		if column.IsNumeric() {
			alignments += "| ---: "
		} else {
			alignments += "| --- "
		}
	}
	fmt.Fprintf(out, "|\n%s|\n", alignments)

	for row := range rows {
		for i, cell := range row {
			fmt.Fprintf(out, "| %s ", markdown.Escape(cellText(query.Columns[i], cell, tableCellBytes)))
		}
		fmt.Fprint(out, "|\n")
		count++
	}
	return count
}

// cellText is a cell as a person reads it.
func cellText(column analyst.Column, cell *string, maxBytes int) string {
	text := *cmp.Or(cell, new("NULL"))
	if column.IsNumeric() && !identifier.MatchString(column.Name) {
		text = grouped(text)
	}
	return analyst.Clip(text, maxBytes)
}

func tableCell(text string) string { return markdown.Escape(analyst.Clip(text, tableCellBytes)) }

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

// Answer is an answer for a Markdown viewer that is not ours: with its unchecked figures marked, and with no image
// or HTML, by which a misled model could send data to another host.
func Answer(outcome analyst.Outcome) string {
	return tagOrImage.ReplaceAllStringFunc(markdown.MarkedAnswer(outcome), func(found string) string {
		if found == "![" {
			return "&#33;["
		}
		return "&lt;" + found[1:]
	})
}
