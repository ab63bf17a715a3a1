package semantic

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"analyst"
)

func (b *binder) bindMeasure(m *metric) (err error) {
	measure := m.Measure
	if !measure.Aggregation.isKnown() {
		return fmt.Errorf("the aggregation %q is not known", measure.Aggregation)
	}
	if isFraction := measure.Fraction >= 0 && measure.Fraction <= 1; measure.Aggregation == Percentile && !isFraction {
		return errors.New("a percentile needs a fraction from 0 to 1")
	}

	if m.source, err = b.sourceOfMeasure(measure); err != nil {
		return err
	}
	if m.operand, err = m.source.expression(measure.SQL); err != nil {
		return err
	}
	if m.operand.isOnlyJoined && slices.Contains([]Aggregation{Sum, Average, Percentile}, measure.Aggregation) {
		return fmt.Errorf("%s is of a joined table, so it would count once for every row of %s; "+
			"define the metric on its own table", measure.SQL, m.source.table.Name)
	}
	if measure.Time != "" {
		if m.time, err = m.source.timeOf(measure.Time); err != nil {
			return err
		}
	}
	return m.bindBalance()
}

func (b *binder) sourceOfMeasure(measure Measure) (*source, error) {
	if measure.Table != "" {
		table, err := b.table(measure.Table)
		return b.tables[table], err
	}
	model, known := b.models[measure.Model]
	if !known {
		return nil, fmt.Errorf("there is no semantic model %q", measure.Model)
	}
	return model.source, model.err
}

func (m *metric) bindBalance() (err error) {
	balance := m.Measure.Balance
	if balance == nil {
		return nil
	}

	m.balanceTime = m.time
	if balance.Time != "" {
		if m.balanceTime, err = m.source.timeOf(balance.Time); err != nil {
			return err
		}
	}
	if m.balanceTime == nil {
		return errors.New("a balance needs a time")
	}

	for _, name := range balance.Per {
		per, err := m.source.own(name)
		if err != nil {
			return err
		}
		m.balancePer = append(m.balancePer, per)
	}
	return nil
}

// own finds a dimension or an entity of the source itself.
func (s *source) own(name string) (*attribute, error) {
	c := s.column(name)
	if c == nil && s.hasShortNames {
		c = s.column(NameFor(name))
	}
	if c == nil {
		return nil, unreadableError{fmt.Errorf("%s has no %s that this login can read", s.name, name)}
	}
	return &attribute{column: c, name: name, owner: s}, nil
}

// timeOf finds what dates a source's rows. Over a table that may also be a joined column, or any expression.
func (s *source) timeOf(written string) (*attribute, error) {
	found, err := s.own(written)
	if s.hasShortNames && (err != nil || !oneName.MatchString(written)) {
		found, err = s.timeInSQL(written)
	}
	if err != nil {
		return nil, err
	}

	if found.Grain == "" && found.stored == nil && s.hasShortNames {
		return s.timeInSQL(found.SQL)
	}
	if found.Grain == "" {
		return nil, notATime(found)
	}
	return found, nil
}

func (s *source) timeInSQL(sql string) (*attribute, error) {
	parsed, err := s.expression(sql)
	switch {
	case err != nil:
		return nil, err
	case len(parsed.fields) == 0:
		dimension := Dimension{Name: metricTime, SQL: bracketed(parsed.text[0]), Grain: Day}
		return &attribute{column: &column{Dimension: dimension, finest: Day}, owner: s}, nil
	case strings.Join(parsed.text, "") == "":
		return s.attributes()[parsed.fields[0].name], nil
	}
	return nil, errors.New("a time may be a joined column, or SQL over the metric's own table, but not both")
}

func notATime(found *attribute) error {
	if found.stored == nil {
		return fmt.Errorf("%s is not a time dimension", found.Name)
	}
	holds := cmp.Or(found.stored.Stored, found.stored.Type)
	return fmt.Errorf("its time, %s, is not a date or a timestamp (%s); write SQL that makes one of it",
		found.stored.Name, analyst.Clip(holds, 200))
}

var (
	aggregateCall = regexp.MustCompile(`(?is)^(\w+)\s*\(\s*(distinct\b)?(.*)\)$`)
	lastArgument  = regexp.MustCompile(`(?s)^(.*),\s*([\d.]+)$`)

	aggregateNames = map[string]Aggregation{
		"sum": Sum, "count": Count, "avg": Average, "average": Average, "min": Min, "max": Max,
		"median": Percentile, "percentile": Percentile,
	}

	errMeasure = errors.New("a measure is one call of sum, count, count(DISTINCT …), avg, min, max, median or " +
		"percentile(…, 0.9); to combine several, give each a metric, and add one with a formula")
)

// ReadMeasure reads a context file's measure, such as sum(amount).
func ReadMeasure(written string) (measure Measure, err error) {
	written = WithoutComments(written)
	call := aggregateCall.FindStringSubmatch(written)
	if call == nil || !isEnclosed(strings.TrimSpace(written[len(call[1]):])) {
		return measure, errMeasure
	}

	function, isDistinct := strings.ToLower(call[1]), call[2] != ""
	measure = Measure{Aggregation: aggregateNames[function], SQL: strings.TrimSpace(call[3])}
	switch {
	case measure.Aggregation == "", measure.SQL == "", isDistinct && measure.Aggregation != Count:
		return measure, errMeasure
	case isDistinct:
		measure.Aggregation = CountDistinct
	case measure.Aggregation == Count && measure.SQL == "*":
		measure.SQL = "1"
	case function == "median":
		measure.Fraction = 0.5
	case function == "percentile":
		arguments := lastArgument.FindStringSubmatch(measure.SQL)
		if arguments == nil {
			return measure, errMeasure
		}
		measure.SQL = arguments[1]
		if measure.Fraction, err = strconv.ParseFloat(arguments[2], 64); err != nil {
			return measure, errMeasure
		}
	}
	return measure, nil
}
