package knowledge

import (
	"slices"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/sqltree"
)

// Index is one login's catalog and context, ready to search. It never changes, so any goroutine may use it.
type Index struct {
	tables    []analyst.Table
	names     tableNames
	context   Context
	ranker    *ranker
	passages  *passages
	described sync.Map
	// Unmatched lists the context's tables that the login cannot read, or that do not exist.
	Unmatched []string
}

// NewIndex joins a catalog with the team's context.
func NewIndex(catalog []analyst.Table, context Context) *Index {
	x := &Index{tables: slices.Clone(catalog), context: context}
	x.names = newTableNames(x.tables)
	x.Unmatched = x.names.annotate(context.Tables)
	x.passages = newPassages(context, x.tablesOfSQL, x.tablesNamedIn)
	x.ranker = newRanker(x.tables, x.names)
	return x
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
	for _, i := range x.rank(query, nil, limit) {
		found = append(found, x.tables[i])
	}
	return found
}

// rank puts a table that the query names outright first, and then those that the session has used.
func (x *Index) rank(query string, used []string, limit int) []int {
	ranked := slices.Clone(x.names.find(strings.TrimSpace(query)))
	for _, name := range used {
		ranked = append(ranked, x.names.find(name)...)
	}
	ranked = distinct(append(ranked, x.ranker.rank(query, x.passages.endorsements(query), limit)...))
	return ranked[:min(limit, len(ranked))]
}

func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// ReviewedQueries returns the context's reviewed queries.
func (x *Index) ReviewedQueries() []ReviewedQuery { return x.context.Queries }

// ReviewedQuery finds the one whose description is the question, case and punctuation aside.
func (x *Index) ReviewedQuery(question string) (ReviewedQuery, bool) {
	asked := withoutPunctuation(question)
	i := slices.IndexFunc(x.context.Queries, func(q ReviewedQuery) bool { return withoutPunctuation(q.Description) == asked })
	if i < 0 || asked == "" {
		return ReviewedQuery{}, false
	}
	return x.context.Queries[i], true
}

// withoutPunctuation keeps signs, and marks within a number: "> 1.5" is not "< 15".
func withoutPunctuation(text string) string {
	characters := []rune(strings.ToLower(text))
	isDigit := func(i int) bool { return i >= 0 && i < len(characters) && classOf(characters[i]) == digit }
	var kept strings.Builder
	for i, r := range characters {
		if classOf(r) != separator || strings.ContainsRune("<>=≤≥≠%$€£+", r) || isDigit(i+1) && (isDigit(i-1) || r == '-' && i > 0 && characters[i-1] == ' ') {
			kept.WriteRune(r)
		}
	}
	return kept.String()
}

func (x *Index) tablesOfSQL(sql string) (tables []int) {
	statement, err := sqltree.Parse(sql)
	if err != nil {
		return x.tablesNamedIn(sql)
	}
	for _, table := range statement.Tables() {
		tables = append(tables, x.names.find(table.String())...)
	}
	return tables
}

// tablesNamedIn finds the names in a text that can only be meant as names: those with a dot or an underscore.
func (x *Index) tablesNamedIn(text string) (tables []int) {
	for _, token := range strings.FieldsFunc(text, func(r rune) bool { return classOf(r) == separator && !strings.ContainsRune(`._"`, r) }) {
		token = strings.Trim(token, ".")
		if !strings.ContainsAny(token, "._") {
			continue
		}
		found := x.names.find(token)
		if dot := strings.LastIndexByte(token, '.'); len(found) == 0 && dot > 0 {
			found = x.names.find(token[:dot]) // It was a column.
		}
		tables = append(tables, found...)
	}
	return distinct(tables)
}
