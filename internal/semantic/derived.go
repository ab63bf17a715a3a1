package semantic

import (
	"slices"
	"strings"
)

func (c *compiler) derived(m *metric, q request) value {
	if q.offset.isSet() && (m.FromDBT || m.hasOffset()) {
		return c.derivedEarlier(m, q)
	}

	if m.hasFormulaInSQL() && strings.Contains(m.Formula, "/") && !c.keepsTypes {
		c.keepsTypes = true
		defer func() { c.keepsTypes = false }()
	}
	inputs := c.sideBySide(q.groups, c.inputs(m, q))
	named := map[string]string{}
	for i, in := range m.inputs {
		named[in.Alias] = inputs[i].sql
	}

	v := value{step: inputs[0].step}
	if !m.hasFormulaInSQL() {
		v.sql = m.formula.sql(c.syntax, named)
		return v
	}
	v.sql = strings.TrimSpace(replaceNames(m.Formula, func(name string) string {
		if sql, isInput := named[strings.ToLower(unquoted(name))]; isInput {
			return bracketed(sql)
		}
		return name
	}))
	return v
}

func (m *metric) hasOffset() bool {
	return slices.ContainsFunc(m.inputs, func(in input) bool { return in.Offset.isSet() })
}

// inputs are computed by the same groups. Each takes the request's offset, unless it has its own.
func (c *compiler) inputs(m *metric, q request) []value {
	values := make([]value, len(m.inputs))
	for i, in := range m.inputs {
		values[i] = c.metric(in.metric, m.requestOf(in, q))
		values[i].name = in.Alias
	}
	return values
}

func (m *metric) requestOf(in input, q request) request {
	q = q.withFilters(m.filters).withFilters(in.filters)
	if in.Offset.isSet() {
		q.offset = in.Offset
	}
	return q
}

// derivedEarlier computes a formula for each period, and then moves the periods.
func (c *compiler) derivedEarlier(m *metric, q request) value {
	if !c.canOffset(m, q) {
		return c.refuse("")
	}
	_, others := splitByTime(m.scope, q.filters)
	switch {
	case !c.movesWholePeriods(m.scope.ownTimes(q.groups), q.offset):
		return c.refuse("%s is a formula that is moved by the %s, so the query's grain must fit in that",
			m.Name, q.offset.grain())
	case slices.ContainsFunc(fieldsOf(others), m.scope.isOwnTime):
		return c.refuse("%s has an offset, so one filter cannot name both its time and something else", m.Name)
	}
	earlier := request{groups: q.groups, filters: others}
	if !m.FromDBT {
		earlier.period.until = q.period.until // Or its periods would stop with the data.
	}
	return c.alongCalendar(m, c.metric(m, earlier), q, false)
}

// sideBySide puts values into one step, which has every group that any of them has.
//
// Stacking and regrouping does what a full join would, but also matches NULL with NULL, and works in every warehouse.
func (c *compiler) sideBySide(groups []field, values []value) []value {
	var steps []*step
	for _, v := range values {
		if !slices.Contains(steps, v.step) {
			steps = append(steps, v.step)
		}
	}
	if len(steps) == 1 {
		return values
	}

	stacked := &step{groups: c.outputs(groups, c.label)}
	for _, v := range values {
		name := c.syntax.Name(unusedName(v.name, func(name string) bool { return stacked.has(c.syntax.Name(name)) }))
		stacked.values = append(stacked.values, output{name: name})
	}

	branches := make([]string, len(steps))
	for place, from := range steps {
		branch := step{groups: stacked.groups, from: from.name}
		for i, v := range values {
			sql := "NULL"
			if v.step == from {
				sql = v.sql
			} else if place == 0 && v.step != steps[1] {
				// PostgreSQL takes two bare NULLs for text, before it sees a third branch.
				sql = "(SELECT " + v.sql + " FROM " + v.step.name + " WHERE 1 = 0)"
			}
			branch.values = append(branch.values, output{sql, stacked.values[i].name})
		}
		branches[place] = branch.sql()
	}

	from := block(strings.Join(branches, "\nUNION ALL\n")) + " AS stacked"
	together := c.add("side_by_side", &step{groups: stacked.groups, from: from, isGrouped: true})
	joined := make([]value, len(values))
	for i, v := range values {
		joined[i] = c.valueOf(together, v.name, "max("+stacked.values[i].name+")").filledWith(v.fill)
	}
	return joined
}
