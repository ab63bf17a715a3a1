package contextfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/semantic/dbt"
)

// manifest is a dbt manifest.json being read. It is read by path, because its shape shifts between versions.
type manifest struct {
	// notes are by unique_id, and ids keeps their order. names has each one's name in the project.
	notes map[string]*TableNote
	names map[string]string
	ids   []string
}

func parseManifest(root gjson.Result) (c Context, err error) {
	if !strings.Contains(root.Get("metadata.dbt_schema_version").Str, "manifest") {
		return c, errors.New("this dbt file is not a manifest; name target/manifest.json itself")
	}
	m := manifest{notes: map[string]*TableNote{}, names: map[string]string{}}
	var tests []gjson.Result
	for _, section := range []string{"sources", "nodes"} {
		for id, node := range root.Get(section).ForEach {
			switch node.Get("resource_type").Str {
			case "model", "seed", "snapshot", "source":
				m.addRelation(id.Str, node)
			case "test":
				tests = append(tests, node)
			}
		}
	}
	for _, test := range tests {
		m.addTest(test)
	}
	for _, id := range m.ids {
		c.Tables = append(c.Tables, *m.notes[id])
	}
	c.Metrics, c.Semantic = m.olderMetrics(root), dbt.Read(root)
	return c, nil
}

// parseSemanticManifest makes a note of each table too, by which it is found if dbt compiled for another schema.
func parseSemanticManifest(root gjson.Result) Context {
	c := Context{Semantic: dbt.Read(root)}
	owners := slices.Concat(root.Get("semantic_models").Array(), root.Get("project_configuration.time_spines").Array())
	for _, owner := range owners {
		c.Tables = append(c.Tables, TableNote{
			Name: dbt.TableOf(owner), OrBare: owner.Get("node_relation.alias").Str, Description: firstText(owner, "description"),
		})
	}
	return c
}

func firstText(node gjson.Result, paths ...string) string {
	for _, path := range paths {
		if value := node.Get(path); value.Type != gjson.JSON && strings.TrimSpace(value.String()) != "" {
			return strings.TrimSpace(value.String())
		}
	}
	return ""
}

func textsOf(list gjson.Result) (texts []string) {
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

func (m *manifest) addRelation(id string, node gjson.Result) {
	if node.Get("config.materialized").Str == "ephemeral" {
		return
	}
	name := firstText(node, "identifier", "alias", "name")
	note := &TableNote{
		Name: node.Get("schema").Str + "." + name, OrBare: name, Description: firstText(node, "description"),
		Owner:  firstText(node, "meta.owner", "config.meta.owner", "group"),
		Source: node.Get("resource_type").Str == "source",
	}
	isKey := func(constraint gjson.Result) bool {
		return constraint.Get("type").Str == "primary_key" || constraint.Get("type").Str == "unique"
	}
	for _, constraint := range node.Get("constraints").Array() {
		if columns := textsOf(constraint.Get("columns")); isKey(constraint) && len(columns) > 0 {
			note.UniqueKeys = append(note.UniqueKeys, columns)
		}
	}
	for name, column := range node.Get("columns").ForEach {
		note.Columns = append(note.Columns, ColumnNote{Name: name.Str, Description: firstText(column, "description")})
		for _, constraint := range column.Get("constraints").Array() {
			if isKey(constraint) {
				note.UniqueKeys = append(note.UniqueKeys, []string{name.Str})
			}
		}
	}
	m.notes[id], m.names[id], m.ids = note, node.Get("name").Str, append(m.ids, id)
}

// addTest takes a test's claim as a key. One with a where clause holds for only some rows, so it is no key.
func (m *manifest) addTest(test gjson.Result) {
	args := test.Get("test_metadata.kwargs")
	tested := cmp.Or(m.notes[test.Get("attached_node").Str], m.resolve(test, args.Get("model").Str))
	if tested == nil || test.Get("config.where").Str != "" || test.Get("config.enabled").Type == gjson.False {
		return
	}
	column := cmp.Or(test.Get("column_name").Str, args.Get("column_name").Str)
	switch test.Get("test_metadata.name").Str {
	case "unique":
		tested.UniqueKeys = append(tested.UniqueKeys, []string{column})
	case "unique_combination_of_columns":
		tested.UniqueKeys = append(tested.UniqueKeys, textsOf(args.Get("combination_of_columns")))
	case "accepted_values":
		tested.Columns = append(tested.Columns, ColumnNote{Name: column, Values: textsOf(args.Get("values"))})
	case "relationships":
		if target := m.resolve(test, args.Get("to").Str); target != nil {
			tested.ForeignKeys = append(tested.ForeignKeys,
				analyst.ForeignKey{Columns: []string{column}, Table: target.Name, References: []string{args.Get("field").Str}})
		}
	}
}

// reference finds the last name in ref('package', 'name', v=2) or source('source', 'name').
var reference = regexp.MustCompile(`(ref|source)\(\s*(?:['"][^'"]*['"]\s*,\s*)?['"]([^'"]+)['"]`)

// resolve finds, among what a node depends on, the relation that a Jinja expression refers to.
func (m *manifest) resolve(node gjson.Result, expression string) *TableNote {
	match := reference.FindStringSubmatch(expression)
	for _, id := range textsOf(node.Get("depends_on.nodes")) {
		if match != nil && m.names[id] == match[2] && strings.HasPrefix(id, "source.") == (match[1] == "source") {
			return m.notes[id]
		}
	}
	return nil
}
