package export

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"analyst"
	"analyst/internal/markdown"
)

// Report writes a whole investigation as one Markdown file. It embeds pngs, which are those of its first charts.
// Without a source, large results stay abridged.
func Report(to io.Writer, inv analyst.Investigation, pngs [][]byte, source analyst.RowSource) error {
	r := report{bufio.NewWriter(to)}
	fmt.Fprintf(r, "# %s\n", markdown.Escape(cmp.Or(inv.Question, inv.InWords(), "SQL")))
	r.paragraph("Asked %s. Investigation %s, turn %d of session %s: %s.",
		inv.CreatedAt.Format("2006-01-02 15:04 MST"), inv.ID, inv.Turn, inv.SessionID, inv.Status)
	r.outcome(inv.Outcome)
	for i := range pngs {
		r.paragraph("![%s][chart-%d]", markdown.Escape(inv.Charts[i].Title), i+1)
	}
	for _, section := range Drivers(inv) {
		r.paragraph("%s", section)
	}
	for _, query := range inv.Queries {
		if err := r.query(query, source); err != nil {
			return err
		}
	}
	for i, png := range pngs {
		r.paragraph("[chart-%d]: data:image/png;base64,%s", i+1, base64.StdEncoding.EncodeToString(png))
	}
	return r.Flush()
}

// report keeps its first error until it is flushed.
type report struct{ *bufio.Writer }

func (r report) paragraph(format string, args ...any) { fmt.Fprintf(r, "\n"+format+"\n", args...) }

func (r report) outcome(outcome analyst.Outcome) {
	if outcome.Error != nil {
		r.paragraph("**Failed (%s):** %s", outcome.Error.Code, markdown.Escape(outcome.Error.Message))
	}
	if outcome.Incomplete {
		r.paragraph("**Incomplete:** a limit stopped the work.")
	}
	if outcome.Answer != "" {
		r.paragraph("%s", Answer(outcome))
	}
	for _, sentence := range markdown.Legend(outcome) {
		r.paragraph("_%s_", sentence)
	}
}

func (r report) query(query analyst.Query, source analyst.RowSource) error {
	r.paragraph("## Query %s\n\n%s", query.ID, fenced("sql", query.SQL))
	for _, definition := range Definitions(query) {
		r.paragraph("%s", markdown.Escape(definition))
	}
	for _, note := range query.Notes {
		r.paragraph("> **%s:** %s", markdown.Escape(note.Code), markdown.Escape(note.Message))
	}
	if warning := query.ChecksWarning(); warning != "" {
		r.paragraph("> %s", markdown.Escape(warning))
	}
	if query.Error != nil {
		r.paragraph("It failed:\n\n%s", fenced("text", query.Error.Message))
		return r.Flush()
	}
	return source.UseRows(query, func(rows iter.Seq[analyst.Row]) error {
		fmt.Fprintln(r)
		r.paragraph("%s", describeShown(query, writeTable(r, query, rows)))
		return r.Flush()
	})
}

// describeShown counts a result's rows, and says where those are that a report leaves out.
func describeShown(query analyst.Query, shown int) string {
	if shown >= query.RowCount {
		return query.CountRows() + "."
	}
	rest := "The others are"
	if query.Truncated {
		rest = fmt.Sprintf("The first %d are", query.RowCount)
	}
	return fmt.Sprintf("The first %d of %s. %s in the CSV of %s, under this answer in analyst.",
		shown, query.CountRows(), rest, query.ID)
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
