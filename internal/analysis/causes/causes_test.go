package causes_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/analysis/causes"
	"analyst/internal/analysis/change"
	"analyst/internal/semantic/semantictest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func between(metric, before, after string) string {
	const form = `{"metrics": [%q], "compare_to": {"start": %q, "end": %q}, "start": %q, "end": %q}`
	earlier, later := strings.Split(before, ".."), strings.Split(after, "..")
	return fmt.Sprintf(form, metric, earlier[0], earlier[1], later[0], later[1])
}

func addsUp(t *testing.T, explained analyst.Change) {
	t.Helper()
	t.Log(change.Describe(explained))
	bySegment, byPart := explained.Remainder, 0.0
	for _, driver := range explained.Drivers {
		bySegment += driver.Contribution
	}
	for _, part := range explained.Parts {
		byPart += *part.Contribution
	}
	assert.InDelta(t, explained.After-explained.Before, bySegment, 1e-6)
	if len(explained.Parts) > 0 {
		assert.InDelta(t, explained.After-explained.Before, byPart, 1e-6)
	}
}

func TestTheDemosPlantedCausesAreFoundFromANameAndTwoPeriods(t *testing.T) {
	t.Parallel()
	on := semantictest.DemoOnPostgres(t)
	layer := semantictest.DemoLayer(t, on)
	const weekBefore, lastWeek = "2026-02-23..2026-03-01", "2026-03-02..2026-03-08"
	const first, second, third = "2025-01-01..2025-03-31", "2025-04-01..2025-06-30", "2025-07-01..2025-09-30"

	for asked, cause := range map[string]string{
		between("paid_conversion_rate", weekBefore, lastWeek): "signup__platform = mobile",
		between("revenue", second, third):                     "customer__region = APAC, product__category = Electronics",
		between("completed_orders", first, second):            "customer__segment = Premium",
		between("revenue", first, second):                     "customer__segment = Premium",
	} {
		explained := semantictest.Explain(t, on, layer, asked)
		addsUp(t, explained)
		if assert.NotEmpty(t, explained.Drivers, asked) {
			assert.Equal(t, cause, explained.Drivers[0].Segment.String(), asked)
		}
		assert.NotContains(t, explained.Dimensions, "customer__email")
		assert.NotContains(t, explained.Dimensions, "customer__name")
	}

	count := semantictest.Explain(t, on, layer, between("paid_conversions", weekBefore, lastWeek))
	assert.Equal(t, "mobile", *count.Drivers[0].Segment["signup__platform"])

	quiet := semantictest.Explain(t, on, layer, between("paid_conversion_rate", "2026-02-16..2026-02-22", weekBefore))
	assert.True(t, quiet.BroadBased, semantictest.Segments(quiet))
}

// visits has 40,000 rows on each of two days, from 5,000 pages and 4 countries. On the second, page 77 loses all that
// it earned, Chile is three times as slow, and Peru's visitors are a tenth as many.
const visits = `
	CREATE TABLE visits AS
	SELECT DATE '2025-03-01' + later AS day, 'page ' || n % 5000 AS page, country,
	       CASE WHEN n % 5000 = 77 THEN 5000 * (1 - later) ELSE 10 + hashint4(n + later) % 5 END AS earned,
	       (100 + hashint4(n * 3 + later) % 20) * CASE WHEN country = 'Chile' THEN 1 + 2 * later ELSE 1 END AS wait,
	       CASE WHEN n % 9 = 0 THEN n % 50
	            WHEN country = 'Peru' AND later = 1 THEN 100 + n % 4000 ELSE 100 + n END AS visitor
	FROM generate_series(0, 1) AS later, generate_series(1, 40000) AS n,
	     LATERAL (SELECT (ARRAY['Chile', 'Peru', 'Cuba', NULL, 'Mali', 'Togo', 'Fiji'])[1 + n % 7] AS country) AS c;
	ANALYZE`

const visitMetrics = `
metrics:
  - {name: earned, table: visits, measure: sum(earned), time: day}
  - {name: visits, table: visits, measure: count(*), time: day}
  - {name: visitors, table: visits, measure: count(DISTINCT visitor), time: day}
  - {name: mean_wait, table: visits, measure: avg(wait), time: day}
  - {name: slow_wait, table: visits, measure: "percentile(wait, 0.9)", time: day}
  - {name: earned_so_far, table: visits, measure: sum(earned), time: day, running: all time}
  - {name: margin, formula: 100 * (earned - visits) / earned}
  - {name: waited, formula: visits * mean_wait}
  - {name: gain, formula: "earned - ago(earned, 1, day)"}
`

func TestEveryKindOfMetricIsExplained(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, visits)
	on, err := warehouse.Open(warehouse.Config{Name: "default", URL: reader, Timezone: time.UTC, Timeout: testenv.Patience})
	require.NoError(t, err)
	t.Cleanup(on.Close)
	layer := semantictest.Bind(t, on, visitMetrics)
	explain := func(metric string) analyst.Change {
		explained := semantictest.Explain(t, on, layer, between(metric, "2025-03-01..2025-03-01", "2025-03-02..2025-03-02"))
		addsUp(t, explained)
		return explained
	}
	cell := func(sql string) string { return semantictest.Lines(semantictest.Run(t, on, sql), nil)[0] }

	for metric, want := range map[string]struct {
		cause        string
		isRecomputed bool
	}{
		"earned":    {"visit__page = page 77", false},
		"margin":    {"visit__page = page 77", false},
		"mean_wait": {"visit__country = Chile", false},
		"visitors":  {"visit__country = Peru", true},
		"slow_wait": {"visit__country = Chile", true},
		"waited":    {"visit__country = Chile", true},
	} {
		explained := explain(metric)
		require.NotEmpty(t, explained.Drivers, metric)
		assert.Equal(t, want.cause, explained.Drivers[0].Segment.String(), metric)
		assert.Equal(t, want.isRecomputed, explained.Recomputed, metric)
	}

	visitors := explain("visitors")
	const counts = `SELECT count(DISTINCT visitor) FILTER (WHERE day = '2025-03-02') - count(DISTINCT visitor) FILTER (WHERE day = '2025-03-01') FROM visits`
	assert.Equal(t, cell(counts), fmt.Sprint(visitors.After-visitors.Before))
	assert.Equal(t, cell(counts+` WHERE country IS DISTINCT FROM 'Peru'`), fmt.Sprint(visitors.Remainder))

	waited := explain("waited")
	assert.Equal(t, "visits", waited.Parts[0].Name)
	assert.Zero(t, *waited.Parts[0].Contribution)

	assert.Equal(t, cell(`SELECT sum(earned) FROM visits`), fmt.Sprint(explain("earned_so_far").After))

	for asked, refusal := range map[string]string{
		between("gain", "2025-03-01..2025-03-02", "2025-03-03..2025-03-04"):   "one whole day, week, month",
		between("earned", "2025-03-02..2025-03-01", "2025-03-03..2025-03-04"): "before it starts",
	} {
		_, err := layer.Compare(semantictest.Query(t, asked))
		assert.ErrorContains(t, err, refusal)
	}
}

func TestAnUnknownValueIsNotTakenForZero(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `CREATE TABLE stock (day date, kind text, units integer);
		INSERT INTO stock VALUES ('2025-03-01', 'a', 5), ('2025-03-02', 'a', 7)`)
	on := stacktest.OpenWarehouse(t, reader)
	layer := semantictest.Bind(t, on, `metrics:
  - {name: held, table: stock, measure: sum(units), time: day, balance: last}
  - {name: of_a, table: stock, measure: sum(units), time: day}
  - {name: of_b, table: stock, measure: sum(units), time: day, where: kind = 'b'}
  - {name: both, formula: of_a + of_b}`)

	for metric, later := range map[string]string{"held": "2025-03-03..2025-03-03", "both": "2025-03-02..2025-03-02"} {
		comparison, err := layer.Compare(semantictest.Query(t, between(metric, "2025-03-01..2025-03-01", later)))
		require.NoError(t, err)
		_, _, err = causes.Explain(t.Context(), comparison, on.Query)
		assert.ErrorContains(t, err, "has no value in the period", metric)
	}
}
