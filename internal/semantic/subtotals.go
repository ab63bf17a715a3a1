package semantic

import "slices"

// startsFromSubtotals holds if rows must be joined to a calendar, and each period's subtotal can stand for its rows.
// That is far less to join.
func (c *compiler) startsFromSubtotals(m *metric, q request, running *metric) bool {
	onTime, others := splitByTime(m.scope, q.filters)
	times := m.scope.ownTimes(q.groups)
	isCustom := func(f field) bool { return f.custom != "" }
	splitsPeriods := func(f field) bool { return !m.time.Grain.fitsIn(c.grainUnder(f)) }
	dependsOnPeriod := func(f field) bool {
		return slices.ContainsFunc(m.attribute(f.name).path, func(l *link) bool {
			start, _ := l.to.validity()
			return start != nil
		})
	}

	switch {
	case c.keepsTypes: // PostgreSQL's sum of sums is numeric.
		return false
	case running == nil && !q.offset.isSet() && !slices.ContainsFunc(times, isCustom):
		return false
	case running == nil && slices.ContainsFunc(slices.Concat(times, fieldsOf(onTime)), splitsPeriods):
		return false
	}
	return m.balanceTime == nil &&
		slices.Contains([]Aggregation{Sum, Count, Min, Max}, m.Measure.Aggregation) &&
		!slices.ContainsFunc(fieldsOf(others), m.scope.isOwnTime) &&
		!slices.ContainsFunc(slices.Concat(q.groups, fieldsOf(others)), dependsOnPeriod)
}

func (c *compiler) fromSubtotals(m *metric, q request, running *metric) value {
	onTime, others := splitByTime(m.scope, q.filters)
	own := field{name: metricTime, grain: m.time.Grain}
	rest := slices.DeleteFunc(slices.Clone(q.groups), m.scope.isOwnTime)
	each := c.aggregate(m, request{groups: append(rest, own), filters: others, period: q.reach(running)}, nil)

	r := c.rowsOf(m)
	r.from, r.computed = each.step.name, map[string]string{}
	r.now = &moment{each.step.name + "." + c.label(own), own.grain} // The output has that name too.
	for _, f := range rest {
		r.computed[f.label()] = c.label(f)
	}
	r.redate(q, running)
	r.filter(onTime)

	function := m.Measure.Aggregation
	if function == Count {
		function = Sum
	}
	s := r.step(c.outputs(q.groups, r.sql))
	s.isGrouped = true
	sql := string(function) + "(" + each.sql + ")"
	if running != nil {
		return c.valueOf(c.add(running.Name+"_running", s), running.Name, sql)
	}
	return c.valueOf(c.add(m.Name+"_by_calendar", s), m.Name, sql)
}
