package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
)

func TestARunWaitsOnlyForADayThatItCannotDoWithout(t *testing.T) {
	report := func(unit string) analyst.Ask {
		return analyst.Ask{
			Computation: analyst.Computation{MetricQuery: &analyst.MetricQuery{}},
			Period:      &analyst.LatestPeriod{Last: 1, Unit: unit},
		}
	}
	monitor := analyst.Ask{Computation: analyst.Computation{Scan: &analyst.Scan{Metric: "revenue", Grain: "week"}}}
	question := analyst.Ask{Question: "How was last week?"}
	for _, c := range []struct {
		ask        analyst.Ask
		cron, want string
	}{
		{report("week"), "0 8 * * 1", "2027-03-08"},
		{report("month"), "0 8 * * 1", "2027-03-01"},
		{report("day"), "0 * * * *", "2027-03-07"},
		{monitor, "0 8 * * 1", "2027-03-08"},
		{monitor, "0 8 * * 3", "2027-03-08"},
		{monitor, "0 * * * *", ""},
		{question, "0 8 * * 1", "2027-03-08"},
		{question, "0 8 1 * *", "2027-04-01"},
		{question, "0 8 * * 1-5", ""},
		{question, "0 8 * * 5", ""},
	} {
		schedule := analyst.Schedule{Ask: c.ask, Timezone: "Australia/Sydney"}
		times, err := parseTimetable(c.cron, schedule.Timezone)
		require.NoError(t, err)
		tick := times.next(at(t, "2027-03-07 00:00Z"))

		var got string
		if needed := dayNeeded(schedule, tick, new(times.next(tick))); needed != nil {
			got = needed.Format(time.DateOnly)
		}
		assert.Equal(t, c.want, got, "%s at %s", c.ask.Question+c.ask.InWords(), c.cron)
	}
}
