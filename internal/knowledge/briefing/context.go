package briefing

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/knowledge/search"
)

// What each kind of context may take when not all of it fits.
const (
	metricsBytes   = 2_000
	documentsBytes = 1_500
	queriesBytes   = 2_000
	contextBytes   = metricsBytes + documentsBytes + queriesBytes
)

// section is one kind of context, and those of its entries that are to be shown.
type section struct {
	title   string
	matches search.Matches
	budget  int

	shown []string
	// of is how many entries the shown ones were chosen from.
	of int
}

func (w *Writer) sections(query string) (metrics, documents, queries *section) {
	m, d, q := w.index.SearchContext(query)
	const reviewed = "Reviewed queries (trusted joins and filters; fit their dates to the question)"
	return &section{title: "Metric definitions", matches: m, budget: metricsBytes},
		&section{title: "Documents", matches: d, budget: documentsBytes},
		&section{title: reviewed, matches: q, budget: queriesBytes}
}

func (s *section) choose(entries []string, budget int) {
	_, s.shown = fit(entries, budget)
	s.of = len(entries)
}

func (s *section) String() string { return writeSection(s.title, s.shown, s.of) }

// briefContext shows all of the context that has room, since a rule can bind a question with which it shares no word.
// Where room is short, what matches comes first.
func (w *Writer) briefContext(question string, room int) string {
	metrics, documents, queries := w.sections(question)
	sections := []*section{metrics, documents, queries}
	for _, s := range sections {
		entries := s.matches.Best(false)
		// A part of a long document, or a query, says little unless it matches.
		if s != queries {
			entries = append(entries, s.matches.WholeOthers(s.budget)...)
		}
		s.choose(entries, s.budget)
		s.of = s.matches.Len()
		room -= sizeOf(s.shown)
	}

	for _, s := range sections {
		if more := s.matches.Bytes() - sizeOf(s.shown); more <= room {
			s.shown = s.matches.Best(true)
			room -= more
		}
	}
	return metrics.String() + documents.String() + queries.String()
}

// describePinned writes the pinned entries. Loading the context has checked that they fit.
func (w *Writer) describePinned() string {
	pinned := w.index.PinnedContext()
	_, shown := fit(pinned, contextfile.MaxPinnedBytes)
	return writeSection("Pinned by the team (for every question)", shown, len(pinned))
}

// DescribeContext is the answer to the model's search for context. It returns the memories that it shows.
func (w *Writer) DescribeContext(query string, memories []analyst.Memory) (string, []analyst.Memory) {
	const roomier = 2
	listing := strings.TrimSpace(query) == ""
	text, shown := describeMemories(query, memories, listing)

	metrics, documents, queries := w.sections(query)
	for _, s := range []*section{metrics, documents, queries} {
		s.choose(slices.Concat(s.matches.Pinned(listing), s.matches.Best(listing)), roomier*s.budget)
		text += s.String()
	}
	if text == "" {
		return "No metric, document, reviewed query or memory matches.", nil
	}
	return text, shown
}

func writeSection(title string, entries []string, of int) string {
	if len(entries) == 0 {
		return ""
	}
	text := fmt.Sprintf("## %s\n%s\n", title, strings.Join(entries, "\n"))
	if left := of - len(entries); left > 0 {
		text += fmt.Sprintf("(%d more; search_context finds them)\n", left)
	}
	return text + "\n"
}

func sizeOf(lines []string) (bytes int) {
	for _, line := range lines {
		bytes += len(line) + 1
	}
	return bytes
}

// fit keeps, in order, the items that have room. The best one is clipped rather than lost.
func fit(items []string, budget int) (kept []int, texts []string) {
	for i, item := range items {
		if i == 0 {
			item = analyst.Clip(item, budget)
		} else if len(item) >= budget {
			continue
		}
		kept, texts, budget = append(kept, i), append(texts, item), budget-len(item)-1
	}
	return kept, texts
}
