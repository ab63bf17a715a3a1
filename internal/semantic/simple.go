package semantic

import (
	"slices"
	"strings"
)

// simple aggregates a measure. If running is set, that cumulative metric says which rows count in each period.
func (c *compiler) simple(m *metric, q request, running *metric) value {
	q = q.withFilters(m.filters)
	times := m.scope.ownTimes(q.groups)
	keepsGaps := m.FillGaps && len(times) > 0

	if !q.offset.isSet() {
		v := c.aggregate(m, q, running)
		if keepsGaps {
			return c.alongCalendar(m, v, q, true)
		}
		return v
	}

	if !c.canOffset(m, q) {
		return c.refuse("")
	}
	if c.movesWholePeriods(times, q.offset) {
		return c.alongCalendar(m, c.aggregate(m, c.beforeOffset(m, q, running), running), q, keepsGaps)
	}
	if running != nil {
		return c.refuse("%s has an offset, which cannot be taken by these grains", running.Name)
	}
	if m.FromDBT && m.balanceTime != nil && q.offset.isByMonths() {
		return c.refuse("%s is a balance of %s ago, of which MetricFlow adds up several; group by %s, or by day",
			m.Name, q.offset.Ago, q.offset.grain())
	}

	v := c.aggregate(m, q, nil)
	if keepsGaps {
		q.offset = Offset{}
		return c.alongCalendar(m, v, q, true)
	}
	return v
}

// aggregate moves each row by the request's offset, if it has one.
func (c *compiler) aggregate(m *metric, q request, running *metric) value {
	if c.startsFromSubtotals(m, q, running) {
		return c.fromSubtotals(m, q, running)
	}

	r := c.chosenRows(m, q, running)
	if m.balanceTime != nil {
		r.keepBalance(c.chosenRows(m, m.beforeBalance(q), running), q.groups)
	}
	groups := c.outputs(q.groups, r.sql)
	sql := c.aggregation(m, m.operand.sql(r.sql), len(groups) > 0)

	s := r.step(groups)
	s.isGrouped = true
	return c.valueOf(c.add(NameFor(m.source.name)+"_totals", s), m.Name, sql)
}

func (c *compiler) chosenRows(m *metric, q request, running *metric) *rows {
	r := c.rowsOf(m)
	r.within(r.time, q.reach(running))
	r.redate(q, running)
	r.filter(q.filters)
	return r
}

// reach is the time of all the rows that count in the request's period.
func (q request) reach(running *metric) period {
	switch {
	case running != nil:
		return running.reach(q.period)
	case q.offset.isSet():
		return q.period.reachingBack(q.offset)
	}
	return q.period
}

// redate dates each row by the periods that it counts in, where those are not its own.
func (r *rows) redate(q request, running *metric) {
	switch {
	case running != nil:
		r.dateByCalendar(r.of.time.Grain, q.period, r.windowOf(running))
	case q.offset.isSet():
		r.dateByOffset(q)
	}
}

func (c *compiler) aggregation(m *metric, operand string, isGrouped bool) string {
	measure := m.Measure
	switch measure.Aggregation {
	case Count:
		return countOf(operand, m.FromDBT && !isGrouped)
	case CountDistinct:
		return "count(DISTINCT " + operand + ")"
	case Average:
		return c.syntax.Average(operand)
	case Percentile:
		if c.syntax.Percentile == nil {
			return c.refuse("%s is a percentile, which this warehouse cannot compute exactly", m.Name).sql
		}
		return c.syntax.Percentile(operand, measure.Fraction, measure.Discrete)
	}
	return string(measure.Aggregation) + "(" + operand + ")"
}

// countOf can give NULL for no rows at all, as MetricFlow does.
func countOf(operand string, isNullOfNothing bool) string {
	switch {
	case operand == "1" && isNullOfNothing:
		return "sum(1)"
	case operand == "1":
		return "count(*)"
	case isNullOfNothing:
		return "sum(CASE WHEN " + bracketed(operand) + " IS NULL THEN 0 ELSE 1 END)"
	}
	return "count(" + operand + ")"
}

// beforeBalance is the request for the rows among which the last are found. Unlike in MetricFlow, a query's filter
// comes after that, so that it gives what the same value's group has.
func (m *metric) beforeBalance(q request) request {
	if !m.FromDBT {
		q.filters = slices.DeleteFunc(slices.Clone(q.filters), func(condition expression) bool {
			return !condition.isMetricsOwn && !condition.isOnlyOf(m.scope.isOwnTime)
		})
	}
	return q
}

// keepBalance keeps the rows of the last time in each period, or of the first. It finds that among the same rows.
func (r *rows) keepBalance(same *rows, groups []field) {
	m := r.of
	timeOf := func(r *rows) string {
		at := r.moment(m.balanceTime)
		if !m.FromDBT {
			return at.sql // Several snapshots of one day must not be added up.
		}
		if m.balanceTime.isSame(m.time) {
			at = r.time()
		}
		return r.truncate(at, m.balanceTime.Grain)
	}
	function, name := "max", "last"
	if m.Measure.Balance.First {
		function, name = "min", "first"
	}

	periods := slices.DeleteFunc(slices.Clone(groups), func(f field) bool {
		return !f.isPeriod() || !m.attribute(f.name).isSame(m.balanceTime)
	})
	splitsFirst := func(f field) bool { return periods[0].grain == "" || !periods[0].grain.fitsIn(r.grainUnder(f)) }
	if m.FromDBT && len(periods) > 1 && slices.ContainsFunc(periods[1:], splitsFirst) {
		r.refuse("%s is a balance, which MetricFlow takes by the first time that is grouped by; "+
			"group by one time, or put first one whose periods surely fit in the others'", m.Name)
	}

	r.joined("balance", name+"_rows", "", func(j *join) {
		var keys []output
		for _, per := range m.balancePer {
			key := r.unused(name + separator + per.Name)
			keys = append(keys, output{same.attribute(per), key})
			j.on = append(j.on, key+" = "+r.attribute(per))
		}
		for _, f := range periods {
			keys = append(keys, output{same.sql(f), r.unused(name + strings.TrimPrefix(f.label(), f.name))})
		}

		chosen := output{function + "(" + timeOf(same) + ")", r.unused(name + separator + "time")}
		j.on = slices.Insert(j.on, 0, chosen.name+" = "+timeOf(r))
		j.kind, j.step = "JOIN", *same.step(keys)
		j.values, j.isGrouped = []output{chosen}, true
	})
}
