package sqlcheck

import (
	"slices"
	"strings"

	"analyst"
	"analyst/internal/guard"
)

// foldCase lets PostgreSQL's rules for names stand in for SQLite's, in which case never matters.
func foldCase(query analyst.Query, catalog func() Catalog) (analyst.Query, func() Catalog) {
	folded := foldedCatalog{}
	for _, name := range query.Tables {
		if known := catalog(); known != nil && known.Table(name) != nil {
			folded[strings.ToLower(name)] = foldTable(*known.Table(name))
		}
	}
	query.SQL, query.Tables = guard.FoldSQLite(query.SQL), lower(query.Tables)
	return query, func() Catalog { return folded }
}

type foldedCatalog map[string]*analyst.Table

func (f foldedCatalog) Table(name string) *analyst.Table { return f[name] }

func foldTable(t analyst.Table) *analyst.Table {
	t.Columns, t.UniqueKeys, t.ForeignKeys = slices.Clone(t.Columns), slices.Clone(t.UniqueKeys), slices.Clone(t.ForeignKeys)
	for i := range t.Columns {
		// Whatever it is declared as, a column of ISO dates is compared as text, and may have times.
		if t.Columns[i].Name = strings.ToLower(t.Columns[i].Name); t.Columns[i].Earliest != "" {
			t.Columns[i].Type = "timestamp"
		}
	}
	for i := range t.UniqueKeys {
		t.UniqueKeys[i] = lower(t.UniqueKeys[i])
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = lower(t.ForeignKeys[i].Columns)
	}
	return &t
}

func lower(names []string) (lowered []string) {
	for _, name := range names {
		lowered = append(lowered, strings.ToLower(name))
	}
	return lowered
}
