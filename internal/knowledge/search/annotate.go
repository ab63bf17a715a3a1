package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
)

// tableNames finds tables by the names that people write: bare or qualified, quoted or not, in any case.
type tableNames struct {
	tables []analyst.Table
	folded map[string][]int
}

func newTableNames(tables []analyst.Table) tableNames {
	names := tableNames{tables: tables, folded: map[string][]int{}}
	for i := range tables {
		spellings := []string{tables[i].Name, tables[i].QualifiedName()}
		if _, schema, hasCatalog := strings.Cut(tables[i].Schema, "."); hasCatalog {
			spellings = append(spellings, schema+"."+tables[i].Name)
		}
		for _, name := range spellings {
			names.folded[strings.ToLower(name)] = append(names.folded[strings.ToLower(name)], i)
		}
	}
	return names
}

// find returns every table that a name fits, or only those of the same case if there are any.
func (n tableNames) find(name string) []int {
	name = strings.ReplaceAll(strings.ReplaceAll(name, `"`, ""), "`", "")
	found := n.folded[strings.ToLower(name)]
	exact := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return n.tables[i].Name != name && n.tables[i].QualifiedName() != name })
	if len(exact) > 0 {
		return exact
	}
	return found
}

// annotate adds notes to the tables that they name, and returns the names that fit none. A note on a table or
// column that the login cannot read is dropped, so the catalog alone decides what is shown.
func (n tableNames) annotate(notes []contextfile.TableNote) (unmatched []string) {
	n.addOtherSchemas(notes)
	for _, note := range notes {
		found := n.find(note.Name)
		if len(found) == 0 {
			unmatched = append(unmatched, note.Name)
		}
		for _, i := range found {
			n.apply(note, &n.tables[i])
		}
	}
	return unmatched
}

func (n tableNames) apply(note contextfile.TableNote, table *analyst.Table) {
	table.Description = joinDescriptions(note.Description, table.Description)
	table.Owner, table.Freshness = cmp.Or(note.Owner, table.Owner), cmp.Or(note.Freshness, table.Freshness)
	if len(note.Extra) > 0 {
		extra := maps.Clone(note.Extra)
		maps.Copy(extra, table.Extra)
		table.Extra = extra
	}
	table.Columns = slices.Clone(table.Columns)
	for _, about := range note.Columns {
		if column := table.ColumnLike(about.Name); column != nil {
			column.Description = joinDescriptions(about.Description, column.Description)
			if len(column.CommonValues) == 0 {
				column.CommonValues = about.Values
			}
		}
	}
	for _, key := range note.UniqueKeys {
		if columns := table.Spell(key); len(columns) > 0 {
			table.ClaimKey(columns)
		}
	}
	for _, key := range note.ForeignKeys {
		for _, i := range n.find(key.Table) {
			target := &n.tables[i]
			if from, to := table.Spell(key.Columns), target.Spell(key.References); from != nil && to != nil {
				table.AddForeignKey(analyst.ForeignKey{Columns: from, Table: target.QualifiedName(), References: to})
			}
		}
	}
}

// joinDescriptions keeps both, unless one repeats the other, as when dbt has written its docs into the comments.
func joinDescriptions(written, comment string) string {
	if strings.Contains(written, comment) {
		return written
	}
	return strings.TrimSpace(written + " " + comment)
}
