package schedule

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
)

func at(t *testing.T, text string) time.Time {
	parsed, err := time.Parse("2006-01-02 15:04Z07", text)
	require.NoError(t, err)
	return parsed
}

func TestTicksAcrossClockChanges(t *testing.T) {
	for name, c := range map[string]struct {
		cron, zone, after string
		want              []string
	}{
		"a skipped time runs at the change": {"30 2 * * *", "Europe/Berlin", "2026-03-28 12:00+01",
			[]string{"2026-03-29 03:00+02", "2026-03-30 02:30+02"}},
		"a repeated time runs once": {"30 2 * * *", "Europe/Berlin", "2026-10-24 12:00+02",
			[]string{"2026-10-25 02:30+02", "2026-10-26 02:30+01"}},
		"nor again for one who starts within the repeat": {"30 2 * * *", "Europe/Berlin", "2026-10-25 02:10+01",
			[]string{"2026-10-26 02:30+01"}},
		"every hour goes on through the repeat": {"0 * * * *", "Europe/Berlin", "2026-10-25 01:30+02",
			[]string{"2026-10-25 02:00+02", "2026-10-25 02:00+01", "2026-10-25 03:00+01"}},
		"a day with no midnight": {"@daily", "America/Santiago", "2026-09-05 12:00-04",
			[]string{"2026-09-06 01:00-03", "2026-09-07 00:00-03"}},
		"a day and a weekday mean either": {"0 8 1 * mon", "UTC", "2026-03-29 00:00Z",
			[]string{"2026-03-30 08:00Z", "2026-04-01 08:00Z"}},
		"the month's last day": {"0 8 L * *", "UTC", "2028-02-01 00:00Z", []string{"2028-02-29 08:00Z"}},
		"a leap year's end":    {"0 8 * * *", "Europe/Berlin", "2040-12-31 09:00+01", []string{"2041-01-01 08:00+01"}},
	} {
		times, err := parseTimetable(c.cron, c.zone)
		require.NoError(t, err, name)
		tick := at(t, c.after)
		for _, want := range c.want {
			tick = times.next(tick)
			assert.Equal(t, at(t, want).UTC(), tick, name)
		}
	}
}

// The rule is applied again by watching a clock minute by minute.
func TestTicksAreThoseOfAWatchedClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zones := []string{"Europe/Berlin", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca"}
	for range 200 {
		minute, hour, step := random.IntN(60), random.IntN(4), 1+random.IntN(3)
		cron := fmt.Sprintf("%d %d-23/%d * * *", minute, hour, step)
		times, err := parseTimetable(cron, zones[random.IntN(len(zones))])
		require.NoError(t, err)
		_, change := time.Date(2024+random.IntN(2), time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, times.zone).ZoneBounds()
		start, end := change.Add(-day).UTC(), change.Add(day).UTC()

		face := func(now time.Time) time.Time { return now.Add(times.offset(now)) }
		matches := func(shown time.Time) bool {
			return shown.Minute() == minute && shown.Hour() >= hour && (shown.Hour()-hour)%step == 0
		}
		tick, first, seen := start, times.next(start), face(start)
		for now := start.Add(time.Minute); now.Before(end); now = now.Add(time.Minute) {
			isDue := false
			for seen.Before(face(now)) {
				seen = seen.Add(time.Minute)
				isDue = isDue || matches(seen)
			}
			if hour == 0 && step == 1 {
				isDue = matches(face(now))
			}
			if isDue {
				tick = times.next(tick)
				require.Equal(t, now, tick, "%s in %s", cron, times.zone)
				require.Equal(t, now, times.latest(first, now.Add(time.Second)))
			}
		}
		require.False(t, times.next(tick).Before(end), "%s in %s", cron, times.zone)
	}
}

func FuzzTimetable(f *testing.F) {
	for _, seed := range []string{"0 8 * * 1", "@hourly", "*/5 22-2 L * 5#3", "0 0 30 2 *"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cron string) {
		times, err := parseTimetable(cron, "Europe/Berlin")
		if err != nil {
			require.NotEmpty(t, analyst.CodeOf(err))
			return
		}
		now := at(t, "2026-03-29 00:30Z")
		next := times.next(now)
		require.True(t, next.IsZero() || next.After(now) && next.Second() == 0)
	})
}

func TestAPeriodMovesWithTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		period    analyst.LatestPeriod
		was, want [4]string
	}{
		"days, and those before": {analyst.LatestPeriod{Last: 7, Unit: "day"},
			[4]string{"2025-01-08", "2025-01-14", "2025-01-01", "2025-01-07"},
			[4]string{"2026-03-25", "2026-03-31", "2026-03-18", "2026-03-24"}},
		"a week, and one four weeks earlier": {analyst.LatestPeriod{Last: 1, Unit: "week"},
			[4]string{"2025-02-03", "2025-02-09", "2025-01-06", "2025-01-12"},
			[4]string{"2026-03-23", "2026-03-29", "2026-02-23", "2026-03-01"}},
		"a month, and the shorter one before": {analyst.LatestPeriod{Last: 1, Unit: "month"},
			[4]string{"2025-08-01", "2025-08-31", "2025-07-01", "2025-07-31"},
			[4]string{"2026-03-01", "2026-03-31", "2026-02-01", "2026-02-28"}},
		"a quarter, and a year earlier": {analyst.LatestPeriod{Last: 1, Unit: "quarter"},
			[4]string{"2024-04-01", "2024-06-30", "2023-04-01", "2023-06-30"},
			[4]string{"2026-01-01", "2026-03-31", "2025-01-01", "2025-03-31"}},
		"years in place of days": {analyst.LatestPeriod{Last: 2, Unit: "year"},
			[4]string{"2025-01-08", "2025-01-14", "2025-01-01", "2025-01-07"},
			[4]string{"2024-01-01", "2025-12-31", "2022-01-01", "2023-12-31"}},
	} {
		earlier := &analyst.Period{Start: c.was[2], End: c.was[3]}
		query := &analyst.MetricQuery{Start: c.was[0], End: c.was[1], CompareTo: earlier}
		ask := analyst.Ask{Computation: analyst.Computation{MetricQuery: query}, Period: &c.period}

		// In Tokyo it is already April.
		got := AskAt(analyst.Schedule{Ask: ask, Timezone: "Asia/Tokyo"}, at(t, "2026-03-31 23:00Z")).MetricQuery
		assert.Equal(t, c.want, [4]string{got.Start, got.End, got.CompareTo.Start, got.CompareTo.End}, name)
		assert.Equal(t, c.was[0], query.Start, "the schedule itself is left as it was")
	}
}

func TestDaysAndWeeksAreComparedWithAsManyOnEveryDate(t *testing.T) {
	length := func(first, last string) time.Duration {
		days, _ := parseSpan(first, last)
		return days.end.Sub(days.start)
	}
	before := analyst.Period{Start: "2025-01-01", End: "2025-01-31"}
	yearEarlier := analyst.Period{Start: "2024-02-01", End: "2024-02-29"}
	for _, earlier := range []analyst.Period{before, yearEarlier} {
		query := &analyst.MetricQuery{Start: "2025-02-01", End: "2025-02-28", CompareTo: &earlier}
		for _, period := range []analyst.LatestPeriod{{Last: 4, Unit: "week"}, {Last: 30, Unit: "day"}} {
			ask := analyst.Ask{Computation: analyst.Computation{MetricQuery: query}, Period: &period}
			for days := range 800 {
				got := AskAt(analyst.Schedule{Ask: ask}, at(t, "2027-01-01 08:00Z").AddDate(0, 0, days)).MetricQuery
				require.Equal(t, length(got.Start, got.End), length(got.CompareTo.Start, got.CompareTo.End), got)
			}
		}
	}
}
