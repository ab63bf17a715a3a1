package semantic_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/semantic/semantictest"
)

// FuzzDefinitions holds that no file panics the compiler, and that whatever it lists can be compiled.
func FuzzDefinitions(f *testing.F) {
	on := onPostgres(f, shop+club(f, "tables.sql"))
	catalog, err := on.Catalog(f.Context())
	require.NoError(f, err)
	f.Add(shopMetrics)
	f.Add(club(f, "semantic_manifest.json"))
	f.Add(club(f, "semantic.yml"))

	f.Fuzz(func(t *testing.T, file string) {
		context, err := contextfile.Parse([]byte(file), strings.HasPrefix(file, "{"))
		if err != nil {
			return
		}
		layer := knowledge.NewIndex(catalog, context).CompiledFor(on.Dialect()).Metrics
		for _, name := range layer.Names() {
			layer.Dimensions(name)
			_, err := layer.Trial(name)
			require.NoError(t, err)
		}
	})
}

// FuzzQueries holds that whatever is compiled is one statement that the guard admits.
func FuzzQueries(f *testing.F) {
	on := onPostgres(f, shop)
	layer := semantictest.Bind(f, on, shopMetrics)
	f.Add(`{"metrics": ["growth", "two_days"], "group_by": ["metric_time", "size"], "start": "2024-02", "order_by": ["-growth"]}`)
	f.Add(`{"metrics": ["in_stock"], "where": [{"dimension": "shelf", "op": "contains", "values": ["a'\\"]}], "limit": 1}`)
	f.Add(`{"group_by": ["customer__name", "metric_time__extract_dow"], "start": "2024-01-01", "end": "2024-01-02"}`)
	f.Add(`{"metrics": ["per_order"], "start": "2024-02", "end": "2024-02", "compare_to": {"start": "2024-01", "end": "2024-01"}}`)

	f.Fuzz(func(t *testing.T, text string) {
		var asked analyst.MetricQuery
		if json.Unmarshal([]byte(text), &asked) != nil {
			return
		}
		statement, err := layer.Compile(asked)
		if asked.CompareTo != nil && err == nil {
			comparison, err := layer.Compare(asked)
			if err != nil {
				return
			}
			statement, err = comparison.Totals()
			require.NoError(t, err)
		}
		if err == nil && len(statement.SQL) < 8000 { // Past that, the guard may refuse it for its length.
			require.NoError(t, on.Dialect().Admit(statement.SQL), statement.SQL)
		}
	})
}
