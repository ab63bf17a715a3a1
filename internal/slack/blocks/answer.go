package blocks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/markdown"
	"analyst/internal/notify/querynotes"
)

const (
	// resultRows is how much of a result is shown under an answer that has no table of its own.
	resultRows = 20
	// Notes get their room before the answer does.
	notesBytes = 4_000
	noteBytes  = 600
	errorBytes = 1_500
	// remarkBytes is kept for the sentences that say what was left out.
	remarkBytes = 500
	altBytes    = 200
)

// Answer is an answer with what is to stand around it. Only the Excerpt is required.
type Answer struct {
	analyst.Excerpt
	Heading string
	// Warning comes first.
	Warning string
	URL     string
	// FeedbackOn is the id of the investigation that the buttons Right and Wrong are for.
	FeedbackOn string

	// Files are the ids of the uploaded charts, by their place in the Excerpt.
	Files map[int]string
	// TablesAsText is for when Slack has refused the usual form.
	TablesAsText bool
}

// Message fits the answer into one message, and says what did not fit. Notes and the legend always do.
func (a Answer) Message() Message {
	var page page
	page.heading(a.Heading)
	for _, warning := range a.warnings() {
		page.line(run{text: warning})
	}
	if covers := a.Covers(); covers != "" {
		page.line(run{text: covers})
	}

	notes := a.notes()
	body := prose{
		page: &page, tablesAsText: a.TablesAsText,
		limit: messageBytes - len(strings.Join(notes, "\n")) - remarkBytes - MaxCharts*altBytes,
	}
	body.write(markdown.MarkedAnswer(a.Outcome))
	if query, found := a.result(); found && !body.hasTable && !body.isCut {
		body.writeResult(query)
	}
	for _, drivers := range export.Drivers(a.changes()) {
		body.write(drivers)
	}
	if body.isCut {
		page.remark("The rest is too long for Slack. It is in analyst.")
	}
	if page.used == 0 {
		page.remark("The answer is empty.")
	}

	page.wantsGap = true
	for _, note := range notes {
		page.remark(note)
	}
	a.writeCharts(&page)
	page.buttons(a.FeedbackOn, a.URL)

	lead := cmp.Or(strings.Join(a.warnings(), " "), body.firstParagraph)
	if a.Heading != "" {
		lead = strings.TrimRight(analyst.Clip(a.Heading, previewBytes/2), ".?") + ". " + lead
	}
	return Message{Preview: preview(lead), Blocks: page.finish()}
}

func (a Answer) changes() analyst.Investigation {
	return analyst.Investigation{Summary: analyst.Summary{Outcome: a.Outcome}, Changes: a.Changes}
}

func (a Answer) warnings() (sentences []string) {
	if a.Warning != "" {
		sentences = append(sentences, analyst.Clip(a.Warning, errorBytes))
	}
	switch {
	case a.Status == analyst.StatusCancelled:
		sentences = append(sentences, "Cancelled.")
	case a.Error != nil:
		sentences = append(sentences, "Failed: "+analyst.Clip(a.Error.Message, errorBytes))
	case a.Incomplete:
		sentences = append(sentences, "Incomplete: a limit stopped the work.")
	}
	return sentences
}

// result is the query whose rows best stand for the answer: the last that it quotes, or else the last of all. Those
// behind a scan or a change are raw material, which the chart and the drivers sum up.
func (a Answer) result() (found analyst.Query, ok bool) {
	if a.Status != analyst.StatusSucceeded || a.Scan != nil {
		return found, false
	}
	for _, query := range a.Queries {
		if query.Error == nil && (a.quotes(query) || !ok || !a.quotes(found)) {
			found, ok = query, true
		}
	}
	isExplained := slices.ContainsFunc(a.Changes, func(c analyst.Change) bool { return c.QueryID == found.ID })
	isScanned := slices.ContainsFunc(a.Anomalies, func(x analyst.Anomaly) bool { return x.QueryID == found.ID })
	return found, ok && len(found.Rows) > 0 && !isExplained && !isScanned
}

func (a Answer) quotes(query analyst.Query) bool {
	return slices.ContainsFunc(a.Figures, func(figure analyst.Figure) bool { return figure.QueryID == query.ID })
}

func (p *prose) writeResult(query analyst.Query) {
	p.write(export.Table(query, resultRows))
	if shown := min(resultRows, len(query.Rows)); shown < query.RowCount || query.Truncated {
		p.remark(fmt.Sprintf("The table is the start of %s, which has %s.", query.ID, query.CountRows()))
	}
}

// notes are the legend of the marks, and then the warnings on queries, first on those that the answer quotes.
func (a Answer) notes() []string {
	var quoted, others []string
	for _, query := range a.Queries {
		if a.quotes(query) {
			quoted = append(quoted, notesOn(query)...)
		} else {
			others = append(others, notesOn(query)...)
		}
	}

	notes, room := markdown.Legend(a.Outcome), notesBytes
	all := slices.Concat(quoted, others)
	for i, note := range all {
		if room -= len(note); room < 0 {
			return append(notes, fmt.Sprintf("More notes are in analyst: %d.", len(all)-i))
		}
		notes = append(notes, note)
	}
	return notes
}

func notesOn(query analyst.Query) (notes []string) {
	for _, note := range querynotes.On(query) {
		notes = append(notes, analyst.Clip(note, noteBytes))
	}
	return notes
}

func (a Answer) writeCharts(page *page) {
	for i, chart := range a.Charts {
		if id := a.Files[i]; id != "" {
			alt := analyst.Clip(cmp.Or(chart.Title, "A chart"), altBytes)
			page.block(slack.NewImageBlockSlackFile(&slack.SlackFileObject{ID: id}, alt, "", nil))
		}
	}
	if missing := len(a.Charts) - len(a.Files); missing > 0 {
		page.remark(fmt.Sprintf("Charts that are only in analyst: %d.", missing))
	}
}
