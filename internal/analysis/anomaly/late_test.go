package anomaly

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"analyst"
)

func TestRowsThatStopEarly(t *testing.T) {
	first := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	end := first.AddDate(0, 0, 10)
	hours := func(opens, closes int, until time.Time) (times []time.Time) {
		for at := first; at.Before(until); at = at.Add(time.Hour) {
			if at.Hour() >= opens && at.Hour() < closes {
				times = append(times, at)
			}
		}
		return times
	}
	for name, c := range map[string]struct {
		times      []time.Time
		hasStopped bool
	}{
		"a whole day":                  {hours(0, 24, end), false},
		"half a day":                   {hours(0, 24, end.Add(-12*time.Hour)), true},
		"rows have come since":         {hours(0, 24, end.Add(time.Hour)), false},
		"a shop that closes as always": {hours(9, 17, end), false},
		"a shop's rows stop at noon":   {hours(9, 17, end.Add(-12*time.Hour)), true},
	} {
		_, hasStopped := StopsEarly(c.times, time.Hour, end)
		assert.Equal(t, c.hasStopped, hasStopped, name)
	}
}

func TestThePeriodsThatExplainAnAnomaly(t *testing.T) {
	for _, c := range [][7]string{
		{"day", "2025-03-10", "2025-03-10", "2025-03-03", "2025-03-03", "2025-03-10", "2025-03-10"},
		{"day", "2025-03-10", "2025-03-16", "2025-03-03", "2025-03-09", "2025-03-10", "2025-03-16"},
		{"day", "2025-03-10", "2025-03-18", "2025-02-26", "2025-03-04", "2025-03-12", "2025-03-18"},
		{"week", "2025-03-10", "2025-03-17", "2025-03-03", "2025-03-09", "2025-03-17", "2025-03-23"},
		{"month", "2025-03-01", "2025-03-01", "2025-02-01", "2025-02-28", "2025-03-01", "2025-03-31"},
	} {
		before, after := ToCompare(analyst.Findings{Grain: c[0], Anomalies: []analyst.Anomaly{{Since: c[1], Date: c[2]}}})
		assert.Equal(t, c[3:], []string{before.Start, before.End, after.Start, after.End})
	}
}
