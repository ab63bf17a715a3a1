package notify

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/markdown"
	"analyst/internal/notify/querynotes"
)

// textRows are shown of a result that has no answer in words.
const textRows = 20

// Text is a message in Markdown, with its marks and every query's notes.
func (m Message) Text() string {
	answer := m.Answer
	parts := []string{markdown.Escape(m.Notice()), markdown.Escape(answer.Covers())}
	if answer.Error != nil && m.Paused == "" {
		parts = append(parts, "It failed: "+markdown.Escape(answer.Error.Message))
	}
	if answer.Incomplete {
		parts = append(parts, "Incomplete: a limit stopped the work.")
	}
	parts = append(parts, export.Answer(answer.Outcome))
	parts = append(parts, markdown.Legend(answer.Outcome)...)

	explained := analyst.Investigation{Summary: analyst.Summary{Outcome: answer.Outcome}, Changes: answer.Changes}
	parts = append(parts, export.Drivers(explained)...)
	for _, query := range answer.Queries {
		if answer.Answer == "" && query.Error == nil {
			parts = append(parts, table(query))
		}
		for _, note := range querynotes.On(query) {
			parts = append(parts, markdown.Escape(note))
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func table(query analyst.Query) string {
	count := query.CountRows()
	if shown := min(textRows, len(query.Rows)); shown < query.RowCount {
		count = fmt.Sprintf("The first %d of %s", shown, count)
	}
	return export.Table(query, textRows) + "\n" + count + "."
}
