// Package testrows writes results out by hand, for tests that need no warehouse.
package testrows

import (
	"cmp"
	"strings"

	"analyst"
)

// Query takes columns as "name name:type …", where text is the usual type, and rows as "cell|cell|…", where an
// empty cell is NULL.
func Query(id, columns string, rows ...string) analyst.Query {
	query := analyst.NewQuery("")
	query.ID = id
	for column := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(column, ":")
		query.Columns = append(query.Columns, analyst.Column{Name: name, Type: cmp.Or(kind, "text")})
	}
	kept := make([]analyst.Row, len(rows))
	for i, row := range rows {
		for cell := range strings.SplitSeq(row, "|") {
			if kept[i] = append(kept[i], &cell); cell == "" {
				kept[i][len(kept[i])-1] = nil
			}
		}
	}
	query.Keep(kept)
	return query
}
