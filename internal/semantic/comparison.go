package semantic

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/check/personal"
)

// PeriodNames fill the first column of every statement of a Comparison.
var PeriodNames = [2]string{"before", "after"}

// Comparison writes the statements that compare one metric between two periods.
type Comparison struct {
	layer   *Layer
	metric  *metric
	filters []expression
	periods [2]period
	// grouped is the time by which a metric with an offset or a window must be grouped. Each period is then one row.
	grouped []field
	// chosen are the dimensions that the query names.
	chosen []field
}

// Compare takes a query that has compare_to.
func (l *Layer) Compare(asked analyst.MetricQuery) (*Comparison, error) {
	q, err := l.resolve(asked, nil)
	if err != nil {
		return nil, err
	}
	earlier, err := parsePeriod(asked.CompareTo.Start, asked.CompareTo.End)
	if err != nil {
		return nil, err
	}
	if earlier.from.IsZero() || earlier.until.IsZero() {
		return nil, invalid("the earlier period needs its start and its end")
	}

	m := q.metrics[0]
	c := &Comparison{layer: l, metric: m, filters: q.filters, periods: [2]period{earlier, q.period}, chosen: q.groups}
	if len(m.scope.ownTimes(q.groups)) > 0 {
		return nil, invalid("two periods cannot be compared by their own time; leave it out")
	}

	grain := coarser(m.scope.grain(), Day)
	switch {
	case !c.areWhole(grain):
		return nil, invalid("%s is kept by the %s, so each period must be whole %[2]ss", m.Name, grain)
	case m.isRunning():
		c.periods = [2]period{c.periods[0].lastOf(m.scope.grain()), c.periods[1].lastOf(m.scope.grain())}
		c.grouped = []field{{name: metricTime, grain: m.scope.grain()}}
	case m.needsTime() || m.hasRunningPart():
		return c, c.groupByPeriods()
	}
	return c, nil
}

func (c *Comparison) areWhole(grain Grain) bool {
	return c.periods[0].whole(grain) == c.periods[0] && c.periods[1].whole(grain) == c.periods[1]
}

func (c *Comparison) groupByPeriods() error {
	for _, grain := range []Grain{Day, Week, Month, Quarter, Year} {
		if c.areWhole(grain) && c.periods[0].lastOf(grain) == c.periods[0] && c.periods[1].lastOf(grain) == c.periods[1] {
			c.grouped = []field{{name: metricTime, grain: grain}}
			return nil
		}
	}
	return invalid("%s depends on the periods before it, so compare one whole day, week, month, quarter or year "+
		"with another", c.metric.Name)
}

// isRunning holds if it is made of running totals alone, so that a period's value is that of its last day.
func (m *metric) isRunning() bool {
	if m.Kind == Derived || m.Kind == Ratio {
		return !slices.ContainsFunc(m.inputs, func(in input) bool { return !in.metric.isRunning() })
	}
	return m.Kind == Cumulative
}

func (m *metric) hasRunningPart() bool {
	return m.Kind == Cumulative || slices.ContainsFunc(m.inputs, func(in input) bool { return in.metric.hasRunningPart() })
}

// Metric is the one that is compared.
func (c *Comparison) Metric() analyst.Metric { return c.metric.inFull() }

// Days are the first and the last of each period, or zero if the metric does not grow with a period's length.
func (c *Comparison) Days() (days [2][2]time.Time) {
	if c.IsLevel() || c.metric.isRunning() {
		return days
	}
	for i, p := range c.periods {
		days[i] = [2]time.Time{p.from, p.lastDay()}
	}
	return days
}

// IsLevel holds if it rests on a balance, which a period without rows leaves unknown.
func (c *Comparison) IsLevel() bool {
	return slices.ContainsFunc(c.metric.scope, func(m *metric) bool { return m.balanceTime != nil })
}

// IsFormula holds if it is NULL wherever one of its parts is.
func (c *Comparison) IsFormula() bool { return c.metric.Kind == Derived }

// IsAmount holds if more rows make more of the metric, so that no rows make 0. A rate or an average is no amount.
func (c *Comparison) IsAmount() bool { return c.metric.isAmount() }

// IsWeighted holds if Split gives a median or an extreme times its rows, which is no evidence to show anyone.
func (c *Comparison) IsWeighted() bool {
	return slices.ContainsFunc(c.metric.scope, func(m *metric) bool {
		return slices.Contains([]Aggregation{Percentile, Min, Max}, m.Measure.Aggregation)
	})
}

// AddsUpByDay holds if Split may be asked for days.
func (c *Comparison) AddsUpByDay() bool {
	return c.grouped == nil && !Day.finerThan(c.metric.scope.grain()) &&
		!slices.ContainsFunc(c.metric.scope, func(m *metric) bool {
			return m.balanceTime != nil || !slices.Contains([]Aggregation{Sum, Count, Average}, m.Measure.Aggregation)
		})
}

// Dimensions are those that the query names, or else all that could hold a cause, the likeliest first.
func (c *Comparison) Dimensions() (names []string, areChosen bool) {
	for _, f := range c.chosen {
		names = append(names, f.label())
	}
	if len(names) > 0 {
		return names, true
	}

	among := c.metric.scope
	names = slices.DeleteFunc(among.listedNames(), func(name string) bool {
		return name == metricTime || !among[0].attribute(name).couldHoldCause()
	})

	// Of dimensions that split the rows alike the first is kept. A name says more than its key, and that more than
	// something two joins away.
	rank := func(name string) int {
		a := among[0].attribute(name)
		if a.isEntity || len(a.path) == maxHops {
			return maxHops + len(a.path)
		}
		return len(a.path)
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names, false
}

func (a *attribute) couldHoldCause() bool {
	columnName := a.Name
	if a.stored != nil {
		columnName = a.stored.Name
	}

	switch {
	case a.isEntity:
		return a.role == Foreign && len(a.path) == 0
	case a.Grain != "", personal.IsNamed(a.owner.table.Name, columnName):
		return false
	case a.stored == nil || !a.owner.hasShortNames:
		return true
	}
	isOwnKey := len(a.path) == 0 && a.owner.table.IsUnique(a.stored.Name)
	return !isOwnKey && (a.kind() == analyst.KindText || a.kind() == analyst.KindBoolean || isFlag(a.stored))
}

// isFlag tells a boolean where the warehouse keeps it as a number.
func isFlag(stored *analyst.TableColumn) bool {
	name := NameFor(stored.Name)
	return strings.HasPrefix(name, "is_") || strings.HasPrefix(name, "has_")
}

// Parts are the names of the metrics that it is a formula of.
func (c *Comparison) Parts() (names []string) {
	for _, in := range c.metric.inputs {
		if c.metric.Kind != Cumulative {
			names = append(names, cmp.Or(in.Alias, in.Metric))
		}
	}
	return names
}

// Evaluate gives the metric for some values of its parts, or NaN if its formula is more than arithmetic.
func (c *Comparison) Evaluate(parts []float64) float64 {
	switch m := c.metric; {
	case m.Kind == Conversion && m.CountsConversions:
		return parts[1]
	case m.Kind == Conversion:
		return parts[1] / parts[0]
	case m.formula == nil:
		return math.NaN()
	}

	named := map[string]float64{}
	for i, name := range c.Parts() {
		named[name] = parts[i]
	}
	return c.metric.formula.value(named)
}
