package semantic

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// maxMetricUses bounds the work on one query. Formulas that each use the last one twice would double it at every level.
const maxMetricUses = 500

// compiler gathers the steps of one statement. It keeps only the first error, so that its callers read like the SQL.
type compiler struct {
	*Layer
	steps []*step
	notes []analyst.Note
	uses  int
	err   error
	// suffix ends the names of new steps.
	suffix string
	// keepsTypes is set beneath a formula that divides as the warehouse does, where whole numbers must stay whole.
	keepsTypes bool
}

// request is how a metric is wanted.
type request struct {
	groups  []field
	filters []expression
	period  period
	offset  Offset
}

func (q request) withFilters(more []expression) request {
	q.filters = slices.Concat(more, q.filters)
	return q
}

// value is a metric as SQL over the columns of a step, which has a row for each group.
type value struct {
	name string
	step *step
	sql  string
	// fill stands for it in a group that only another metric has.
	fill string
}

func (v value) filledWith(fill string) value {
	if fill != "" {
		v.sql = "coalesce(" + v.sql + ", " + fill + ")"
	}
	return v
}

// refuse returns a value that lets its caller go on to the end.
func (c *compiler) refuse(format string, args ...any) value {
	if c.err == nil {
		c.err = invalid(format, args...)
	}
	return value{step: &step{}, sql: "NULL"}
}

func (c *compiler) refuseAsTooLarge() value {
	return c.refuse("the SQL would be too long; ask for fewer metrics or values")
}

func (c *compiler) note(code, format string, args ...any) {
	note := analyst.Note{Code: code, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

func (c *compiler) metric(m *metric, q request) (v value) {
	c.uses++
	switch {
	case c.uses > maxMetricUses:
		return c.refuseAsTooLarge()
	case m.Kind == Simple:
		v = c.simple(m, q, nil).filledWith(m.Fill)
		v.fill = m.Fill
	case m.Kind == Cumulative:
		v = c.cumulative(m, q)
	case m.Kind == Conversion:
		v = c.conversion(m, q)
	default:
		v = c.derived(m, q)
	}

	if len(v.sql) > analyst.MaxSQLBytes {
		return c.refuseAsTooLarge()
	}
	v.name = m.Name
	return v
}

// add returns an earlier step that reads the same rows, so that metrics share one scan, or else names the new one.
func (c *compiler) add(name string, s *step) *step {
	for _, earlier := range c.steps {
		if earlier.readsSameRows(s) {
			return earlier
		}
	}

	s.name = c.syntax.Name(unusedName(name+c.suffix, func(name string) bool {
		return slices.ContainsFunc(c.steps, func(other *step) bool { return other.name == c.syntax.Name(name) })
	}))
	c.steps = append(c.steps, s)
	return s
}

// valueOf gives a step a further column, unless it has it.
func (c *compiler) valueOf(s *step, name, sql string) value {
	i := slices.IndexFunc(s.values, func(known output) bool { return known.sql == sql })
	if i < 0 {
		unused := unusedName(name, func(name string) bool { return s.has(c.syntax.Name(name)) })
		i = len(s.values)
		s.values = append(s.values, output{sql, c.syntax.Name(unused)})
	}
	return value{name: name, step: s, sql: s.values[i].name}
}

// outputs are the columns of some groups.
func (c *compiler) outputs(groups []field, write func(field) string) (outputs []output) {
	for _, f := range groups {
		outputs = append(outputs, output{write(f), c.label(f)})
	}
	return outputs
}

// label is a field's column in the steps that are grouped by it.
func (c *compiler) label(f field) string { return c.syntax.Name(f.label()) }

// result is the statement's last SELECT. If that would only repeat the last step, the step takes its place.
func (c *compiler) result(groups []field, values []value) *step {
	from := values[0].step
	result := &step{groups: c.outputs(groups, c.label), from: from.name}
	inlined := *from
	inlined.values = nil

	for _, v := range values {
		name := c.syntax.Name(v.name)
		result.values = append(result.values, output{v.sql, name})
		if i := slices.IndexFunc(from.values, func(o output) bool { return o.name == v.sql }); i >= 0 {
			inlined.values = append(inlined.values, output{from.values[i].sql, name})
		}
	}

	isLast := len(c.steps) > 0 && c.steps[len(c.steps)-1] == from
	if !isLast || len(inlined.values) < len(values) || from.isDistinct {
		return result
	}
	c.steps = c.steps[:len(c.steps)-1]
	return &inlined
}

// write puts the steps before the last SELECT.
func (c *compiler) write(last string) string {
	if len(c.steps) == 0 {
		return last
	}
	steps := make([]string, len(c.steps))
	for i, s := range c.steps {
		steps[i] = s.name + " AS " + block(s.sql())
	}
	return "WITH " + strings.Join(steps, ",\n") + "\n" + last
}
