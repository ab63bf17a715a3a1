package semantic_test

import (
	"path/filepath"
	"testing"

	"analyst"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/check/sqlcheck"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/local/demo"
	"analyst/internal/semantic/semantictest"
	"analyst/internal/testing/testenv"
)

func TestTheDemosMetricsEqualSQLWrittenByHand(t *testing.T) {
	t.Parallel()
	on := semantictest.DemoOnPostgres(t)
	layer := semantictest.DemoLayer(t, on)
	for asked, sql := range map[string]string{
		`{"metrics": ["revenue", "average_order_value"], "group_by": ["customer__region"]}`: `
			SELECT region, sum(total_amount), avg(total_amount) FROM shop.orders JOIN shop.customers USING (customer_id)
			WHERE status = 'Completed' GROUP BY 1 ORDER BY 1`,
		`{"metrics": ["return_rate"], "group_by": ["product__category"]}`: `
			SELECT category, 1.0 * count(return_id) / count(*) FROM shop.order_items JOIN shop.orders USING (order_id)
			JOIN shop.products USING (product_id) LEFT JOIN shop.returns USING (order_id, product_id)
			WHERE status = 'Completed' GROUP BY 1 ORDER BY 1`,
		`{"metrics": ["paid_conversion_rate"], "group_by": ["metric_time__week"]}`: `
			SELECT date_trunc('week', signed_up_at)::date, avg((plan IS NOT DISTINCT FROM 'paid')::int)
			FROM analytics.signups LEFT JOIN analytics.subscriptions USING (signup_id)
			WHERE NOT is_internal AND NOT is_test GROUP BY 1 ORDER BY 1`,
	} {
		want, got := semantictest.Run(t, on, sql), semantictest.Run(t, on, compile(t, layer, asked).SQL)
		require.Len(t, got.Kept, len(want.Kept), asked)
		for i, row := range want.Kept {
			assert.Equal(t, *row[0], *got.Kept[i][0])
			for column := 1; column < len(row); column++ {
				// An order's total is rounded to the cent, and its lines are not.
				assert.InEpsilon(t, number(t, row[column]), number(t, got.Kept[i][column]), 1e-5, asked)
			}
		}
	}
}

func TestTheDemosMetricsOnSQLite(t *testing.T) {
	t.Parallel()
	if testenv.HasRaceDetector() {
		t.Skip("SQLite is a hundred times slower under the race detector; `make verify` runs this without it")
	}
	url, err := demo.WriteFile(filepath.Join(t.TempDir(), "demo.db"), semantictest.DemoTables())
	require.NoError(t, err)
	semantictest.Demo(t, open(t, url))
}

func TestARunningTotalPassesTheChecksInFull(t *testing.T) {
	t.Parallel()
	on := semantictest.DemoOnPostgres(t)
	layer := semantictest.Bind(t, on, `
metrics:
  - {name: to_date, table: shop.orders, measure: sum(total_amount), time: order_date, running: year to date}`)
	statement := compile(t, layer, `{"metrics": ["to_date"], "group_by": ["metric_time__day", "customer__region"]}`)
	catalog, err := on.Catalog(t.Context())
	require.NoError(t, err)

	query := semantictest.Run(t, on, statement.SQL)
	index := knowledge.NewIndex(catalog, contextfile.Context{})
	sqlcheck.Check(t.Context(), &query, sqlcheck.Sources{Catalog: func() sqlcheck.Catalog { return index }, Warehouse: on})
	assert.Equal(t, analyst.ChecksDone, query.Checks, query.ChecksReason)
	assert.Empty(t, query.Notes)
}
