package semantic

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func (m *metric) checkConversion() error {
	if len(m.inputs) != 2 {
		return errors.New("a conversion needs a base and an outcome")
	}
	for side, in := range m.inputs {
		event := in.metric
		if event.Kind != Simple || event.time == nil || event.balanceTime != nil {
			return fmt.Errorf("%s is not a simple metric of dated events", event.Name)
		}
		for _, name := range m.matchedBy(side) {
			if _, err := event.source.own(name); err != nil {
				return err
			}
		}
	}

	if outcome := m.inputs[1]; len(outcome.filters)+len(outcome.metric.filters) > 0 {
		return errors.New("MetricFlow cannot filter the outcome of a conversion; put the condition into its expr")
	}
	if base, outcome := m.inputs[0].metric.time.Grain, m.inputs[1].metric.time.Grain; base != outcome {
		return fmt.Errorf("one event is dated by the %s and the other by the %s, so neither is known to come first", base, outcome)
	}
	if m.Window.isSet() && !m.Window.Grain.isStandard() {
		return fmt.Errorf("a window by %s, which is not a standard grain, is not supported", m.Window.Grain)
	}
	return nil
}

// matchedBy names what must be equal in the two events, as one side calls it.
func (m *metric) matchedBy(side int) []string {
	names := []string{m.Entity}
	for _, pair := range m.SameOn {
		names = append(names, pair[side])
	}
	return names
}

func (c *compiler) conversion(m *metric, q request) value {
	sides := c.conversionSides(m, q)
	outcomes, base := sides[0], sides[1]

	v := value{step: outcomes.step, sql: outcomes.sql}
	if !m.CountsConversions {
		v.sql = c.syntax.ToFraction(outcomes.sql) + " / nullif(" + base.sql + ", 0)"
	}
	return v
}

// conversionSides are the outcomes that followed a base event, and all base events.
func (c *compiler) conversionSides(m *metric, q request) []value {
	if q.offset.isSet() {
		refused := c.refuse("%s is a conversion, whose offset MetricFlow would ignore", m.Name)
		return []value{refused, refused}
	}

	base, outcome := m.inputs[0].metric, m.inputs[1].metric
	q = q.withFilters(m.filters).withFilters(m.inputs[0].filters)
	all := c.simple(base, q, nil)
	all.name, all.fill = base.Name, base.Fill

	converted := c.outcomes(m, q.withFilters(base.filters))
	if outcome.FillGaps && len(m.scope.ownTimes(q.groups)) > 0 {
		onTime, _ := splitByTime(m.scope, q.filters)
		converted = c.alongCalendar(m, converted, request{groups: q.groups, filters: onTime, period: q.period}, true)
	}
	converted.name, converted.fill = outcome.Name, outcome.Fill
	return c.sideBySide(q.groups, []value{converted, all})
}

// outcomes gives each outcome to the latest base event before it. Among several of one day, which MetricFlow leaves
// to chance, that is the one with the latest time, and then the group that sorts last.
func (c *compiler) outcomes(m *metric, q request) value {
	base, outcome := m.inputs[0].metric, m.inputs[1].metric
	grain := base.time.Grain

	baseRows := c.chosenRows(base, q, nil)
	groups := c.outputs(q.groups, baseRows.sql)
	baseKeys := baseRows.eventKeys("base", grain, m.matchedBy(0))
	exactly := output{baseRows.time().sql, "base_moment"}
	bases := baseRows.step(slices.Concat(groups, baseKeys, []output{exactly}))
	bases.isDistinct = true
	bases = c.add(base.Name+"_events", bases)

	outcomeRows := c.rowsOf(outcome)
	outcomeKeys := outcomeRows.eventKeys("outcome", grain, m.matchedBy(1))
	operand := output{outcome.operand.sql(outcomeRows.sql), "outcome_value"}
	events := c.add(outcome.Name+"_events", outcomeRows.step(append(slices.Clip(outcomeKeys), operand)))

	on := []string{"base_time <= outcome_time"}
	if m.Window.isSet() {
		on = append(on, "base_time > "+c.earlier(moment{"outcome_time", grain}, Offset{Ago: m.Window}))
	}
	same, order := []string{"outcome_time"}, []string{exactly.name + " DESC"}
	for i, key := range outcomeKeys[1:] {
		on = append(on, baseKeys[i+1].name+" = "+key.name)
		same = append(same, key.name)
	}
	for _, group := range groups {
		order = append(order, group.name+" DESC")
	}

	nearness := fmt.Sprintf("rank() OVER (PARTITION BY %s ORDER BY %s)", strings.Join(same, ", "), strings.Join(order, ", "))
	pairs := c.add("matched_events", &step{
		groups: append(c.outputs(q.groups, c.label), output{operand.name, operand.name}, output{nearness, "nearness"}),
		from:   bases.name + "\nJOIN " + events.name + " ON " + strings.Join(on, "\n  AND "),
	})

	totals := c.add("conversion_totals", &step{
		groups: c.outputs(q.groups, c.label), from: pairs.name, where: []string{"nearness = 1"}, isGrouped: true,
	})
	return c.valueOf(totals, outcome.Name, c.aggregation(outcome, operand.name, len(groups) > 0))
}

// eventKeys are an event's time, and then what it is matched by.
func (r *rows) eventKeys(side string, grain Grain, names []string) []output {
	keys := []output{{r.truncate(r.time(), grain), side + "_time"}}
	for i, name := range names {
		matched := r.of.source.column(name)
		keys = append(keys, output{r.byGrain(r.ownSide(), matched), fmt.Sprintf("%s_key_%d", side, i+1)})
	}
	return keys
}
