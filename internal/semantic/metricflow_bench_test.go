//go:build metricflow

package semantic_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"analyst/internal/semantic"
	"analyst/internal/semantic/semantictest"
	"analyst/internal/warehouse"
)

// BenchmarkCompilingBesideMetricFlow holds our elapsed time against MetricFlow's processor time, on every case that
// both compile. Each is compiled once, by an engine that has its manifest loaded.
func BenchmarkCompilingBesideMetricFlow(b *testing.B) {
	on := onPostgres(b, semantictest.Prepared(b, "tables.sql"))
	layers := map[string]*semantic.Layer{}
	var ours, theirs, count float64
	var ratios []float64
	for _, c := range semantictest.Cases(b, "cases.json") {
		if layers[c.Model] == nil {
			layers[c.Model] = semantictest.Bind(b, on, semantictest.Prepared(b, c.Model+".measures.json"))
		}
		started := time.Now()
		_, err := layers[c.Model].CompileSaved(c.Query, c.Period)
		took := time.Since(started).Seconds()
		if err == nil && c.MetricFlowSQL != "" {
			ours, theirs, count = ours+took, theirs+c.Seconds, count+1
			ratios = append(ratios, c.Seconds/took)
		}
	}

	slices.Sort(ratios)
	b.ReportMetric(count, "queries")
	b.ReportMetric(1000*ours/count, "ours-ms")
	b.ReportMetric(1000*theirs/count, "metricflow-ms")
	b.ReportMetric(theirs/ours, "times-faster")
	b.ReportMetric(ratios[len(ratios)/2], "median-times-faster")
}

// fiveMillion replaces the facts of MetricFlow's cases: 5 million bookings over 400 days, of 50,000 listings.
const fiveMillion = `;
	TRUNCATE mf.fct_bookings, mf.fct_views, mf.fct_accounts, mf.fct_visits, mf.fct_buys, mf.dim_listings_latest, mf.dim_users_latest;
	CREATE VIEW facts AS SELECT n, TIMESTAMP '2019-12-01' + n % 400 * INTERVAL '1 day' AS ds,
		'l' || abs(hashint4(n)) % 50000 AS listing, 'u' || abs(hashint4(-n)) % 100000 AS who
		FROM generate_series(1, 5000000) AS n;
	INSERT INTO mf.fct_bookings (ds, ds_partitioned, paid_at, listing_id, guest_id, booking_value, is_instant)
		SELECT ds, ds, ds, listing, who, n % 997, n % 3 = 0 FROM facts;
	INSERT INTO mf.fct_views (ds, ds_partitioned, listing_id, user_id) SELECT ds, ds, listing, who FROM facts LIMIT 1000000;
	INSERT INTO mf.fct_accounts (ds, user_id, account_balance) SELECT ds, who, n % 997 FROM facts LIMIT 1000000;
	INSERT INTO mf.fct_visits (ds, user_id) SELECT ds, who FROM facts LIMIT 1000000;
	INSERT INTO mf.fct_buys (ds, user_id) SELECT ds + INTERVAL '2 days', who FROM facts LIMIT 200000;
	INSERT INTO mf.dim_listings_latest (listing_id, country, is_lux, user_id, created_at)
		SELECT 'l' || n, 'c' || n % 30, n % 5 = 0, 'u' || n, '2019-12-01' FROM generate_series(0, 49999) AS n;
	INSERT INTO mf.dim_users_latest (user_id, home_state_latest) SELECT 'u' || n, 's' || n % 50 FROM generate_series(0, 99999) AS n;
	ANALYZE`

// timedCases have each kind of metric, and each kind of step.
var timedCases = strings.Fields(`simple_query_with_where_filter simple_expr_metric order_desc_with_granularity
	test_time_constraint query_with_join count_distinct_agg continuous_percentile_agg ratio
	ratio_with_constraint_and_repeated_measure two_metrics_with_null_dimension_values derived_metric_with_offset_window
	derived_metric_offset_window_and_granularity simple_fill_nulls_with_0_month non_additive_cumulative_metric_by_ds
	semi_additive_measure_query_with_group_by_window conversion_rate_metric simple_metric_in_where_filter
	simple_metric_with_custom_granularity`)

// BenchmarkRunningBesideMetricFlow takes the best of a few runs of each side's SQL, in turns.
func BenchmarkRunningBesideMetricFlow(b *testing.B) {
	const runs = 3
	on := onPostgres(b, semantictest.Prepared(b, "tables.sql")+fiveMillion)
	layer := semantictest.Bind(b, on, semantictest.Prepared(b, "simple_manifest.measures.json"))
	cases := semantictest.Cases(b, "cases.json")

	var ourTotal, theirTotal, worst float64
	for _, name := range timedCases {
		c := cases[slices.IndexFunc(cases, func(c semantictest.Case) bool { return c.Name == name })]
		statement, err := layer.CompileSaved(c.Query, c.Period)
		require.NoError(b, err)

		ours, theirs := math.Inf(1), math.Inf(1)
		for range runs {
			ours, theirs = min(ours, seconds(b, on, statement.SQL)), min(theirs, seconds(b, on, c.MetricFlowSQL))
		}
		fmt.Printf("%-52s %6.2f s against %6.2f s: %.2f\n", name, ours, theirs, ours/theirs)
		ourTotal, theirTotal, worst = ourTotal+ours, theirTotal+theirs, max(worst, ours/theirs)
	}
	b.ReportMetric(ourTotal/theirTotal, "times-metricflows")
	b.ReportMetric(worst, "worst-times-metricflows")
}

func seconds(b *testing.B, on warehouse.Warehouse, sql string) float64 {
	started := time.Now()
	query, err := on.Query(b.Context(), sql)
	require.NoError(b, err)
	require.Nil(b, query.Error, sql)
	return time.Since(started).Seconds()
}
