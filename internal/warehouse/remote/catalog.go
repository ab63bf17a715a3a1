package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"analyst"
)

// Tables are those of a catalog that is being read, by schema and name.
type Tables map[[2]string]*analyst.Table

// Add adds a table that has no columns yet.
func (ts Tables) Add(table analyst.Table) { ts[[2]string{table.Schema, table.Name}] = &table }

// Find returns nil for a table that was not added.
func (ts Tables) Find(schema, name string) *analyst.Table { return ts[[2]string{schema, name}] }

// Key is a unique key, or a foreign key if it names a parent.
type Key struct {
	Table, Parent       *analyst.Table
	Columns, References []string
}

func hasAll(table *analyst.Table, columns []string) bool {
	return table != nil && !slices.ContainsFunc(columns, func(name string) bool { return table.Column(name) == nil })
}

// Declare gives the key to its table, unless it tells of something that the login cannot read.
func (k Key) Declare() {
	switch {
	case !hasAll(k.Table, k.Columns):
	case len(k.References) == 0:
		k.Table.AddUniqueKey(k.Columns)
	case hasAll(k.Parent, k.References):
		k.Table.AddForeignKey(analyst.ForeignKey{
			Columns: k.Columns, Table: k.Parent.QualifiedName(), References: k.References,
		})
	}
}

// Sorted leaves out the tables of which no column can be read.
func (ts Tables) Sorted() (sorted []analyst.Table) {
	for _, table := range ts {
		if len(table.Columns) > 0 {
			sorted = append(sorted, *table)
		}
	}
	slices.SortFunc(sorted, func(a, b analyst.Table) int {
		return strings.Compare(a.QualifiedName(), b.QualifiedName())
	})
	return sorted
}

// Version is the same for the same facts in any order.
func Version(facts []string) string {
	slices.Sort(facts)
	digest := sha256.Sum256([]byte(strings.Join(facts, "\x00")))
	return hex.EncodeToString(digest[:])
}
