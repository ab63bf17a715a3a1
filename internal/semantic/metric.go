package semantic

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// metric is a Metric whose names have all been found.
type metric struct {
	*Metric
	filters []expression
	// scope has the simple metrics that decide what it can be grouped by.
	scope     scope
	calendars []calendar

	// These are a simple metric's. Its time is nil if it has none.
	source      *source
	operand     expression
	time        *attribute
	balanceTime *attribute
	balancePer  []*attribute

	inputs []input
	// formula is nil if it is dbt's, and is more than arithmetic.
	formula *term
}

type input struct {
	Input
	metric  *metric
	filters []expression
}

var errCircular = errors.New("it is defined in terms of itself")

// metric binds a metric by its name, once.
func (b *binder) metric(name string) (*metric, error) {
	if m := b.layer.metrics[name]; m != nil {
		return m, nil
	}
	if err := b.failed[name]; err != nil {
		return nil, err
	}
	if b.defined[name] == nil {
		return nil, fmt.Errorf("no compiled metric has that name%s",
			didYouMean(name, slices.Sorted(maps.Keys(b.defined))))
	}

	b.failed[name] = errCircular
	m, err := b.bind(b.defined[name])
	if err == nil {
		err = b.try(m)
	}
	b.failed[name] = err
	if err != nil {
		return nil, err
	}
	b.layer.metrics[name] = m
	return m, nil
}

// try compiles a metric as it would first be asked for, and shows the SQL to the guard.
func (b *binder) try(m *metric) error {
	statement, err := b.layer.compile(m.trial())
	if err != nil {
		return err
	}
	if err := b.admit(statement.SQL); err != nil {
		return fmt.Errorf("its SQL is refused: %w", err)
	}
	return nil
}

func (m *metric) trial() query {
	q := query{metrics: []*metric{m}}
	if m.needsTime() || m.hasRunningFilter() {
		q.groups = []field{{name: metricTime, grain: m.scope.grain()}}
	}
	return q
}

func (b *binder) bind(definition *Metric) (m *metric, err error) {
	m = &metric{Metric: definition, calendars: b.layer.calendars}
	if m.Kind == Simple {
		m.scope = scope{m}
		err = b.bindMeasure(m)
	} else {
		err = b.bindInputs(m)
	}
	if err != nil {
		return nil, err
	}

	if m.Fill != "" && !decimal.MatchString(m.Fill) {
		return nil, fmt.Errorf("gaps must be filled with a number, not %q", m.Fill)
	}
	if m.DefaultGrain != "" && !m.DefaultGrain.isStandard() {
		return nil, fmt.Errorf("its default grain, %s, is not a standard one", m.DefaultGrain)
	}
	m.filters, err = b.conditions(m, m.Filters)
	for i := range m.filters {
		m.filters[i].isMetricsOwn = m.Kind == Simple
	}
	return m, err
}

func (b *binder) bindInputs(m *metric) error {
	for _, defined := range m.Inputs {
		in, err := b.bindInput(defined)
		if err != nil {
			return fmt.Errorf("its input %s: %w", defined.Metric, err)
		}
		m.inputs = append(m.inputs, in)

		// A conversion is grouped by what is known of its base event.
		if m.Kind != Conversion || len(m.inputs) == 1 {
			m.scope = m.scope.with(in.metric.scope)
		}
	}

	switch m.Kind {
	case Ratio, Derived:
		return m.bindFormula()
	case Cumulative:
		return m.checkCumulative()
	case Conversion:
		return m.checkConversion()
	}
	return fmt.Errorf("a metric of the type %q is not known", m.Kind)
}

func (b *binder) bindInput(defined Input) (in input, err error) {
	in.Input = defined
	if defined.Inline != nil {
		in.metric, err = b.bind(defined.Inline)
	} else {
		in.metric, err = b.metric(defined.Metric)
	}
	if err != nil {
		return in, err
	}

	if defined.Offset.isSet() && !defined.Offset.grain().isStandard() {
		return in, fmt.Errorf("an offset by %s, which is not a standard grain, is not supported", defined.Offset.grain())
	}
	in.filters, err = b.conditions(in.metric, defined.Filters)
	return in, err
}

// numericCast is how dbt's users make a division exact. It changes no value.
var numericCast = regexp.MustCompile(
	`(?i)\bcast\b|(?:\s+as\s+|::)(?:float\d*|double(?: precision)?|real|numeric|decimal)(?:\s*\([\d, ]+\))?`)

func (m *metric) bindFormula() error {
	if len(m.inputs) == 0 {
		return errors.New("it has no input metrics")
	}
	var reader formulaReader
	parsed, err := reader.parse(numericCast.ReplaceAllString(m.Formula, ""))
	for _, named := range reader.inputs {
		if !slices.ContainsFunc(m.inputs, func(in input) bool { return in.Alias == named.Alias }) && err == nil {
			err = fmt.Errorf("its formula names %s, which is none of its inputs", named.Alias)
		}
	}

	switch {
	case err == nil:
		m.formula = &parsed
	case !m.hasFormulaInSQL():
		return err
	}
	return nil
}

// hasFormulaInSQL holds if the formula goes to the warehouse as it is written, and divides as that does.
func (m *metric) hasFormulaInSQL() bool { return m.FromDBT && m.Kind == Derived }

// hasRunningFilter holds if a running total within it has a filter on time of its own.
func (m *metric) hasRunningFilter() bool {
	return m.hasRunningPart() && slices.ContainsFunc(fieldsOf(m.filters), m.scope.isOwnTime) ||
		slices.ContainsFunc(m.inputs, func(in input) bool { return in.metric.hasRunningFilter() })
}

// needsTime holds if it means nothing unless it is grouped by time.
func (m *metric) needsTime() bool {
	if m.Kind == Cumulative && (m.Window.isSet() || m.ToDate != "") {
		return true
	}
	return slices.ContainsFunc(m.inputs, func(in input) bool { return in.Offset.isSet() || in.metric.needsTime() })
}
