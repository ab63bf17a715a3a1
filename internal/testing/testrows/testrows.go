// Package testrows writes results out by hand, for tests that need no warehouse.
package testrows

import (
	"cmp"
	"strings"

	"analyst"
)

// Query takes columns as "name name:kind …", where text is the usual kind and whole is a number without fractions.
// It takes rows as "cell|cell|…", where an empty cell is NULL.
func Query(id, columns string, rows ...string) analyst.Query {
	query := analyst.NewQuery("")
	query.ID = id
	for column := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(column, ":")
		described := analyst.Column{Name: name, Kind: cmp.Or(analyst.Kind(kind), analyst.KindText)}
		if kind == "whole" {
			described.Kind, described.Whole = analyst.KindNumber, true
		}
		query.Columns = append(query.Columns, described)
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
