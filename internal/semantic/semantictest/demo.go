package semantictest

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/analysis/causes"
	_ "analyst/internal/app" // It registers the drivers.
	"analyst/internal/local/demo"
	"analyst/internal/semantic"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

// DemoNow is when the demo's data is generated for. Being past, it leaves no day incomplete.
var DemoNow = time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC)

// DemoTables are those that a warehouse must have for Demo, in any one schema.
func DemoTables() []demo.Table {
	const seed = 42
	return append(demo.Shop(seed, demo.DemoStory), demo.Analytics(DemoNow)...)
}

// DemoOnPostgres loads the demo as `analyst dev` does.
func DemoOnPostgres(t testing.TB) warehouse.Warehouse {
	admin := testenv.Database(t)
	reader := testenv.Login(t, admin, "")
	login, err := pgx.ParseConfig(reader)
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), admin)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, demo.Load(t.Context(), conn, login.User, DemoNow))

	opened, err := warehouse.Open(warehouse.Config{Name: "default", URL: reader, Timezone: time.UTC, Timeout: testenv.Patience})
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	return opened
}

// furtherMetrics use the parts of a dialect that the demo's own do not.
const furtherMetrics = `
---
metrics:
  - {name: mean_order, table: orders, measure: avg(total_amount), time: order_date}
  - {name: week_of_sales, table: orders, measure: sum(total_amount), time: order_date, running: 7 days}
  - {name: month_to_date, table: orders, measure: count(*), time: order_date, running: month to date}
  - {name: three_months, table: orders, measure: sum(total_amount), time: order_date, running: 3 months}
  - {name: trend, formula: "three_months - ago(three_months, 1, month)"}
  - {name: large_orders, table: orders, measure: count(*), time: order_date, where: total_amount > 2000, fill: 0}
  - {name: last_order, table: orders, measure: sum(total_amount), time: order_date, balance: last, per: customer_id}
`

// DemoLayer binds the demo's context, with its tables' schemas left out.
func DemoLayer(t testing.TB, on warehouse.Warehouse) *semantic.Layer {
	context := strings.NewReplacer("shop.", "", "analytics.", "").Replace(string(demo.ContextFile(DemoNow)))
	return Bind(t, on, context+furtherMetrics)
}

var demoQueries = []string{
	`{"metrics": ["revenue", "completed_orders", "average_order_value", "active_customers", "return_rate"]}`,
	`{"metrics": ["revenue", "revenue_growth"], "group_by": ["metric_time__month"], "start": "2024-02-10"}`,
	`{"metrics": ["revenue_growth"], "group_by": ["metric_time__quarter"], "end": "2024-12-31"}`,
	`{"metrics": ["revenue"], "group_by": ["metric_time__year", "customer__region", "product__category"]}`,
	`{"metrics": ["return_rate", "lines_returned"], "group_by": ["product__name"], "order_by": ["-lines_returned"], "limit": 5}`,
	`{"metrics": ["mean_order"], "group_by": ["metric_time__extract_dow", "metric_time__extract_quarter"]}`,
	`{"metrics": ["completed_orders"], "group_by": ["metric_time__extract_doy"], "start": "2024-12-25", "end": "2025-01-05"}`,
	`{"metrics": ["week_of_sales", "month_to_date", "large_orders"], "group_by": ["metric_time"],
		"start": "2024-02-25", "end": "2024-03-05"}`,
	`{"metrics": ["week_of_sales"], "group_by": ["metric_time"], "start": "2024-02-25", "end": "2024-03-05"}`,
	`{"metrics": ["month_to_date", "large_orders", "last_order"], "group_by": ["metric_time__month"]}`,
	`{"metrics": ["three_months", "trend"], "group_by": ["metric_time__month"], "start": "2024-02", "end": "2024-07"}`,
	`{"metrics": ["paid_conversion_rate", "eligible_signups"], "group_by": ["metric_time__week", "signup__platform"]}`,
	`{"metrics": ["eligible_signups"], "group_by": ["metric_time__hour"], "start": "2026-03-02", "end": "2026-03-02"}`,
	`{"metrics": ["revenue"], "group_by": ["order"], "order_by": ["-order"], "limit": 3, "where": [
		{"dimension": "product__name", "op": "contains", "values": ["aurora"]},
		{"dimension": "customer__region", "op": "not in", "values": ["APAC", "it's \\ 100%"]},
		{"dimension": "metric_time__month", "op": ">=", "values": ["2025-06"]}]}`,
	`{"group_by": ["customer__segment"]}`,
}

// Demo checks that a warehouse with DemoTables, in UTC, gives the rows and the causes that PostgreSQL does.
func Demo(t *testing.T, on warehouse.Warehouse) {
	reference := DemoOnPostgres(t)
	layer, referenceLayer := DemoLayer(t, on), DemoLayer(t, reference)
	require.Empty(t, layer.Problems)

	for _, text := range demoQueries {
		asked := Query(t, text)
		want := Ask(t, reference, referenceLayer, asked)
		require.NotEmpty(t, want, text)
		assert.Equal(t, want, Ask(t, on, layer, asked), text)
	}

	for _, text := range []string{
		`{"metrics": ["paid_conversion_rate"], "start": "2026-03-02", "end": "2026-03-08",
			"compare_to": {"start": "2026-02-23", "end": "2026-03-01"}}`,
		`{"metrics": ["active_customers"], "start": "2025-04-01", "end": "2025-04-30", "group_by": ["customer__segment"],
			"compare_to": {"start": "2025-03-02", "end": "2025-03-31"}}`,
	} {
		want, got := Explain(t, reference, referenceLayer, text), Explain(t, on, layer, text)
		assert.InEpsilon(t, want.After, got.After, 1e-9, text)
		assert.Equal(t, Segments(want), Segments(got), text)
	}
}

// Query reads a metric query from its JSON.
func Query(t testing.TB, text string) (asked analyst.MetricQuery) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &asked))
	return asked
}

// Explain runs a metric query that has compare_to.
func Explain(t testing.TB, on warehouse.Warehouse, layer *semantic.Layer, text string) analyst.Change {
	t.Helper()
	comparison, err := layer.Compare(Query(t, text))
	require.NoError(t, err)
	evidence, change, err := causes.Explain(t.Context(), comparison, on.Query)
	require.NoError(t, err)
	require.Nil(t, evidence.Error, evidence.SQL)
	for _, note := range evidence.Notes {
		t.Log(note.Message)
	}
	return *change
}

// Segments are those of a change's drivers.
func Segments(change analyst.Change) (segments []string) {
	for _, driver := range change.Drivers {
		segments = append(segments, driver.Segment.String())
	}
	return segments
}
