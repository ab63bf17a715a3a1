package contextfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/semantic"
)

// anySchema stands for that of a dbt model, which its property file does not say. The table is found by OrBare.
const anySchema = "*."

var dbtSections = []string{"models", "seeds", "snapshots", "sources", "semantic_models"}

// isDBTProperties tells a schema.yml from our own files, which may have any further key.
func isDBTProperties(top *entry) bool {
	isList := func(key string) bool {
		_, ok := top.fields[key].([]any)
		return ok
	}
	if slices.ContainsFunc([]string{"tables", "documents", "query_history"}, top.has) {
		return false
	}

	metrics, _ := top.fields["metrics"].([]any)
	for _, metric := range metrics {
		fields, _ := metric.(map[string]any)
		if fields["definition"] != nil || fields["table"] != nil {
			return false
		}
		if fields["type"] != nil {
			return true
		}
	}
	return slices.ContainsFunc(dbtSections, isList)
}

func dbtProperties(top *entry) (c Context) {
	for _, section := range []string{"models", "seeds", "snapshots"} {
		for _, model := range top.entries(section) {
			name := cmp.Or(Inline(lookUp(model.fields, "config", "alias")), model.required("name"))
			c.Tables = append(c.Tables, dbtTable(model, TableNote{Name: anySchema + name, OrBare: name}))
			c.reportUnparsed(model)
		}
	}
	for _, source := range top.entries("sources") {
		schema := cmp.Or(source.text("schema"), source.required("name"))
		for _, table := range source.entries("tables") {
			name := cmp.Or(table.text("identifier"), table.required("name"))
			c.Tables = append(c.Tables, dbtTable(table, TableNote{Name: schema + "." + name, OrBare: name, Source: true}))
		}
	}
	c.reportUnparsed(top)
	return c
}

// reportUnparsed names metrics in dbt's YAML, which only dbt can resolve. It is no problem if a manifest has them too.
func (c *Context) reportUnparsed(owner *entry) {
	for _, metric := range owner.entries("metrics") {
		c.Semantic.Problems = append(c.Semantic.Problems, semantic.Problem{
			Place: metric.namedPlace(), Metric: strings.ToLower(metric.text("name")), UnlessDefined: true,
			Reason: "dbt's metrics are read from its manifest: run `dbt parse`, and name target/semantic_manifest.json too",
		})
	}
}

func dbtTable(e *entry, note TableNote) TableNote {
	note.Description = dbtDescription(e)
	note.Owner = cmp.Or(Inline(lookUp(e.fields, "meta", "owner")), Inline(lookUp(e.fields, "config", "meta", "owner")))
	note.addTests(e, "")

	for _, column := range e.entries("columns") {
		name := column.required("name")
		note.Columns = append(note.Columns, ColumnNote{Name: name, Description: dbtDescription(column)})
		note.addTests(column, name)
	}
	return note
}

var jinja = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)

// dbtDescription leaves out what only dbt can fill in, such as doc('…').
func dbtDescription(e *entry) string {
	return strings.TrimSpace(jinja.ReplaceAllString(e.text("description"), ""))
}

func lookUp(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

func (n *TableNote) addTests(owner *entry, column string) {
	for _, key := range []string{"tests", "data_tests"} {
		tests, _ := owner.fields[key].([]any)
		for _, test := range tests {
			named, isMapping := test.(map[string]any)
			if !isMapping {
				n.addTest(Inline(test), nil, column)
			}
			for _, name := range slices.Sorted(maps.Keys(named)) {
				n.addTest(name, named[name], column)
			}
		}
	}
}

// addTest reads arguments where dbt has them from 1.10 on, and where it had them before.
func (n *TableNote) addTest(name string, settings any, column string) {
	setting := func(key string) any {
		return firstSet(lookUp(settings, "arguments", key), lookUp(settings, "config", key), lookUp(settings, key))
	}
	if setting("where") != nil || strings.EqualFold(Inline(setting("enabled")), "false") {
		return // It holds for only some rows, or for none.
	}

	column = cmp.Or(column, Inline(setting("column_name")))
	switch name {
	case "unique":
		n.UniqueKeys = append(n.UniqueKeys, []string{column})
	case "dbt_utils.unique_combination_of_columns":
		n.UniqueKeys = append(n.UniqueKeys, textsIn(setting("combination_of_columns")))
	case "accepted_values":
		n.Columns = append(n.Columns, ColumnNote{Name: column, Values: textsIn(setting("values"))})
	case "relationships":
		if target := reference.FindStringSubmatch(Inline(setting("to"))); target != nil && target[1] == "ref" {
			n.ForeignKeys = append(n.ForeignKeys, analyst.ForeignKey{
				Columns: []string{column}, Table: anySchema + target[2], References: []string{Inline(setting("field"))},
			})
		}
	}
}

func firstSet(values ...any) any {
	if i := slices.IndexFunc(values, func(value any) bool { return value != nil }); i >= 0 {
		return values[i]
	}
	return nil
}

func textsIn(list any) (texts []string) {
	items, _ := list.([]any)
	for _, item := range items {
		texts = append(texts, Inline(item))
	}
	return texts
}
