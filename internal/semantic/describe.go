package semantic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// maxDefinitionBytes bounds a definition that has those of all its inputs.
const maxDefinitionBytes = 4000

// Listing is a metric as people and models are told of it.
type Listing struct {
	analyst.Metric
	Pinned bool
}

// List returns the metrics that can be asked for, by name.
func (l *Layer) List() []Listing {
	listings := make([]Listing, len(l.listed))
	for i, m := range l.listed {
		listings[i] = Listing{Metric: m.described(), Pinned: m.Pinned}
	}
	return listings
}

// Dimensions are what a metric can be grouped by: metric_time, and then the nearest first.
func (l *Layer) Dimensions(metric string) []analyst.Dimension {
	dimensions := []analyst.Dimension{}
	m := l.metrics[metric]
	if m == nil {
		return dimensions
	}

	for _, name := range m.scope.listedNames() {
		a := m.scope[0].attribute(name)
		dimension := analyst.Dimension{Name: name, Type: "categorical", Description: a.Description}
		if a.isEntity {
			dimension.Type = "entity"
		} else if grain, _ := m.scope.grainsOf(name); grain != "" {
			dimension.Type, dimension.Grains = "time", m.scope.grainNames(name)
		}
		dimensions = append(dimensions, dimension)
	}
	return dimensions
}

// Place is where a compiled metric is defined.
func (l *Layer) Place(metric string) string { return l.metrics[metric].Place }

// Trial is the simplest statement that computes a metric.
func (l *Layer) Trial(metric string) (Statement, error) {
	m, err := l.metric(metric)
	if err != nil {
		return Statement{}, err
	}
	return l.compile(m.trial())
}

// listedNames leaves out what is ambiguous, and further names of the same thing.
func (s scope) listedNames() (names []string) {
	var seen []*attribute
	all := s.names()
	slices.SortStableFunc(all, func(a, b string) int { return s.distance(a) - s.distance(b) })

	for _, name := range all {
		a := s[0].attribute(name)
		isAmbiguous := slices.ContainsFunc(s, func(m *metric) bool { return m.attribute(name).rival != nil })
		isOpaque := a.kind() == analyst.KindOther && a.Grain == "" && !a.isEntity
		if name == metricTime {
			names = append(names, name)
		} else if !isAmbiguous && !isOpaque && !a.isKey && !slices.ContainsFunc(seen, a.isSame) {
			names, seen = append(names, name), append(seen, a)
		}
	}
	return names
}

// distance orders names by their joins, and then by their length.
func (s scope) distance(name string) int {
	if name == metricTime {
		return -1
	}
	return 10*len(s[0].attribute(name).path) + strings.Count(name, separator)
}

func (m *metric) described() analyst.Metric {
	return analyst.Metric{
		Name: m.Name, Label: m.Label, Description: m.Description, Type: string(m.Kind), Definition: m.definition(),
		Format: m.format(),
	}
}

// inFull also has the definitions of the metrics that it is made of.
func (m *metric) inFull() analyst.Metric {
	described := m.described()
	for told := []*metric{m}; len(told) > 0 && len(described.Definition) < maxDefinitionBytes; told = told[1:] {
		for _, in := range told[0].inputs {
			sentence := ". " + in.metric.Name + " is " + in.metric.definition()
			if in.Inline == nil && !strings.Contains(described.Definition, sentence) {
				described.Definition += sentence
				told = append(told, in.metric)
			}
		}
	}
	described.Definition = analyst.Clip(described.Definition, maxDefinitionBytes)
	return described
}

func (m *metric) definition() string {
	return m.Metric.definition(func(defined *Metric) string {
		if defined == m.Metric {
			return m.source.table.QualifiedName()
		}
		i := slices.IndexFunc(m.inputs, func(in input) bool { return in.Inline == defined })
		return m.inputs[i].metric.source.table.QualifiedName()
	})
}

// Written is its definition in words, which is the same for two definitions that mean the same.
func (m *Metric) Written() string {
	return m.definition(func(defined *Metric) string { return defined.Measure.Model + defined.Measure.Table })
}

func (m *Metric) definition(tableOf func(*Metric) string) string {
	inputs := make([]string, len(m.Inputs))
	for i, in := range m.Inputs {
		inputs[i] = in.Metric
		if in.Inline != nil {
			inputs[i] = "(" + in.Inline.definition(tableOf) + ")"
		}
		inputs[i] += whereClause(in.Filters) + in.Offset.String()
	}

	var text string
	switch m.Kind {
	case Simple:
		return m.Measure.String() + " over " + tableOf(m) + whereClause(m.Filters) + m.dating()
	case Cumulative:
		text = fmt.Sprintf("the running value of %s over %s; a longer period has its %s value", inputs[0], m.span(), m.Pick)
	case Conversion:
		text = m.conversionOf(inputs[0], inputs[1])
	default:
		text = analyst.OneLine(m.Formula)
		for i, in := range m.Inputs {
			if m.FromDBT && inputs[i] != in.Alias {
				text += "; " + in.Alias + " is " + inputs[i]
			}
		}
	}
	if len(m.Filters) > 0 {
		text += "; all" + whereClause(m.Filters)
	}
	return text
}

func whereClause(filters []string) string {
	if len(filters) == 0 {
		return ""
	}
	conditions := make([]string, len(filters))
	for i, filter := range filters {
		conditions[i] = analyst.OneLine(WithoutComments(plainJinja(filter)))
		if len(filters) > 1 {
			conditions[i] = alone(conditions[i])
		}
	}
	return " where " + strings.Join(conditions, " and ")
}

func (m Measure) String() string {
	operand := analyst.OneLine(WithoutComments(m.SQL))
	switch {
	case m.Aggregation == Count && operand == "1":
		return "count(*)"
	case m.Aggregation == CountDistinct:
		return "count(DISTINCT " + operand + ")"
	case m.Aggregation == Percentile && m.Discrete:
		return fmt.Sprintf("discrete percentile(%s, %v)", operand, m.Fraction)
	case m.Aggregation == Percentile:
		return fmt.Sprintf("percentile(%s, %v)", operand, m.Fraction)
	}
	return string(m.Aggregation) + "(" + operand + ")"
}

func (m *Metric) dating() (text string) {
	if m.Measure.Time != "" {
		text = ", dated by " + m.Measure.Time
	}
	if balance := m.Measure.Balance; balance != nil {
		end := "last"
		if balance.First {
			end = "first"
		}
		text += ", taken only at the " + end + " " + cmp.Or(balance.Time, m.Measure.Time) + " of a period"
		if len(balance.Per) > 0 {
			text += " for each " + strings.Join(balance.Per, " and ")
		}
	}
	if m.Fill != "" {
		text += ", and " + m.Fill + " where there is none"
	}
	return text
}

func (m *Metric) span() string {
	switch {
	case m.ToDate != "":
		return "the " + string(m.ToDate) + " to date"
	case m.Window.isSet():
		return "the last " + m.Window.String()
	}
	return "all time"
}

func (m *Metric) conversionOf(base, outcome string) string {
	text := fmt.Sprintf("the %s that follow a %s of the same %s", outcome, base, m.Entity)
	for _, pair := range m.SameOn {
		text += " and " + pair[0]
	}
	if m.Window.isSet() {
		text += " within " + m.Window.String()
	}
	if !m.CountsConversions {
		text += ", divided by the latter"
	}
	return text
}

func (o Offset) String() string {
	switch {
	case o.StartOf != "":
		return " at the start of the " + string(o.StartOf)
	case o.Ago.isSet():
		return " " + o.Ago.String() + " earlier"
	}
	return ""
}
