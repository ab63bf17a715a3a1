// Package briefing writes out for the model what is known about a warehouse, within a budget.
package briefing

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/knowledge/search"
)

// Budgets are in bytes. A token is about three and a half of them, in English, SQL and Chinese alike.
const (
	MaxBytes    = 14_000
	searchBytes = 10_000

	memoriesBytes   = 5_000
	metricsBytes    = 2_000
	documentsBytes  = 1_500
	queriesBytes    = 2_000
	otherNamesBytes = 600
	headingsBytes   = 200

	maxDescribed = 20
)

// Writer describes one index.
type Writer struct {
	index  *search.Index
	tables []analyst.Table
	// described has the full text of tables, by their place.
	described sync.Map
}

// NewWriter returns the writer for an index.
func NewWriter(index *search.Index) *Writer { return &Writer{index: index, tables: index.Tables()} }

// Brief writes what is worth knowing for a question, most binding first, and returns the memories that it shows.
// The tables in used, which the session has queried, are described whatever the question says.
func (w *Writer) Brief(question string, used []string, memories []analyst.Memory) (string, []analyst.Memory) {
	text, shown := w.describeContext(question, memories, 1, true)

	ranked := w.index.Rank(question, used, maxDescribed)
	if len(w.tables) <= 2*maxDescribed || len(ranked) == 0 {
		// Few enough to show, or the question is in another language than the names.
		ranked = search.Distinct(append(ranked, search.FirstN(min(len(w.tables), 2*maxDescribed))...))
	}
	tables, described := w.describeTables(ranked, question, MaxBytes-headingsBytes-otherNamesBytes-len(text))
	switch {
	case len(w.tables) == 0:
		text += "## Tables\nThis login can read no table.\n"
	case described == len(w.tables):
		text += "## Tables (all of them)\n" + tables
	default:
		text += fmt.Sprintf("## Tables (%d of %d; search_tables finds the others)\n%s\nOthers: %s\n",
			described, len(w.tables), tables, w.listNames(ranked[described:], ranked[:described], otherNamesBytes))
	}
	return text, shown
}

// DescribeTables is the answer to the model's search for tables.
func (w *Writer) DescribeTables(query string) string {
	if strings.TrimSpace(query) == "" {
		return fmt.Sprintf("%d tables: %s", len(w.tables), w.listNames(nil, nil, searchBytes))
	}
	const limit = 10
	ranked := w.index.Rank(query, nil, limit)
	if len(ranked) == 0 {
		return fmt.Sprintf("No table matches. Try other words, in the language of the names. There are %d: %s",
			len(w.tables), w.listNames(nil, nil, searchBytes/4))
	}
	if named := w.index.Named(query); len(named) > 0 {
		ranked = named[:min(limit, len(named))] // Asked for by name, a table gets all the room.
	}
	text, _ := w.describeTables(ranked, query, searchBytes)
	return text
}

// DescribeContext is the answer to the model's search for context. It returns the memories that it shows.
func (w *Writer) DescribeContext(query string, memories []analyst.Memory) (string, []analyst.Memory) {
	const roomier = 2
	text, shown := w.describeContext(query, memories, roomier, strings.TrimSpace(query) == "")
	if text == "" {
		return "No metric, document, reviewed query or memory matches.", nil
	}
	return text, shown
}

// listNames lists first, then other tables in name order, leaving out those in except.
func (w *Writer) listNames(first, except []int, budget int) string {
	var names []string
	for _, i := range search.Distinct(slices.Concat(first, search.FirstN(min(len(w.tables), budget)))) {
		if slices.Contains(except, i) {
			continue
		}
		if budget -= len(w.tables[i].SQLName) + 2; budget < 0 {
			return strings.Join(names, ", ") + fmt.Sprintf(" and %d more", len(w.tables)-len(except)-len(names))
		}
		names = append(names, w.tables[i].SQLName)
	}
	return strings.Join(names, ", ")
}

// describeContext writes what matches a query. With everything set, memories and metrics that do not match fill
// the room that is left, since a rule can bind a question with which it shares no word.
func (w *Writer) describeContext(query string, memories []analyst.Memory, room int, everything bool) (string, []analyst.Memory) {
	var text strings.Builder
	section := func(title string, items []string, budget int) []int {
		kept, lines := fit(items, budget)
		if len(kept) > 0 {
			fmt.Fprintf(&text, "## %s\n%s\n", title, strings.Join(lines, "\n"))
			if left := len(items) - len(kept); left > 0 {
				fmt.Fprintf(&text, "(%d more; search_context finds them)\n", left)
			}
			text.WriteString("\n")
		}
		return kept
	}

	memories = search.Memories(query, memories, everything)
	lines := make([]string, len(memories))
	for i, m := range memories {
		lines[i] = fmt.Sprintf("- %s (%s, %s, id %s)", analyst.OneLine(m.Note), m.Scope, m.CreatedAt.Format("2006-01-02"), m.ID)
	}
	var shown []analyst.Memory
	const corrections = "Saved corrections (they override the rest of this briefing; of two that conflict, the newer holds)"
	for _, i := range section(corrections, lines, memoriesBytes) {
		shown = append(shown, memories[i])
	}

	metrics, documents, queries := w.index.SearchContext(query)
	listing := strings.TrimSpace(query) == ""
	section("Metric definitions", metrics.Best(everything), room*metricsBytes)
	section("Documents", documents.Best(listing), room*documentsBytes)
	section("Reviewed queries (trusted joins and filters; fit their dates to the question)",
		queries.Best(listing), room*queriesBytes)
	return text.String(), shown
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
