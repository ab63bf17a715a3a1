package search

import (
	"slices"
	"strings"

	"analyst"
)

// Columns orders a table's columns by their use for a query: first those that hold a value that it names, which
// named has for each column, and then keys and matches.
func Columns(table *analyst.Table, query string, named [][]string) []int {
	index := newTextIndex()
	for _, column := range table.Columns {
		index.add(column.Name, column.Description+" "+strings.Join(column.CommonValues, " "))
	}
	scores := index.score(query)
	const aboveAnyMatch = 1e6
	for i, column := range table.Columns {
		if len(named[i]) > 0 {
			scores[i] += aboveAnyMatch
		}
		refers := slices.ContainsFunc(table.ForeignKeys, func(key analyst.ForeignKey) bool {
			return slices.Contains(key.Columns, column.Name)
		})
		if refers || table.IsUnique(column.Name) {
			scores[i]++
		}
	}
	return byScore(scores)
}
