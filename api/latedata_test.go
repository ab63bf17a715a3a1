package api_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestAnOutageOfLoadingIsOneFindingFromFirstToLast(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		Warehouse: `CREATE TABLE hits (at timestamp, n int)`,
		Context:   `metrics: [{name: hits, table: hits, measure: sum(n), time: at}]`,
	})
	load := func(from, until, each string) {
		testenv.Exec(t, s.WarehouseAdmin, `INSERT INTO hits SELECT at, `+each+` + abs(hashtext(at::text)) % 5
			FROM generate_series(timestamp '`+from+`', '`+until+`', '1 hour') AS at`)
	}
	findings := func(start, end string) (all []string) {
		for _, anomaly := range scan(s.User, analyst.Scan{Metric: "hits", Start: start, End: end}).Anomalies {
			all = append(all, anomaly.Finding())
		}
		return slices.Compact(all)
	}
	outage := []string{"missing 2025-04-10"}

	load("2025-01-01", "2025-04-10 11:00", "100")
	for _, end := range []string{"2025-04-10", "2025-04-11", "2025-04-12"} {
		assert.Equal(t, outage, findings("2025-04-09", end), "until %s", end)
	}

	load("2025-04-13 12:00", "2025-04-14 23:00", "100")
	for _, start := range []string{"2025-04-09", "2025-04-11", "2025-04-13"} {
		assert.Equal(t, outage, findings(start, "2025-04-14"), "loading goes on, and the scan starts on %s", start)
	}

	load("2025-04-15", "2025-04-15 23:00", "50")
	load("2025-04-17", "2025-04-17 23:00", "50")
	assert.Equal(t, []string{"fall 2025-04-15", "missing 2025-04-16", "fall 2025-04-17"},
		findings("2025-04-15", "2025-04-17"), "days that have all their hours did fall")
}
