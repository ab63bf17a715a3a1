package contextfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/semantic"
)

func (c *Context) addTable(e *entry) {
	note := TableNote{
		Name: e.required("name"), Description: e.text("description"), Owner: e.text("owner"),
		Freshness: e.text("freshness"), Columns: columnNotes(e), Pinned: e.pinned(),
	}
	c.readKey(e, &note)
	c.readJoins(e, &note)

	if computed, ok := e.fields["computed"].(map[string]any); ok {
		e.take("computed")
		for _, name := range slices.Sorted(maps.Keys(computed)) {
			c.Semantic.Computed = append(c.Semantic.Computed, semantic.ComputedColumn{
				Table: note.Name, Name: name, SQL: Inline(computed[name]), Place: e.namedPlace() + ".computed." + name,
			})
		}
	}

	note.Extra = e.rest()
	c.Tables = append(c.Tables, note)
}

const writtenName = `(?:[\pL\pN_$]+|"[^"]+")`

var (
	columnName = regexp.MustCompile(`^` + writtenName + `$`)
	joinTarget = regexp.MustCompile(`^((?:` + writtenName + `\.)*` + writtenName + `)\.(` + writtenName + `)$`)
)

// readKey leaves a key in words, such as "the order and its line", to pass through to the model.
func (c *Context) readKey(e *entry, note *TableNote) {
	var columns []string
	for name := range strings.SplitSeq(Inline(e.fields["key"]), ",") {
		name = strings.TrimSpace(name)
		if !columnName.MatchString(name) {
			return
		}
		columns = append(columns, name)
	}

	e.take("key")
	note.UniqueKeys = [][]string{columns}
	for _, column := range columns {
		c.Semantic.Keys = append(c.Semantic.Keys, semantic.KeyColumn{Table: note.Name, Column: column, Place: e.namedPlace() + ".key"})
	}
}

// readJoins takes a mapping from a column to a table.column, and leaves joins in words to pass through too.
func (c *Context) readJoins(e *entry, note *TableNote) {
	joins, _ := e.fields["joins"].(map[string]any)
	for _, target := range joins {
		if !joinTarget.MatchString(Inline(target)) {
			return
		}
	}

	for _, column := range slices.Sorted(maps.Keys(joins)) {
		e.take("joins")
		target, place := joinTarget.FindStringSubmatch(Inline(joins[column])), e.namedPlace()+".joins."+column
		note.ForeignKeys = append(note.ForeignKeys,
			analyst.ForeignKey{Columns: []string{column}, Table: target[1], References: []string{target[2]}})
		c.Semantic.Keys = append(c.Semantic.Keys,
			semantic.KeyColumn{Table: note.Name, Column: column, Place: place},
			semantic.KeyColumn{Table: target[1], Column: target[2], Place: place, IsTarget: true})
	}
}

// columnNotes reads a mapping from name to description, or a list of names or of {name, description}.
func columnNotes(table *entry) (notes []ColumnNote) {
	switch columns := table.take("columns").(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(columns)) {
			notes = append(notes, ColumnNote{Name: name, Description: Inline(columns[name])})
		}
	case []any:
		for i, column := range columns {
			if _, bare := column.(string); !bare {
				e := newEntry(fmt.Sprintf("%s.columns[%d]", table.place, i), column, table.firstError)
				notes = append(notes, ColumnNote{Name: e.required("name"), Description: strings.TrimSpace(e.text("description") + Extras(e.rest()))})
			}
		}
	case nil:
	default:
		table.fail("columns must be a list or a mapping")
	}
	return notes
}
