package schedule

import (
	"time"

	"analyst"
)

const day = 24 * time.Hour

var monthsIn = map[string]int{"month": 1, "quarter": 3, "year": 12}

// AskAt returns what a schedule submits at a time, with its period turned into dates.
func AskAt(s analyst.Schedule, at time.Time) analyst.Ask {
	ask := s.Ask
	if ask.Period == nil || ask.MetricQuery == nil {
		return ask
	}
	now := latestPeriod(*ask.Period, dayAt(s, at))

	query := *ask.MetricQuery
	if query.CompareTo != nil {
		query.CompareTo = moveComparison(query, now, ask.Period.Unit)
	}
	query.Start, query.End = now.days()
	ask.MetricQuery, ask.Period = &query, nil
	return ask
}

// dayAt is the date in a schedule's zone.
func dayAt(s analyst.Schedule, at time.Time) time.Time {
	if zone, err := time.LoadLocation(s.Timezone); err == nil {
		at = at.In(zone)
	}
	return time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
}

// span is a run of days, from start up to but without end.
type span struct{ start, end time.Time }

func parseSpan(first, last string) (span, bool) {
	start, startErr := time.Parse(time.DateOnly, first)
	end, endErr := time.Parse(time.DateOnly, last)
	return span{start, end.Add(day)}, startErr == nil && endErr == nil
}

func (s span) days() (first, last string) {
	return s.start.Format(time.DateOnly), s.end.Add(-day).Format(time.DateOnly)
}

func latestPeriod(period analyst.LatestPeriod, today time.Time) span {
	switch period.Unit {
	case "day":
		return span{today.AddDate(0, 0, -period.Last), today}
	case "week":
		monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
		return span{monday.AddDate(0, 0, -7*period.Last), monday}
	}
	months := monthsIn[period.Unit]
	end := today.AddDate(0, -(int(today.Month())-1)%months, 1-today.Day())
	return span{end.AddDate(0, -months*period.Last, 0), end}
}

// moveComparison keeps "the period before" just before, and any other as far back as it was: a year earlier stays a
// year earlier. Either becomes as long as the period itself.
func moveComparison(query analyst.MetricQuery, now span, unit string) *analyst.Period {
	was, ok := parseSpan(query.Start, query.End)
	earlier, earlierOK := parseSpan(query.CompareTo.Start, query.CompareTo.End)
	if !ok || !earlierOK {
		return query.CompareTo // The run says what is wrong with it.
	}
	from, to := was.end, earlier.end
	if earlier.end.Equal(was.start) {
		from, to = now.end, now.start
	}

	back := to.Sub(from)
	moved := span{now.start.Add(back), now.end.Add(back)}
	if monthsIn[unit] > 0 && from.Day() == 1 && to.Day() == 1 {
		months := 12*(to.Year()-from.Year()) + int(to.Month()-from.Month())
		moved = span{now.start.AddDate(0, months, 0), now.end.AddDate(0, months, 0)}
	}
	first, last := moved.days()
	return &analyst.Period{Start: first, End: last}
}
