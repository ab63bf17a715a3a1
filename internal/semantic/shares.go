package semantic

import "slices"

// isAmount holds if more rows make more of a metric, as they do not of a rate or an average.
func (m *metric) isAmount() bool {
	switch m.Kind {
	case Simple:
		return slices.Contains([]Aggregation{Sum, Count, CountDistinct}, m.Measure.Aggregation)
	case Conversion:
		return m.CountsConversions
	case Cumulative:
		return m.inputs[0].metric.isAmount()
	}
	return m.isOfAmounts() && m.formula.isLinear()
}

// isOfAmounts holds for a formula that can be read, all of whose inputs are amounts.
func (m *metric) isOfAmounts() bool {
	return m.formula != nil && !slices.ContainsFunc(m.inputs, func(in input) bool { return !in.metric.isAmount() })
}

// shares are one amount that stands for a metric, or two whose quotient does.
func (c *compiler) shares(m *metric, q request, chiefPart int) []value {
	switch {
	case m.Kind == Simple && !m.isAmount():
		return c.weighted(m, q)
	case m.Kind == Conversion && !m.CountsConversions:
		return c.conversionSides(m, q)
	case m.Kind != Derived && m.Kind != Ratio, q.offset.isSet():
		return []value{c.metric(m, q)}
	case m.isAmount():
		return c.overAmounts(m, q, *m.formula)
	}

	if m.isOfAmounts() {
		if numerator, denominator, ok := m.formula.asQuotient(); ok {
			return c.overAmounts(m, q, numerator, denominator)
		}
	}
	chief := m.inputs[chiefPart]
	return c.shares(chief.metric, m.requestOf(chief, q), 0)
}

// weighted takes an average apart. A median or an extreme is treated as one, weighed by its rows.
func (c *compiler) weighted(m *metric, q request) []value {
	with := func(aggregation Aggregation) value {
		defined := *m.Metric
		defined.Measure.Aggregation = aggregation
		changed := *m
		changed.Metric = &defined
		return c.simple(&changed, q, nil)
	}

	rows := with(Count)
	if m.Measure.Aggregation == Average {
		return []value{with(Sum), rows}
	}
	both := c.sideBySide(q.groups, []value{with(m.Measure.Aggregation), rows})
	both[0].sql += " * " + both[1].sql
	return both
}

// overAmounts computes terms of a formula, with 0 for an input that a segment lacks.
func (c *compiler) overAmounts(m *metric, q request, terms ...term) (values []value) {
	inputs := c.sideBySide(q.groups, c.inputs(m, q))
	named := map[string]string{}
	for i, in := range m.inputs {
		named[in.Alias] = inputs[i].filledWith("0").sql
	}
	for _, t := range terms {
		values = append(values, value{step: inputs[0].step, sql: t.sql(c.syntax, named)})
	}
	return values
}
