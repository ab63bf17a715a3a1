package analyst

import (
	"cmp"
	"slices"
	"strings"
)

// Table is a table or view that a warehouse login can read.
type Table struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	// SQLName is qualified, and quoted where it must be.
	SQLName        string        `json:"sql_name" doc:"The name as it is written in SQL."`
	Kind           string        `json:"kind" enum:"table,view,materialized view"`
	Description    string        `json:"description,omitempty"`
	Owner          string        `json:"owner,omitempty"`
	Freshness      string        `json:"freshness,omitempty"`
	RowEstimate    *int64        `json:"row_estimate" doc:"Null when the warehouse has none that this login may see."`
	Columns        []TableColumn `json:"columns"`
	OmittedColumns int           `json:"omitted_columns,omitempty" doc:"Columns left out to bound the reply."`
	// UniqueKeys lists sets of columns that identify a row, the primary key first.
	UniqueKeys [][]string `json:"unique_keys,omitempty"`
	// ClaimedKeys are those of them that only the context states, and nothing enforces.
	ClaimedKeys [][]string     `json:"-"`
	ForeignKeys []ForeignKey   `json:"foreign_keys,omitempty"`
	Extra       map[string]any `json:"extra,omitempty" doc:"Further keys of the table's entry in the context."`
}

// QualifiedName is schema.name without quotes.
func (t *Table) QualifiedName() string { return t.Schema + "." + t.Name }

// Column finds a column by its exact name, or returns nil.
func (t *Table) Column(name string) *TableColumn {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return &t.Columns[i]
		}
	}
	return nil
}

// ColumnLike finds a column by a name as people write it, quoted or not and in any case, or returns nil.
func (t *Table) ColumnLike(name string) *TableColumn {
	if column := cmp.Or(t.Column(name), t.Column(strings.Trim(name, `"`))); column != nil {
		return column
	}
	for i := range t.Columns {
		if strings.EqualFold(t.Columns[i].Name, strings.Trim(name, `"`)) {
			return &t.Columns[i]
		}
	}
	return nil
}

// Spell returns the table's own spelling of some columns' names, or nil if it lacks one.
func (t *Table) Spell(names []string) (spelt []string) {
	for _, name := range names {
		column := t.ColumnLike(name)
		if column == nil {
			return nil
		}
		spelt = append(spelt, column.Name)
	}
	return spelt
}

// IsUnique reports whether one column alone identifies a row.
func (t *Table) IsUnique(column string) bool {
	return slices.ContainsFunc(t.UniqueKeys, func(key []string) bool { return slices.Equal(key, []string{column}) })
}

// AddUniqueKey adds a key unless the table has it.
func (t *Table) AddUniqueKey(key []string) {
	if !slices.ContainsFunc(t.UniqueKeys, func(known []string) bool { return slices.Equal(known, key) }) {
		t.UniqueKeys = append(slices.Clip(t.UniqueKeys), key)
	}
}

// ClaimKey is AddUniqueKey for one that the context states.
func (t *Table) ClaimKey(key []string) {
	known := len(t.UniqueKeys)
	if t.AddUniqueKey(key); len(t.UniqueKeys) > known {
		t.ClaimedKeys = append(slices.Clip(t.ClaimedKeys), key)
	}
}

// AddForeignKey adds a key unless the table has it.
func (t *Table) AddForeignKey(key ForeignKey) {
	if !slices.ContainsFunc(t.ForeignKeys, func(known ForeignKey) bool {
		return known.Table == key.Table && slices.Equal(known.Columns, key.Columns)
	}) {
		t.ForeignKeys = append(slices.Clip(t.ForeignKeys), key)
	}
}

// TableColumn is a column that a warehouse login can read. Its values come from the planner's statistics, which
// are a sample and may be old.
type TableColumn struct {
	Name         string   `json:"name"`
	SQLName      string   `json:"sql_name"`
	Type         string   `json:"type"`
	Kind         Kind     `json:"kind" enum:"number,text,boolean,date,timestamp,time,interval,other"`
	Nullable     bool     `json:"nullable"`
	Description  string   `json:"description,omitempty"`
	CommonValues []string `json:"common_values,omitempty"`
	Earliest     string   `json:"earliest,omitempty"`
	Latest       string   `json:"latest,omitempty"`

	// Samples are values that help to find the table but are too various to be worth showing.
	Samples []string `json:"-"`
	// Repeats is known only of a large table.
	Repeats Repeats `json:"-"`
	// AllValues says that CommonValues are all that the column held when they were read.
	AllValues bool `json:"-"`
	// DistinctValues estimates how many values a text column has. It is 0 if that is unknown.
	DistinctValues int `json:"-"`
	// Stored says in words what the column holds, where its type would mislead.
	Stored string `json:"-"`
}

// Repeats says whether the statistics have seen a value of a column, other than NULL, in two rows.
type Repeats int

// The zero value is for a column without statistics.
const (
	RepeatsUnknown Repeats = iota
	RepeatsNever
	RepeatsSeen
)

// ForeignKey says that Columns refer to References in Table, which is a qualified name.
type ForeignKey struct {
	Columns    []string `json:"columns"`
	Table      string   `json:"table"`
	References []string `json:"references"`
}
