package search

import (
	"slices"
	"strings"

	"analyst"
)

// Columns orders a table's columns by their use for a query: keys and matches first.
func Columns(table *analyst.Table, query string) []int {
	index := newTextIndex()
	for _, column := range table.Columns {
		index.add(column.Name, column.Description+" "+strings.Join(column.CommonValues, " "))
	}
	scores, _ := index.score(query)
	for i, column := range table.Columns {
		refers := slices.ContainsFunc(table.ForeignKeys, func(key analyst.ForeignKey) bool {
			return slices.Contains(key.Columns, column.Name)
		})
		if refers || table.IsUnique(column.Name) {
			scores[i]++
		}
	}
	return byScore(scores)
}
