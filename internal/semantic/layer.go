package semantic

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/warehouse"
)

// Layer is the metrics that one login can compute. It never changes, so any goroutine may use it.
type Layer struct {
	syntax warehouse.Syntax
	// datesAreText means that a column declared as a date may hold a time of day too.
	datesAreText bool
	sources      []*source
	calendars    []calendar
	metrics      map[string]*metric
	// listed are the metrics that can be asked for, by name.
	listed []*metric
	saved  []Saved
	// Problems are the definitions that are not compiled.
	Problems []Problem
}

// Saved is a saved query, compiled.
type Saved struct {
	Description string
	Statement
}

// Finder returns the tables that a name fits, among those that the login can read.
type Finder func(name string) []*analyst.Table

// binder holds what is needed only while a Layer is made.
type binder struct {
	layer *Layer
	find  Finder
	admit func(sql string) error

	models   map[string]modelSource
	tables   map[*analyst.Table]*source
	computed map[*analyst.Table][]ComputedColumn
	defined  map[string]*Metric
	// failed has the reason of each metric that is not compiled, and of those that are being bound.
	failed map[string]error
}

type modelSource struct {
	source *source
	err    error
}

// Bind joins definitions to a login's tables, and compiles each once to see that it can be.
func Bind(definitions Definitions, find Finder, dialect *warehouse.Dialect) *Layer {
	b := &binder{
		layer: &Layer{
			syntax: dialect.Syntax, datesAreText: dialect.DatesAreText,
			metrics: map[string]*metric{},
		},
		find:     find,
		admit:    dialect.Admit,
		models:   map[string]modelSource{},
		tables:   map[*analyst.Table]*source{},
		computed: map[*analyst.Table][]ComputedColumn{},
		defined:  map[string]*Metric{},
		failed:   map[string]error{},
	}
	names := b.define(definitions.Metrics)
	for _, problem := range definitions.Problems {
		if !problem.UnlessDefined || b.defined[problem.Metric] == nil {
			b.layer.Problems = append(b.layer.Problems, problem)
			b.failed[problem.Metric] = errors.New(problem.Reason)
		}
	}
	b.addCalendars(definitions.Calendars)
	b.addModels(definitions.Models)
	b.addTables(definitions)

	for _, name := range names {
		m, err := b.metric(name)
		switch {
		case err != nil:
			b.report(b.defined[name].Place, name, err)
		case !m.Private:
			b.layer.listed = append(b.layer.listed, m)
		}
	}
	slices.SortFunc(b.layer.listed, func(a, b *metric) int { return strings.Compare(a.Name, b.Name) })

	b.addSaved(definitions.Saved)
	return b.layer
}

func (b *binder) report(place, metric string, err error) {
	_, unreadable := errors.AsType[unreadableError](err)
	b.layer.Problems = append(b.layer.Problems,
		Problem{Place: place, Reason: err.Error(), Metric: metric, Unreadable: unreadable})
}

func (b *binder) table(name string) (*analyst.Table, error) {
	found := b.find(name)
	switch len(found) {
	case 0:
		return nil, unreadableError{fmt.Errorf("there is no table %s that this login can read", name)}
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s may be %s or %s; write its schema too",
		name, found[0].QualifiedName(), found[1].QualifiedName())
}

// define returns the metrics' names. One name with two meanings has none, unless both manifests of a project are named.
func (b *binder) define(metrics []Metric) (names []string) {
	for i := range metrics {
		metric := &metrics[i]
		first := b.defined[metric.Name]
		switch {
		case first == nil:
			b.defined[metric.Name] = metric
			names = append(names, metric.Name)
		case !first.FromDBT || !metric.FromDBT || first.Written() != metric.Written():
			b.failed[metric.Name] = fmt.Errorf("it is defined again, at %s", metric.Place)
		}
	}
	return names
}

func (b *binder) addSaved(queries []SavedQuery) {
	added := map[string]bool{}
	for _, saved := range queries {
		if added[saved.Name] {
			continue
		}
		added[saved.Name] = true

		statement, err := b.layer.CompileSaved(saved, analyst.Period{})
		for _, name := range saved.Metrics {
			if cause := b.failed[name]; cause != nil {
				err = fmt.Errorf("its metric %s is not compiled: %w", name, cause)
			}
		}
		if err == nil {
			err = b.admit(statement.SQL)
		}
		if err != nil {
			b.report(saved.Place, "", err)
			continue
		}
		b.layer.saved = append(b.layer.saved, Saved{saved.Description, statement})
	}
}

// Saved returns dbt's saved queries.
func (l *Layer) Saved() []Saved { return l.saved }

// Names are those of the metrics that can be asked for, in order.
func (l *Layer) Names() []string {
	names := make([]string, len(l.listed))
	for i, m := range l.listed {
		names[i] = m.Name
	}
	return names
}

// metric finds one that can be asked for.
func (l *Layer) metric(name string) (*metric, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if m := l.metrics[name]; m != nil && !m.Private {
		return m, nil
	}

	for _, problem := range l.Problems {
		// The names of what the login cannot read are not its to know.
		if problem.Metric == name && !problem.Unreadable {
			return nil, invalid("the metric %s cannot be compiled: %s", name, problem.Reason)
		}
	}
	if slices.ContainsFunc(l.Problems, func(problem Problem) bool { return problem.Metric == name }) {
		return nil, invalid("there is no metric %q for this login, which cannot read a table or a column that it names; "+
			"`analyst doctor` says which", name)
	}
	if len(l.listed) == 0 {
		return nil, invalid("there is no metric %q: none is compiled for this warehouse", name)
	}
	return nil, invalid("there is no metric %q%s", name, theNearest(name, l.Names()))
}
