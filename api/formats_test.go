package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/stacktest"
)

// adverts cost 0.45 a click until the day before yesterday, and then 0.90. One click in 200 is refunded.
var adverts = stacktest.Options{
	Warehouse: `
		CREATE TABLE adverts AS
		SELECT today - ago AS day, 's' || site AS site, 200 AS clicks, 1 AS refunds, 0.5 AS interest,
			CASE WHEN ago = 1 THEN 180.04 ELSE 90.02 + (ago + site) % 3 * 0.1 END AS spend
		FROM (SELECT (now() AT TIME ZONE 'UTC')::date AS today) AS t, generate_series(1, 60) AS ago, generate_series(1, 3) AS site`,
	Context: `metrics:
  - {name: spend, table: adverts, measure: sum(spend), time: day}
  - {name: clicks, table: adverts, measure: sum(clicks), time: day}
  - {name: refunds, table: adverts, measure: sum(refunds), time: day}
  - {name: interest_rate, table: adverts, measure: avg(interest), time: day}
  - {name: cpc, formula: spend / clicks}
  - {name: cost_per_conversion, formula: spend / clicks}
  - {name: refund_rate, formula: refunds / clicks}
  - {name: kept_share, formula: 1 - refund_rate}
  - {name: refund_pct, formula: 100 * refunds / clicks}
  - {name: quote, label: Refund rate, formula: refunds / clicks}
  - {name: hourly_rate, formula: spend / refunds}
  - {name: billing_rate, formula: spend / clicks}
  - {name: plain_rate, formula: refunds / clicks, format: number}
  - {name: markup, formula: 3 * spend / clicks, format: percent}`,
}

func TestOnlyAShareIsWrittenAsAPercentage(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, adverts)
	yesterday := `"start": "` + daysAgo(1) + `", "end": "` + daysAgo(1) + `"`

	for metric, want := range map[string]string{
		"spend": "540.12", "clicks": "600", "cpc": "0.900", "cost_per_conversion": "0.900", "interest_rate": "0.50",
		"refund_rate": "0.50%", "kept_share": "99.50%", "quote": "0.50%", "refund_pct": "0.50",
		"hourly_rate": "180.04", "billing_rate": "0.900", "plain_rate": "0.005", "markup": "270.06%",
	} {
		inv := askMetrics(t, s.User, `{"metrics": ["`+metric+`"], `+yesterday+`}`)
		assert.Contains(t, inv.Answer, "| "+want+" |", metric)
		assertAllTraced(t, inv)
	}

	for metric, want := range map[string][2]string{
		"cpc":    {"was **0.9002** on", "from 0.4506 to 0.9002"},
		"markup": {"was **270.06%** on", "from 135.2% to 270.1%"},
	} {
		inv := scan(s.User, analyst.Scan{Metric: metric})
		assert.Contains(t, inv.Answer, want[0])
		assert.Contains(t, inv.Answer, want[1])
		assertAllTraced(t, inv)
		require.NotEmpty(t, inv.Charts)
		_, svg := send(t, s.User, "GET", inv.Charts[0].SVGURL, "")
		assert.Equal(t, metric == "markup", strings.Contains(svg, "0%<"), metric)
	}

	bySQL := scan(s.User, analyst.Scan{SQL: "SELECT day AS date, sum(spend) AS value, sum(clicks) AS base FROM adverts GROUP BY 1"})
	assert.Contains(t, bySQL.Answer, "was **0.9002** on")
}
