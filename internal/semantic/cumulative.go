package semantic

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

func (m *metric) checkCumulative() error {
	if len(m.inputs) != 1 || m.inputs[0].metric.Kind != Simple {
		return errors.New("a running total needs one simple metric")
	}
	measured := m.inputs[0].metric
	switch {
	case measured.time == nil:
		return errors.New("a running total needs a time")
	case measured.balanceTime != nil:
		return errors.New("a running total of a balance is not supported")
	case len(m.inputs[0].filters) > 0:
		return errors.New("MetricFlow ignores a filter on the input of a cumulative metric; put it on the metric itself")
	case m.Window.isSet() && m.ToDate != "":
		return errors.New("a running total has a window or restarts, not both")
	case !slices.Contains([]string{"first", "last", "average"}, m.Pick):
		return fmt.Errorf("the period aggregation %q is not known", m.Pick)
	}

	if unit := m.lookBack().grain(); unit != "" && !unit.isStandard() {
		return fmt.Errorf("a running total by %s, which is not a standard grain, is not supported", unit)
	}
	return nil
}

// lookBack is not set for a total over all time.
func (m *metric) lookBack() Offset { return Offset{Ago: m.Window, StartOf: m.ToDate} }

// reach is the time of all the rows that count in some period.
func (m *metric) reach(p period) period {
	if !m.lookBack().isSet() {
		p.from = time.Time{}
		return p
	}
	return p.reachingBack(m.lookBack())
}

// keepsWholeMonths holds if a row counts until some months after its day. MetricFlow counts back from the period, so its
// three months to 30 June begin on 31 March.
func (m *metric) keepsWholeMonths() bool {
	return !m.FromDBT && m.lookBack().isByMonths()
}

func (c *compiler) windowOf(m *metric) func(own, period moment) []string {
	return func(own, period moment) []string {
		conditions := []string{own.sql + " <= " + period.sql}
		switch {
		case m.ToDate != "":
			conditions = append(conditions, own.sql+" >= "+c.earlier(period, m.lookBack()))
		case m.keepsWholeMonths():
			conditions = append(conditions, period.sql+" < "+c.syntax.Subtract(own.sql, -m.Window.Count, string(m.Window.Grain)))
		case m.Window.isSet():
			conditions = append(conditions, own.sql+" > "+c.earlier(period, m.lookBack()))
		}
		return conditions
	}
}

// cumulative is computed for each period of its own grain. A longer period then takes its first, last or average.
func (c *compiler) cumulative(m *metric, q request) value {
	measured := m.inputs[0].metric
	q = q.withFilters(m.filters)
	q.offset.keepsMonthEnds = !m.FromDBT && q.offset.isByMonths()
	times := m.scope.ownTimes(q.groups)
	if len(times) == 0 {
		return c.atTheEnd(m, q)
	}

	isDated := func(f field) bool { return f.part == "" || f.part == string(Year) }
	if !slices.ContainsFunc(times, isDated) {
		return c.refuse("%s is a running total, so it cannot be grouped by a part of a date alone", m.Name)
	}
	isOtherTime := func(f field) bool { return f.name != metricTime }
	if m.FromDBT && !q.period.from.IsZero() && slices.ContainsFunc(times, isOtherTime) {
		return c.refuse("%s is a running total, which MetricFlow cuts at the start unless it is grouped by metric_time", m.Name)
	}

	grain := measured.time.Grain
	if finest := finestOf(times).grain; finest != "" && finest.finerThan(grain) {
		return c.refuse("%s is a running total by the %s, so it cannot be had by %s", m.Name, grain, finest)
	}
	own, inner := field{name: metricTime, grain: grain}, q
	isLonger := finestOf(times).grain != grain
	if isLonger {
		inner.groups = append(slices.Clip(q.groups), own)
	}

	v := c.simple(measured, inner, m).filledWith(measured.Fill).filledWith(m.Fill)
	switch {
	case !isLonger:
		return v
	case m.FromDBT:
		return c.pick(m, v, q.groups, own)
	}
	return c.onLastDays(m, v, q, own)
}

// onLastDays keeps the value of each period's last day, and so none if that day has none.
func (c *compiler) onLastDays(m *metric, v value, q request, own field) value {
	onTime, _ := splitByTime(m.scope, q.filters)
	days := c.calendarRows(m, own.grain, q.period)
	days.filter(onTime)
	periods := days.step(c.outputs(m.scope.ownTimes(q.groups), days.sql))
	periods.isGrouped = true
	lastDay := c.valueOf(c.add("period_ends", periods), "last_day", "max("+days.sql(own)+")")

	s := &step{groups: c.outputs(q.groups, c.label), from: v.step.name}
	s.where = []string{c.label(own) + " IN (SELECT " + lastDay.sql + " FROM " + lastDay.step.name + ")"}
	return c.valueOf(c.add(m.Name+"_by_period", s), m.Name, v.sql)
}

// atTheEnd is a running total that is not grouped by time: its value on the query's last day.
func (c *compiler) atTheEnd(m *metric, q request) value {
	measured := m.inputs[0].metric
	isFilteredByTime := slices.ContainsFunc(fieldsOf(q.filters), m.scope.isOwnTime)
	if q.offset.isSet() || isFilteredByTime || m.needsTime() && q.period.until.IsZero() {
		return c.refuse("%s is a running total, so the query needs an end and no filter on time, "+
			"or must be grouped by metric_time", m.Name)
	}

	if m.FromDBT && !m.lookBack().isSet() && !q.period.from.IsZero() {
		return c.refuse("%s is a total over all time, which MetricFlow cuts at the start; "+
			"leave the start out, or group by metric_time", m.Name)
	}

	q.period = q.period.whole(measured.time.Grain)
	q.period.from = m.firstCounted(q.period, measured.time.Grain)
	return c.simple(measured, q, nil).filledWith(measured.Fill).filledWith(m.Fill)
}

// firstCounted is the start of the earliest period that counts in the last one. It is zero for all time.
func (m *metric) firstCounted(p period, grain Grain) time.Time {
	if !m.lookBack().isSet() {
		return time.Time{}
	}
	last := p.lastOf(grain).from
	if m.ToDate != "" {
		return coarser(m.ToDate, grain).start(last)
	}

	unit := m.Window.Grain
	if m.keepsWholeMonths() && Month.start(p.until).Equal(p.until) {
		return unit.add(p.until, -m.Window.Count)
	}
	earlier := unit.add(last, -m.Window.Count)
	if !unit.finerThan(Month) && earlier.Day() != last.Day() {
		earlier = earlier.AddDate(0, 0, -earlier.Day()) // A month too short ends at its last day, as in SQL.
	}
	return grain.add(grain.start(earlier), 1)
}

// pick chooses, as MetricFlow does, among the days that have a value.
func (c *compiler) pick(m *metric, v value, groups []field, own field) value {
	s := &step{groups: c.outputs(groups, c.label), from: v.step.name}
	var sql string
	if m.Pick == "average" {
		s.isGrouped, sql = true, c.syntax.Average(v.sql)
	} else {
		var labels []string
		for _, f := range groups {
			labels = append(labels, c.label(f))
		}
		order := c.label(own)
		if m.Pick == "last" {
			order += " DESC"
		}
		s.isDistinct = true
		sql = fmt.Sprintf("first_value(%s) OVER (PARTITION BY %s ORDER BY %s)", v.sql, strings.Join(labels, ", "), order)
	}

	return c.valueOf(c.add(m.Name+"_by_period", s), m.Name, sql)
}
