package semantic

import (
	"slices"
	"strings"
)

// canOffset refuses an offset that would match no period, or match some by chance.
func (c *compiler) canOffset(m *metric, q request) bool {
	times := m.scope.ownTimes(q.groups)
	finest, unit := finestOf(times).grain, q.offset.grain()
	hasPart := slices.ContainsFunc(times, func(f field) bool { return f.part != "" })

	switch {
	case len(times) == 0:
		c.refuse("%s is compared with an earlier time, so the query must be grouped by metric_time", m.Name)
	case !m.scope.grain().fitsIn(unit):
		c.refuse("%s is kept by the %s, so it cannot be moved by the %s", m.Name, m.scope.grain(), unit)
	case q.offset.StartOf != "" && hasPart:
		c.refuse("%s is taken at the start of the %s, so it cannot be grouped by a part of a date", m.Name, unit)
	case m.FromDBT && q.offset.StartOf == "" && finest == Week && Week.finerThan(unit):
		c.refuse("%s is taken %s earlier, where no week starts; group by day or month, or offset it by weeks",
			m.Name, q.offset.Ago)
	case m.FromDBT && finest != "" && finest.fitsIn(unit) && !c.movesWholePeriods(times, q.offset):
		c.refuse("%s has an offset, and one of the query's times may split a %s; group by one of them alone", m.Name, finest)
	default:
		return true
	}
	return false
}

// movesWholePeriods holds if an offset leads from each row of the result to one whole period of the same grain.
func (c *compiler) movesWholePeriods(times []field, by Offset) bool {
	finest := finestOf(times).grain
	return finest != "" && finest.fitsIn(by.grain()) &&
		!slices.ContainsFunc(times, func(f field) bool { return !finest.fitsIn(c.grainUnder(f)) })
}

// checkWholePeriods keeps a part of a period from being set beside a whole earlier one, which would look like a fall.
func (c *compiler) checkWholePeriods(m *metric, onTime []expression, grain Grain) {
	splits := func(filter expression) bool {
		isBetweenPeriods := !filter.edge.IsZero() && grain.start(filter.edge).Equal(filter.edge)
		return filter.isAsked && !grain.fitsIn(c.grainUnder(filter.fields[0])) && !isBetweenPeriods
	}
	switch {
	case !slices.ContainsFunc(onTime, splits):
	case m.FromDBT:
		c.note(NotePartialPeriod, "A filter keeps only a part of a %s, but as in MetricFlow, the earlier value of %s "+
			"is that of a whole one. To compare like with like, use compare_to.", grain, m.Name)
	default:
		c.refuse("a filter keeps only a part of a %s, and the earlier value of %s would be that of a whole one; "+
			"filter by whole %[1]ss, group by day, or use compare_to", grain, m.Name)
	}
}

// beforeOffset is the request for the periods that an offset leads to. Filters on time pick from the calendar instead.
func (c *compiler) beforeOffset(m *metric, q request, running *metric) request {
	_, others := splitByTime(m.scope, q.filters)
	finest := finestOf(m.scope.ownTimes(q.groups)).grain
	earlier := request{groups: q.groups, filters: others, period: q.period.whole(finest).reachingBack(q.offset)}

	if running != nil && running.FromDBT && !q.period.from.IsZero() {
		earlier.period = q.period
		c.note(NoteOffsetCut, "As in MetricFlow, %s has no value where its offset leads to before the start. "+
			"Filter by metric_time in place of start to have those too.", running.Name)
	}
	return earlier
}

// dateByOffset dates each row by the periods whose offset leads to its own.
func (r *rows) dateByOffset(q request) {
	grain := r.grainOfOffset(q)
	if !r.of.FromDBT && q.offset.isByMonths() && grain.finerThan(Month) {
		r.refuse("%s is taken %s earlier, and these periods do not keep to whole months; "+
			"group by day or month, or offset it by weeks", r.of.Name, q.offset.Ago)
	}
	r.dateByCalendar(grain, q.period, func(own, period moment) []string {
		return []string{own.sql + " = " + r.earlier(period, q.offset)}
	})
	if q.offset.StartOf == "" {
		return
	}

	// Every day of a month leads to its first, which a longer period must count only once.
	var isFirst []string
	for _, f := range r.of.scope.ownTimes(q.groups) {
		if f.custom != "" {
			r.refuse("%s is taken at the start of the %s, so it cannot be grouped by %s", r.of.Name, q.offset.StartOf, f.custom)
		}
		isFirst = append(isFirst, r.sql(f)+" = "+r.now.sql)
	}
	r.where = append(r.where, alone(strings.Join(isFirst, " OR ")))
}

// grainOfOffset moves whole months where it can. Day by day, as MetricFlow does it, the last of February counts for
// three days of March, and the last two of January for none.
func (r *rows) grainOfOffset(q request) Grain {
	times := r.of.scope.ownTimes(slices.Concat(q.groups, fieldsOf(q.filters)))
	splitsMonths := slices.ContainsFunc(times, func(f field) bool { return r.grainUnder(f).finerThan(Month) })
	if r.of.FromDBT || splitsMonths || q.offset.grain().finerThan(Month) || q.period.whole(Month) != q.period {
		return r.of.time.Grain
	}
	return Month
}
