package contextfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"analyst"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"analyst/internal/knowledge"
	"analyst/internal/knowledge/briefing"
	"analyst/internal/knowledge/contextfile"
)

const asJSON = `{
	"version": 2,
	"tables": [{"name": "orders", "description": "Größe \ud83d\ude00", "freshness": "2025-01-01", "tier": 1.10}],
	"metrics": [{"name": "revenue", "definition": "Sum.", "filters": ["Status: paid", "No tests"]}],
	"documents": [{"title": "2024", "text": "no"}],
	"query_history": [{"description": "All", "sql": "SELECT 1\nFROM t"}]
}`

const asYAML = `version: 2
tables:
  - {name: orders, description: Größe 😀, freshness: 2025-01-01, tier: 1.10}
metrics:
  - name: revenue
    definition: Sum.
    filters:
      - Status: paid
      - No tests
---
documents:
  - title: 2024
    text: no
query_history:
  - description: All
    sql: |
      SELECT 1
      FROM t
`

var asRead = contextfile.Context{
	Tables:    []contextfile.TableNote{{Name: "orders", Description: "Größe 😀", Freshness: "2025-01-01", Extra: map[string]any{"tier": "1.10"}}},
	Metrics:   []contextfile.Metric{{Name: "revenue", Definition: "Sum.", Filters: []string{"Status: paid", "No tests"}}},
	Documents: []contextfile.Document{{Title: "2024", Text: "no"}},
	Queries:   []contextfile.ReviewedQuery{{Description: "All", SQL: "SELECT 1\nFROM t"}},
}

func write(t testing.TB, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, text := range map[string]string{"c.JSON": asJSON, "c.yml": asYAML} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
			got, err := contextfile.Load([]string{write(t, filepath.Join(t.TempDir(), name), saved)})
			require.NoError(t, err)
			assert.Equal(t, asRead, got)
		}
	}
}

func TestAReviewedQuerysChartMayHaveASecondAxis(t *testing.T) {
	for text, want := range map[string][]string{"margin": {"margin"}, "[margin, growth]": {"margin", "growth"}} {
		got, err := contextfile.Load([]string{write(t, filepath.Join(t.TempDir(), "c.yaml"), `
query_history:
  - description: Sales
    sql: TABLE sales
    chart: {kind: bar, x: month, y: revenue, y2: `+text+`, y2_label: Percent}`)})
		require.NoError(t, err)
		assert.Equal(t, &analyst.ChartSpec{
			Kind: "bar", X: "month", Y: []string{"revenue"}, Title: "Sales", Y2: want, Y2Label: "Percent",
		}, got.Queries[0].Chart)
	}
}

func TestAFolderIsReadOnceWithoutItsHiddenFiles(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.Symlink(write(t, filepath.Join(folder, "..data", "c.yaml"), asYAML), filepath.Join(folder, "c.yaml")))
	write(t, filepath.Join(folder, "README.md"), "# Notes")
	got, err := contextfile.Load([]string{folder})
	require.NoError(t, err)
	assert.Equal(t, asRead, got)
}

func TestAMalformedFileIsNamedWithThePlace(t *testing.T) {
	for _, c := range [][3]string{
		{"c.json", "{\n  \"metrics\": [{},]\n}", "line 2, column 18: not valid JSON"},
		{"c.json", `{"metrics": [], "metrics": []}`, `the key "metrics" appears twice`},
		{"c.json", `[]`, "the top level must have"},
		{"c.json", "{\"tables\": [{\"name\": \"Gr\xf6\xdfe\"}]}", "the file is not UTF-8 text"},
		{"c.json", `{"metadata": {"dbt_schema_version": "catalog/v1.json"}}`, "this dbt file is not a manifest"},
		{"c.yaml", "metrics:\n  - name: a\n\tdefinition: b", "not valid YAML: line 2"},
		{"c.yaml", "metrics:\n  - {name: a, definition: b}\n  - {name: c, defintion: d}", `metrics[1] ("c"): definition is missing`},
		{"c.yaml", "metrics:\n\t- name: a", "not valid YAML: line 2: found character that cannot start any token (line 2 is indented with a tab"},
		{"c.yaml", "```yaml\ntables: []\n```", "not valid YAML: found character that cannot start any token (line 1 is a Markdown fence"},
		{"c.yaml", "tables: {orders: x}", "the top level: tables must be a list"},
		{"c.yaml", "tables: [orders]", "tables[0]: must be a mapping"},
		{"c.yaml", "documents: [{text: [a]}]", "documents[0]: text must be text"},
		{"c.yaml", "metrics:\n  - name: n\n    table: t\n    measure: count(*)\nwhere: paid", `the top level: "where" is a metric's key; indent it`},
		{"c.yaml", "metrics:\n  - name: n\n    where: \"Sales Channel\" = 'web'", "not valid YAML: line 1: did not find expected key (line 3 goes on after its closing quote"},
		{"c.yaml", "tables: []\nMetric: []", `the top level: "Metric" is not a section; did you mean "metrics"?`},
		{"c.yaml", "documents: [{text: a, pinned: always}]", "documents[0]: pinned must be true or false"},
		{"c.yaml", "documents: [{text: a, Pinned: true}]", `documents[0]: "Pinned" is not a key; did you mean "pinned"?`},
		{"c.yaml", "documents: [{pinned: yes, text: " + strings.Repeat("a", 8000) + "}]", "the pinned entries take 8032 bytes"},
		{"c.yaml", "tables: [" + strings.Repeat("{name: t, pinned: true},", 9) + "]", "9 tables are pinned; the limit is 8"},
		{"c.yaml", " \n", "the file is empty"},
	} {
		path := write(t, filepath.Join(t.TempDir(), c[0]), c[1])
		_, err := contextfile.Load([]string{path})
		assert.ErrorContains(t, err, path+": "+c[2])
	}
	_, err := contextfile.Load([]string{"nowhere.yaml"})
	assert.EqualError(t, err, "nowhere.yaml: no such file or directory")
}

func FuzzParse(f *testing.F) {
	f.Add(asJSON, true)
	f.Add(asYAML, false)
	f.Add("tables: [&a {name: t, columns: [x, {name: y}]}, {<<: *a, ? [1] : 2}]", false)
	f.Add(`{"metadata":{"dbt_schema_version":"manifest"},"nodes":{"a":{"resource_type":"test"}},"metrics":{"m":{"type_params":{}}}}`, true)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		if context, err := contextfile.Parse([]byte(text), isJSON); err == nil {
			text, _ := knowledge.NewIndex(nil, context).Brief(text, nil, nil)
			require.LessOrEqual(t, len(text), briefing.MaxBytes)
		}
	})
}
