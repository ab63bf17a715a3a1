package semantic

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// generatedDay is the column of warehouse.Syntax.Days.
const generatedDay = "calendar_day"

// calendar is a Calendar that the login can read.
type calendar struct {
	Calendar
	table  *analyst.Table
	column *analyst.TableColumn
}

// addCalendars keeps them in order, the coarsest first, since that is the smallest that can serve.
func (b *binder) addCalendars(defined []Calendar) {
	for _, c := range defined {
		table, err := b.table(c.Table)
		isKnown := slices.ContainsFunc(b.layer.calendars, func(known calendar) bool { return known.Grain == c.Grain })
		if err != nil || isKnown || table.ColumnLike(c.Column) == nil {
			continue
		}

		readable := map[string]string{}
		for name, columnName := range c.Custom {
			if table.ColumnLike(columnName) != nil {
				readable[name] = columnName
			}
		}
		c.Custom = readable
		b.layer.calendars = append(b.layer.calendars, calendar{c, table, table.ColumnLike(c.Column)})
	}
	slices.SortFunc(b.layer.calendars, func(a, b calendar) int {
		return slices.Index(grains, b.Grain) - slices.Index(grains, a.Grain)
	})
}

func calendarWith(calendars []calendar, custom string) *calendar {
	for i := range calendars {
		if calendars[i].Custom[custom] != "" {
			return &calendars[i]
		}
	}
	return nil
}

func (m *metric) calendarWith(custom string) *calendar { return calendarWith(m.calendars, custom) }

func (c *calendar) kindOf(custom string) analyst.Kind {
	return c.table.ColumnLike(c.Custom[custom]).Kind
}

func (c *compiler) timeOfCalendar(spine *calendar) moment {
	return c.momentOf(spine.column.SQLName, spine.column.Kind)
}

// customPeriod looks a time up in the calendar that has a grain.
func (r *rows) customPeriod(at moment, custom string) string {
	spine := calendarWith(r.calendars, custom)
	j := r.joined(spine.Table+" "+at.sql, custom+"_calendar", spine.table.SQLName, func(j *join) {
		key := r.expose(j, custom+separator+string(spine.Grain), r.truncate(r.timeOfCalendar(spine), spine.Grain))
		j.kind, j.on = "LEFT JOIN", []string{key + " = " + r.truncate(at, spine.Grain)}
	})
	return r.expose(j, "calendar"+separator+custom, spine.table.ColumnLike(spine.Custom[custom]).SQLName)
}

// calendarRows has a row for each period of a grain, or of a finer one. They are those of dbt's time spine. Without
// one they are the days of the period, whose open ends are those of the metric's data.
func (c *compiler) calendarRows(m *metric, grain Grain, p period) *rows {
	leaf := m.scope[0]
	r := c.rowsOf(leaf)
	i := slices.IndexFunc(c.calendars, func(spine calendar) bool { return spine.Grain.fitsIn(grain) })

	switch {
	case i >= 0 && m.FromDBT:
		r.from, r.now = c.calendars[i].table.SQLName, new(c.timeOfCalendar(&c.calendars[i]))
		r.within(r.time, p)
	case grain.finerThan(Day) || c.syntax.Days == nil || !m.scope.sharesTime():
		r.now = &moment{}
		c.refuse("%s needs a time spine with a row for each %s, and this login can read none", m.Name, grain)
	default:
		first, last := c.syntax.Date(p.from), c.syntax.Date(p.lastDay())
		if p.from.IsZero() {
			first = c.endOfData(leaf, "min")
		}
		if p.until.IsZero() {
			last = c.endOfData(leaf, "max")
		}
		r.from, r.now = block(c.syntax.Days(first, last))+" AS calendar_days", &moment{generatedDay, Day}
	}
	return r
}

func (s scope) sharesTime() bool {
	return !slices.ContainsFunc(s, func(m *metric) bool { return !m.time.isSame(s[0].time) })
}

func (c *compiler) endOfData(m *metric, function string) string {
	r := c.rowsOf(m)
	end := r.time()
	end.sql = function + "(" + end.sql + ")"

	s := r.step(nil)
	s.values = []output{{c.truncate(end, Day), function + "_day"}}
	return block(s.sql())
}

// dateByCalendar repeats each row for every period that it counts in, which then dates it.
func (r *rows) dateByCalendar(grain Grain, p period, countsIn func(own, period moment) []string) {
	own := moment{r.truncate(r.time(), grain), grain}
	periods := r.calendarRows(r.of, grain, p)

	r.joined("calendar", "calendar", "", func(j *join) {
		start := periods.truncate(periods.time(), grain)
		j.kind, j.step = "JOIN", *periods.step(nil)
		j.isDistinct = true // A calendar may be finer than the grain, and seldom has a key to show that it is not.
		r.now = &moment{r.expose(j, "calendar"+separator+string(grain), start), grain}
		j.on = countsIn(own, *r.now)
	})
}

// earlier is the time that an offset leads to.
func (c *compiler) earlier(at moment, by Offset) string {
	if by.StartOf != "" {
		return c.truncate(at, by.StartOf)
	}
	back := func(from string) string { return c.syntax.Subtract(from, by.Ago.Count, string(by.Ago.Grain)) }
	if !by.keepsMonthEnds {
		return back(at.sql)
	}

	next := c.syntax.Subtract(at.sql, -1, string(Day))
	return fmt.Sprintf("CASE WHEN %s = 1 THEN %s ELSE %s END",
		c.syntax.Extract(next, string(Day)), c.syntax.Subtract(back(next), 1, string(Day)), back(at.sql))
}

// alongCalendar gives each period the value that its offset leads to. With keepsGaps, one that has none stays too.
func (c *compiler) alongCalendar(m *metric, v value, q request, keepsGaps bool) value {
	times := m.scope.ownTimes(q.groups)
	onTime, _ := splitByTime(m.scope, q.filters)

	needed := c.grainUnder(times[0])
	for _, f := range slices.Concat(times, fieldsOf(onTime)) {
		needed = fittingBoth(needed, c.grainUnder(f))
	}
	periods := c.calendarRows(m, needed, q.period)
	periods.filter(onTime)

	listed := &join{}
	columns := map[string]string{}
	for _, f := range times {
		columns[f.label()] = periods.expose(listed, "calendar"+strings.TrimPrefix(f.label(), f.name), periods.sql(f))
	}
	list := periods.step(listed.values)
	list.isDistinct = true

	// The step's own output has these names too, and some engines let an alias stand in a join.
	valued := func(f field) string { return v.step.name + "." + c.label(f) }
	var on []string
	if q.offset.isSet() {
		finest := finestOf(times)
		c.checkWholePeriods(m, onTime, finest.grain)
		on = append(on, valued(finest)+" = "+c.earlier(moment{columns[finest.label()], finest.grain}, q.offset))
	} else {
		for _, f := range times {
			on = append(on, valued(f)+" = "+columns[f.label()])
		}
	}

	write := func(f field) string {
		if column, isTime := columns[f.label()]; isTime {
			return column
		}
		return c.label(f)
	}
	kind, purpose := "JOIN ", "_earlier"
	if keepsGaps {
		kind, purpose = "LEFT JOIN ", "_filled"
	}
	s := &step{
		groups: c.outputs(q.groups, write),
		from:   block(list.sql()) + " AS calendar\n" + kind + v.step.name + " ON " + strings.Join(on, " AND "),
	}

	// A period that has no rows has no other dimension either, and a filter on one of those drops it.
	for _, condition := range q.filters {
		isOfGroups := condition.isOnlyOf(func(f field) bool { return f.isAmong(q.groups) })
		if keepsGaps && isOfGroups && !condition.isOnlyOf(m.scope.isOwnTime) && !condition.isMetricsOwn {
			s.where = append(s.where, alone(condition.sql(write)))
		}
	}
	return c.valueOf(c.add(m.Name+purpose, s), m.Name, v.sql)
}

// grainUnder is the coarsest grain whose periods each have one value of a field.
func (c *compiler) grainUnder(f field) Grain {
	switch {
	case f.custom != "":
		return calendarWith(c.calendars, f.custom).Grain
	case f.part != "" && Grain(f.part).isStandard():
		return Grain(f.part)
	case f.part != "":
		return Day
	}
	return f.grain
}

// fittingBoth is the coarsest grain that fits in two.
func fittingBoth(a, b Grain) Grain {
	switch {
	case a.fitsIn(b):
		return a
	case b.fitsIn(a):
		return b
	}
	return Day
}

// finestOf is the zero field if none has a standard grain.
func finestOf(times []field) (finest field) {
	for _, f := range times {
		if f.grain != "" && (finest.grain == "" || f.grain.finerThan(finest.grain)) {
			finest = f
		}
	}
	return finest
}

// splitByTime parts the conditions that name only the metrics' own time from the others.
func splitByTime(among scope, conditions []expression) (onTime, others []expression) {
	for _, condition := range conditions {
		if len(condition.fields) > 0 && condition.isOnlyOf(among.isOwnTime) {
			onTime = append(onTime, condition)
		} else {
			others = append(others, condition)
		}
	}
	return onTime, others
}

func fieldsOf(conditions []expression) (fields []field) {
	for _, condition := range conditions {
		fields = append(fields, condition.fields...)
	}
	return fields
}
