// Package briefing writes out for the model what is known about a warehouse, within a budget.
package briefing

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/knowledge/search"
)

// Budgets are in bytes. A token is about three and a half of them, in English, SQL and Chinese alike.
const (
	// UsualBytes is for all but the pinned entries, which come on top so that they push nothing out.
	UsualBytes  = 14_000
	MaxBytes    = UsualBytes + contextfile.MaxPinnedBytes + contextfile.MaxPinnedTables*pinnedTableBytes
	searchBytes = 10_000

	// pinnedTableBytes is for a pinned table that the question has not brought up.
	pinnedTableBytes = 1_000

	otherNamesBytes = 600
	headingsBytes   = 200
	// contextHeadingsBytes is for the titles of the context's sections, and their counts of what is left out.
	contextHeadingsBytes = 300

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
	corrections, shown := describeMemories(question, memories, true)
	ranked := w.tablesFor(question, used)
	room := UsualBytes - headingsBytes - otherNamesBytes - len(corrections)

	// The context may also have the room that the tables do not need.
	spare := room - contextHeadingsBytes
	for _, table := range ranked {
		if spare <= contextBytes {
			break
		}
		spare -= len(w.inFull(table)) + 1
	}
	context := w.briefContext(question, max(contextBytes, spare))

	text := corrections + w.describePinned() + context
	tables, described := w.describeTables(ranked, question, room-len(context))
	for _, pinned := range w.index.PinnedTables() {
		if !slices.Contains(ranked[:described], pinned) {
			one, _ := w.describeTables([]int{pinned}, question, pinnedTableBytes)
			tables += "\n" + one
			ranked = search.Distinct(slices.Insert(ranked, described, pinned))
			described++
		}
	}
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

func (w *Writer) tablesFor(question string, used []string) []int {
	matching := w.index.Rank(question, used, maxDescribed)
	ranked := w.index.Related(matching, maxDescribed)
	if len(w.tables) <= 2*maxDescribed || len(matching) == 0 {
		// Few enough to show, or the question is in another language than the names.
		ranked = append(ranked, w.index.Central(2*maxDescribed)...)
	}
	return search.Distinct(ranked)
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
