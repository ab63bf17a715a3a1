package semantic

import (
	"cmp"
	"slices"

	"analyst"
)

// resolveValues is for a query of dimensions alone. It starts from the table that needs the fewest joins.
func (l *Layer) resolveValues(asked analyst.MetricQuery, templates []string) (best query, err error) {
	if len(l.sources) == 0 {
		return best, invalid("there are no dimensions: no metric is compiled for this warehouse")
	}

	bestCost := 0
	for _, s := range l.sources {
		q := query{values: l.standIn(s)}
		failure := l.resolveAmong(&q, q.values.scope, asked, templates)
		if failure != nil {
			if err == nil || q.values.scope.knows(asked.GroupBy[0]) {
				err = failure
			}
			continue
		}
		if cost, ok := q.costOfValues(); ok && (best.values == nil || cost < bestCost) {
			best, bestCost = q, cost
		}
	}

	if best.values != nil {
		return best, nil
	}
	return best, cmp.Or(err, invalid("no table has one of these dimensions and joins the others"))
}

// standIn is a metric of a source whose time is that of the calendar.
func (l *Layer) standIn(s *source) *metric {
	time := &column{Dimension: Dimension{Name: metricTime, Grain: Day}, finest: Day}
	for _, spine := range l.calendars {
		time.finest = spine.Grain
	}
	time.Grain = time.finest

	m := &metric{
		Metric: &Metric{Name: s.name, Kind: Simple, FromDBT: true},
		source: s, calendars: l.calendars, time: &attribute{column: time, name: metricTime},
	}
	m.scope = scope{m}
	return m
}

func (s scope) knows(name string) bool {
	_, err := s.field(name, "")
	return err == nil
}

// costOfValues counts joins, and then columns. A table that has none of the fields itself is no place to start.
func (q *query) costOfValues() (cost int, ok bool) {
	const perJoin = 10_000
	var joined []*link
	hasOwn, hasOther := false, false
	for _, f := range slices.Concat(q.groups, fieldsOf(q.filters)) {
		if f.name == metricTime {
			continue
		}
		hasOther = true
		path := q.values.attribute(f.name).path
		hasOwn = hasOwn || len(path) == 0
		for _, l := range path {
			if !slices.Contains(joined, l) {
				joined = append(joined, l)
			}
		}
	}

	source := q.values.source
	return perJoin*len(joined) + len(source.columns)*len(source.prefixes), hasOwn || !hasOther
}

// distinctValues has those of every joined table too, whether a row refers to them or not.
func (c *compiler) distinctValues(standIn *metric, q request) *step {
	fields := slices.Concat(q.groups, fieldsOf(q.filters))
	times := standIn.scope.ownTimes(fields)

	r := c.rowsOf(standIn)
	r.keepsUnmatched = true
	if len(times) > 0 {
		grain := c.grainUnder(times[0])
		for _, f := range times {
			grain = fittingBoth(grain, c.grainUnder(f))
		}
		r = c.withCalendar(r, grain, q.period, len(times) == len(fields))
	} else if q.period.isSet() {
		c.refuse("start and end need a metric, or metric_time among the dimensions")
	}

	r.filter(q.filters)
	s := r.step(c.outputs(q.groups, r.sql))
	s.isDistinct = true
	if c.syntax.NoFullJoin && slices.ContainsFunc(r.joins, func(j *join) bool { return j.kind == "FULL JOIN" }) {
		c.refuse("this warehouse has no FULL JOIN, so dimensions of several tables need a metric beside them")
	}
	return s
}

// withCalendar pairs each row with every period.
func (c *compiler) withCalendar(r *rows, grain Grain, p period, isOnlyTime bool) *rows {
	hasBothEnds := !p.from.IsZero() && !p.until.IsZero()
	if len(c.calendars) == 0 && !hasBothEnds {
		c.refuse("metric_time needs a metric, or start and end")
	}
	periods := c.calendarRows(r.of, grain, p)
	if isOnlyTime {
		return periods
	}

	r.joined("calendar", "calendar", "", func(j *join) {
		j.kind, j.step = "CROSS JOIN", *periods.step(nil)
		r.now = &moment{r.expose(j, "calendar"+separator+"time", periods.time().sql), periods.time().startOf}
	})
	r.within(r.time, p)
	return r
}
