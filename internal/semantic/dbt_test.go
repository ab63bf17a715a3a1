package semantic_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/semantic/semantictest"
)

func club(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/club/" + name)
	require.NoError(t, err)
	return string(text)
}

// The rows are those that MetricFlow 0.213 gives.
func TestADbtProjectGivesMetricFlowsRows(t *testing.T) {
	t.Parallel()
	on := onPostgres(t, club(t, "tables.sql"))
	layer := semantictest.Bind(t, on, club(t, "semantic_manifest.json"))
	expect(t, on, layer, map[string]string{
		`{"metrics": ["visits", "classes", "visitors", "minutes", "median_minutes", "long_visit", "regulars", "credit"]}`: "" +
			"9 | 5 | 4 | 385 | 47.5 | 75 | 2 | 143",
		`{"metrics": ["members", "visits"], "start": "2030-01-01", "end": "2030-01-31"}`: "NULL | NULL",
		`{"metrics": ["visits", "members"], "group_by": ["member__level"]}`: "" +
			"basic | 2 | 2; gold | 5 | 2; none | NULL | 1; NULL | 2 | NULL",
		`{"metrics": ["minutes"], "group_by": ["member__town__county"]}`: "Fife | 20; Kent | 350; NULL | 15",
		`{"metrics": ["visits"], "group_by": ["metric_time__month", "member__band"]}`: "" +
			"2024-01-01 | low | 2; 2024-01-01 | NULL | 1; 2024-02-01 | high | 1; 2024-02-01 | NULL | 2; 2024-03-01 | high | 1; 2024-03-01 | low | 1; 2024-03-01 | NULL | 1",
		`{"metrics": ["visits"], "group_by": ["metric_time__season"]}`: "S2024 | 6; S2025 | 3",
		`{"metrics": ["credit"], "group_by": ["metric_time__month"]}`:  "2024-01-01 | 107.25; 2024-02-01 | 43",
		`{"metrics": ["gold_visits", "class_share"], "group_by": ["metric_time__month"]}`: "" +
			"2024-01-01 | 2 | 0.666666667; 2024-02-01 | 2 | 0.333333333; 2024-03-01 | 1 | 0.666666667; 2024-04-01 | 0 | NULL",
		`{"metrics": ["minutes_gained"], "group_by": ["metric_time__month"], "start": "2024-02-10", "end": "2024-03-10"}`: "" +
			"2024-02-01 | -10; 2024-03-01 | 0",
		`{"metrics": ["minutes_gained"], "group_by": ["metric_time__quarter"]}`: "2024-01-01 | 130; 2024-04-01 | NULL",
		`{"metrics": ["minutes_this_month", "recent_visitors"], "group_by": ["metric_time__month"]}`: "" +
			"2024-01-01 | 135 | 1; 2024-02-01 | 125 | 2; 2024-03-01 | 125 | 2; 2024-04-01 | NULL | 2",
		`{"metrics": ["minutes_this_month", "recent_visitors"], "group_by": ["metric_time__day"], "start": "2024-02-28", "end": "2024-03-02"}`: "" +
			"2024-02-28 | 90 | 2; 2024-02-29 | 125 | 3; 2024-03-01 | NULL | 2; 2024-03-02 | NULL | 3",
		`{"metrics": ["first_week_visits"], "group_by": ["metric_time__month"]}`: "" +
			"2024-01-01 | 1; 2024-02-01 | 1; 2024-03-01 | NULL",
		`{"metrics": ["first_week_visits"], "group_by": ["member__level"]}`: "basic | 0.5; gold | 1; none | NULL",
	})

	expect(t, on, layer, map[string]string{
		`{"metrics": ["minutes_this_month"], "end": "2024-02-28"}`: "90",
		`{"metrics": ["credit"], "group_by": ["metric_time__month", "metric_time__year"]}`: "" +
			"2024-01-01 | 2024-01-01 | 107.25; 2024-02-01 | 2024-01-01 | 43",
	})

	require.Len(t, layer.Saved(), 1)
	assert.Equal(t, "Visits from Kent by month", layer.Saved()[0].Description)
	assert.Equal(t, []string{"2024-01-01 | 3"}, semantictest.Lines(semantictest.Run(t, on, layer.Saved()[0].SQL), nil))

	require.Len(t, layer.Problems, 1)
	assert.Equal(t, `metric "class_minutes_so_far": `+
		"MetricFlow ignores a filter on the input of a cumulative metric; put it on the metric itself", layer.Problems[0].String())
	expectRefusals(t, layer, map[string]string{
		`{"metrics": ["class_minutes_so_far"]}`:                              "cannot be compiled: MetricFlow ignores",
		`{"metrics": ["minutes_gained"], "group_by": ["metric_time__week"]}`: "where no week starts",
		`{"metrics": ["visits"], "group_by": ["metric_time__hour"]}`:         "is kept by the day",
		`{"metrics": ["members"], "group_by": ["member__visit__is_class"]}`:  "no dimension",

		`{"metrics": ["credit"], "group_by": ["metric_time__year", "metric_time__month"]}`:             "is a balance",
		`{"metrics": ["minutes_gained"], "group_by": ["metric_time__month", "metric_time__season"]}`:   "may split a month",
		`{"metrics": ["recent_visitors"], "group_by": ["visit__came_at__day"], "start": "2024-02-28"}`: "cuts at the start",
		`{"metrics": ["recent_visitors"], "group_by": ["metric_time__extract_dow"]}`:                   "a part of a date alone",
	})

	halfAMonth := compile(t, layer, `{"metrics": ["minutes_gained"], "group_by": ["metric_time__month"],
		"where": [{"dimension": "metric_time__day", "op": "<=", "values": ["2024-03-15"]}]}`)
	require.Len(t, halfAMonth.Notes, 1)
	assert.Equal(t, "partial_period", halfAMonth.Notes[0].Code)
}

func TestAManifestOfAnotherSchemaAndWithNoSpineStillCompiles(t *testing.T) {
	t.Parallel()
	on := onPostgres(t, club(t, "tables.sql")+"DROP TABLE club.metricflow_time_spine; ALTER SCHEMA club RENAME TO marts")
	expect(t, on, semantictest.Bind(t, on, club(t, "semantic_manifest.json")), map[string]string{
		`{"metrics": ["gold_visits"], "group_by": ["metric_time__month"]}`: "2024-01-01 | 2; 2024-02-01 | 2; 2024-03-01 | 1",
	})
}

func TestAPercentileWithNoFractionIsNotCompiled(t *testing.T) {
	t.Parallel()
	manifest := strings.Replace(club(t, "semantic_manifest.json"), `"percentile": 0.8`, `"percentile": null`, 1)
	layer := semantictest.Bind(t, onPostgres(t, club(t, "tables.sql")), manifest)
	expectRefusals(t, layer, map[string]string{`{"metrics": ["long_visit"]}`: "needs a fraction"})
}

func TestASimpleMetricOfDbt112IsItsOwnMeasure(t *testing.T) {
	t.Parallel()
	on := onPostgres(t, club(t, "tables.sql"))
	manifest := strings.Replace(club(t, "semantic_manifest.json"), `"metrics": [`, `"metrics": [
		{"name": "hidden", "type": "simple", "type_params": {"expr": "minutes", "is_private": true, "fill_nulls_with": 0,
			"metric_aggregation_params": {"semantic_model": "visits", "agg": "max"}}},
		{"name": "record", "type": "cumulative", "type_params": {"cumulative_type_params": {"metric": {"name": "hidden"}}}},`, 1)
	layer := semantictest.Bind(t, on, manifest)

	assert.NotContains(t, layer.Names(), "hidden")
	expect(t, on, layer, map[string]string{
		`{"metrics": ["record"], "group_by": ["metric_time"], "start": "2024-02-09", "end": "2024-02-10"}`: "2024-02-09 | 60; 2024-02-10 | 90",
	})
}
