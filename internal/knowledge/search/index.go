// Package search ranks tables, context and memories for a question.
package search

import (
	"reflect"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
)

// Index is one login's catalog and context, ready to search. It never changes, so any goroutine may use it.
type Index struct {
	tables []analyst.Table
	names  tableNames
	// written is the context as its files have it, and context has what was compiled of them too.
	written, context contextfile.Context
	ranker           *ranker
	passages         *passages
	// mentioned has, for each passage, the tables that it names.
	mentioned [][]int
	// Unmatched lists the context's tables that the login cannot read, or that do not exist.
	Unmatched []string
}

// NewIndex joins a catalog with the team's context.
func NewIndex(catalog []analyst.Table, context contextfile.Context) *Index {
	empty := &Index{written: context, context: context, passages: newPassages(context), ranker: &ranker{}}
	return empty.WithCatalog(catalog)
}

// WithCatalog is the index of another catalog and the same context. It reads only the text that is new.
func (x *Index) WithCatalog(catalog []analyst.Table) *Index {
	next := &Index{tables: slices.Clone(catalog), written: x.written, context: x.context, passages: x.passages}
	next.names = newTableNames(next.tables)
	next.Unmatched = next.names.annotate(x.context.Tables)
	next.mentioned = x.passages.tablesMentioned(next.names)
	next.ranker = newRanker(next.tables, next.names, x.ranker.termsByDigest)
	return next
}

// Written is the context as it was read.
func (x *Index) Written() contextfile.Context { return x.written }

// WithCompiled is the index that also has compiled metrics and saved queries, which depend on the catalog.
func (x *Index) WithCompiled(metrics []contextfile.Metric, queries []contextfile.ReviewedQuery) *Index {
	next := *x
	next.context.Metrics = slices.Concat(metrics, x.written.Metrics)
	next.context.Queries = slices.Concat(x.written.Queries, queries)
	if reflect.DeepEqual(next.context.Metrics, x.context.Metrics) && reflect.DeepEqual(next.context.Queries, x.context.Queries) {
		return x
	}
	next.passages = newPassages(next.context)
	next.mentioned = next.passages.tablesMentioned(next.names)
	return &next
}

// Find is Named, with the tables themselves.
func (x *Index) Find(name string) (tables []*analyst.Table) {
	for _, i := range x.Named(name) {
		tables = append(tables, &x.tables[i])
	}
	return tables
}

// Tables are all of them, by name. Rank and Named give places in this list.
func (x *Index) Tables() []analyst.Table { return x.tables }

// Named returns the tables that a name fits, as people write names.
func (x *Index) Named(name string) []int { return slices.Clone(x.names.find(strings.TrimSpace(name))) }

// PinnedTables returns the tables that every briefing describes. A bare name may fit one in each of many schemas, so
// the limit is applied again, to those that come last.
func (x *Index) PinnedTables() (pinned []int) {
	var namesakes []int
	for _, note := range x.context.Tables {
		if !note.Pinned {
			continue
		}
		if found := x.names.find(note.Name); len(found) > 0 {
			pinned = append(pinned, found[0])
			namesakes = append(namesakes, found[1:]...)
		}
	}
	pinned = Distinct(append(pinned, namesakes...))
	return pinned[:min(len(pinned), contextfile.MaxPinnedTables)]
}

// Size is the number of tables.
func (x *Index) Size() int { return len(x.tables) }

// Table finds a table by its exact schema and name, or returns nil.
func (x *Index) Table(qualifiedName string) *analyst.Table {
	for _, i := range x.names.find(qualifiedName) {
		if x.tables[i].QualifiedName() == qualifiedName {
			return &x.tables[i]
		}
	}
	return nil
}

// SearchTables returns the best tables for a question, with those that join them. An empty query lists tables by name.
func (x *Index) SearchTables(query string, limit int) []analyst.Table {
	if strings.TrimSpace(query) == "" {
		return append([]analyst.Table{}, x.tables[:min(limit, len(x.tables))]...)
	}
	found := []analyst.Table{}
	for _, i := range x.Rank(query, nil, limit) {
		found = append(found, x.tables[i])
	}
	return found
}

// Rank puts a table that the query names outright first, and then those that the session has used.
func (x *Index) Rank(query string, used []string, limit int) []int {
	ranked := x.Named(query)
	for _, name := range namesIn(query) {
		if strings.Contains(name, ".") {
			ranked = append(ranked, x.names.find(name)...)
		}
	}
	for _, name := range used {
		ranked = append(ranked, x.names.find(name)...)
	}
	ranked = Distinct(append(ranked, x.ranker.rank(query, x.endorsements(query), x.ranker.namedSchemas(query), limit)...))
	return ranked[:min(limit, len(ranked))]
}
