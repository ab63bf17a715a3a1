package semantic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"analyst"
)

// Totals has a row for each period, with the metric and then its parts.
func (c *Comparison) Totals() (Statement, error) {
	w := c.writer()
	for period := range c.periods {
		q := w.request(period, nil)
		values := []value{w.metric(c.metric, q)}
		switch c.metric.Kind {
		case Conversion:
			sides := w.conversionSides(c.metric, q)
			values = append(values, sides[1], sides[0])
		case Ratio, Derived:
			values = append(values, w.inputs(c.metric, q)...)
		}
		for i, name := range c.Parts() {
			values[i+1].name = name
		}
		w.addBranch(period, nil, q.groups, values)
	}
	return w.statement()
}

// Breakdown is a dimension to split by. If Only is set, all its other values count as one.
type Breakdown struct {
	Dimension string
	Only      []string
}

func (c *Comparison) fieldOf(by Breakdown) field {
	f, _ := c.metric.scope.field(by.Dimension, "") // Dimensions has named it.
	f.asText, f.only = true, by.Only
	return f
}

// Split gives each segment a value, and a base if the metric is like a quotient. Where a formula has no such shape,
// they are those of its chief part. They stand in for the metric in the search for causes, and may not add up to it.
func (c *Comparison) Split(by []Breakdown, chiefPart int, isDaily bool) (Statement, error) {
	statement, err := c.split(by, chiefPart, isDaily)
	statement.SQL += earlierFirst + ", 2"
	return statement, err
}

// earlierFirst sorts by the period's name, which puts the earlier one first.
const earlierFirst = "\nORDER BY 1 DESC"

func (c *Comparison) split(by []Breakdown, chiefPart int, isDaily bool) (Statement, error) {
	var groups []field
	if isDaily {
		groups = append(groups, field{name: metricTime, grain: Day})
	}
	for _, breakdown := range by {
		groups = append(groups, c.fieldOf(breakdown))
	}

	w := c.writer()
	for period := range c.periods {
		q := w.request(period, groups)
		shown := w.outputs(groups, w.label)
		if isDaily {
			shown[0].name = w.syntax.Name("date")
		}
		values := w.shares(c.metric, q, chiefPart)
		for i := range values {
			values[i].name = []string{"value", "base"}[i]
		}
		w.addBranch(period, shown, q.groups, values)
	}
	return w.statement()
}

// Largest is Split by one dimension, cut to the rows that can be kept.
func (c *Comparison) Largest(dimension string, chiefPart int) (Statement, error) {
	statement, err := c.split([]Breakdown{{Dimension: dimension}}, chiefPart, false)
	if err != nil {
		return statement, err
	}
	size := c.layer.syntax.Name(statement.Columns[len(statement.Columns)-1])
	statement.SQL += fmt.Sprintf("\nORDER BY %s\nLIMIT %d", c.layer.syntax.Sort(size, true), analyst.MaxKeptRows)
	return statement, nil
}

// Recompute gives the metric in each period for some sets of rows, in this order: all of them, the first segment, all
// but the first, the second without the first, all but those two, and so on. The second column numbers the sets.
func (c *Comparison) Recompute(by []Breakdown, segments []analyst.Segment) (Statement, error) {
	w := c.writer()
	var excluded []expression
	var names []string
	w.addRows("all", nil)
	for _, segment := range segments {
		within := c.segmentCondition(by, segment)
		names = append(names, segment.String())
		w.addRows("only "+segment.String(), append(slices.Clip(excluded), within))

		// Unlike NOT, this keeps the rows whose dimension is NULL.
		without := within
		without.text = slices.Clone(within.text)
		without.text[0] = "CASE WHEN " + without.text[0]
		without.text[len(without.fields)] += " THEN 1 ELSE 0 END = 0"
		excluded = append(excluded, without)
		w.addRows("without "+strings.Join(names, "; "), excluded)
	}
	statement, err := w.statement()
	statement.SQL += earlierFirst + ", 2"
	return statement, err
}

func (c *Comparison) segmentCondition(by []Breakdown, segment analyst.Segment) expression {
	condition := expression{text: []string{""}}
	for _, breakdown := range by {
		text, isPart := segment[breakdown.Dimension]
		if !isPart {
			continue
		}
		if len(condition.fields) > 0 {
			condition.text[len(condition.fields)] += " AND "
		}

		test := " IS NULL"
		if text != nil {
			test = " = " + c.layer.syntax.Text(*text)
		}
		condition.fields = append(condition.fields, c.fieldOf(breakdown))
		condition.text = append(condition.text, test)
	}
	return condition
}

// periodsWriter stacks a SELECT for each period into one statement.
type periodsWriter struct {
	*compiler
	comparison *Comparison
	branches   []string
	columns    []string
	sets       int
}

func (c *Comparison) writer() *periodsWriter {
	return &periodsWriter{compiler: &compiler{Layer: c.layer}, comparison: c}
}

func (w *periodsWriter) request(period int, groups []field) request {
	c := w.comparison
	w.suffix = "_" + PeriodNames[period]
	return request{groups: slices.Concat(groups, c.grouped), filters: c.filters, period: c.periods[period]}
}

// addBranch shows some of the groups, or other columns, between the period and the values.
func (w *periodsWriter) addBranch(period int, shown []output, groups []field, values []value) {
	values = w.sideBySide(groups, values)
	branch := step{from: values[0].step.name}
	branch.groups = append([]output{{w.syntax.Text(PeriodNames[period]), w.syntax.Name("period")}}, shown...)

	w.columns = nil
	for _, group := range branch.groups {
		w.columns = append(w.columns, unquoted(group.name))
	}
	for _, v := range values {
		name := unusedName(v.name, func(name string) bool { return slices.Contains(w.columns, name) })
		w.columns = append(w.columns, name)
		branch.values = append(branch.values, output{v.sql, w.syntax.Name(name)})
	}
	w.branches = append(w.branches, branch.sql())
}

func (w *periodsWriter) addRows(name string, conditions []expression) {
	shown := []output{{strconv.Itoa(w.sets), w.syntax.Name("row_set")}, {w.syntax.Text(name), w.syntax.Name("rows_used")}}
	w.sets++
	for period := range PeriodNames {
		q := w.request(period, nil).withFilters(conditions)
		w.addBranch(period, shown, q.groups, []value{w.metric(w.comparison.metric, q)})
	}
}

func (w *periodsWriter) statement() (Statement, error) {
	return Statement{
		SQL:     w.write(strings.Join(w.branches, "\nUNION ALL\n")),
		Columns: w.columns,
		Metrics: []analyst.Metric{w.comparison.Metric()},
	}, w.err
}
