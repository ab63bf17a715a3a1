package semantic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// The codes of the notes that compiling can give.
const (
	NoteWholePeriods  = "whole_periods"
	NotePartialPeriod = "partial_period"
	NoteOffsetCut     = "offset_before_start"
)

// Statement is a compiled query.
type Statement struct {
	SQL string
	// Columns are the result's names, which a warehouse may shorten or put into upper case.
	Columns []string
	Metrics []analyst.Metric
	Notes   []analyst.Note
}

// Describe tells the statement's result what it is of.
func (s Statement) Describe(query *analyst.Query) {
	query.Metrics = s.Metrics
	query.Notes = slices.Insert(query.Notes, 0, s.Notes...)
	for i := range min(len(query.Columns), len(s.Columns)) {
		query.Columns[i].Name = s.Columns[i]
	}
}

// query is one whose names have all been found.
type query struct {
	metrics []*metric
	// values stands in for the metrics of a query that has none.
	values  *metric
	groups  []field
	filters []expression
	period  period
	order   []sorting
	limit   int
}

type sorting struct {
	label      string
	descending bool
}

// Compile writes the SQL of a metric query. An error is the query's own, and says how to mend it.
func (l *Layer) Compile(asked analyst.MetricQuery) (Statement, error) {
	q, err := l.resolve(asked, nil)
	if err != nil {
		return Statement{}, err
	}
	return l.compile(q)
}

// CompileSaved is Compile for one of dbt's queries, whose filters are trusted as SQL.
func (l *Layer) CompileSaved(saved SavedQuery, within analyst.Period) (Statement, error) {
	asked := analyst.MetricQuery{Metrics: saved.Metrics, Start: within.Start, End: within.End, Limit: saved.Limit}
	for _, text := range saved.GroupBy {
		ref, err := parseReference(text)
		if err != nil {
			return Statement{}, err
		}
		asked.GroupBy = append(asked.GroupBy, ref.name)
	}
	for _, text := range saved.OrderBy {
		bare, descending := strings.CutPrefix(text, "-")
		ref, err := parseReference(bare)
		if err != nil {
			return Statement{}, err
		}
		if descending || ref.descending {
			ref.name = "-" + ref.name
		}
		asked.OrderBy = append(asked.OrderBy, ref.name)
	}

	q, err := l.resolve(asked, saved.Where)
	if err != nil {
		return Statement{}, err
	}
	return l.compile(q)
}

func (l *Layer) resolve(asked analyst.MetricQuery, templates []string) (q query, err error) {
	if err := asked.Validate(); err != nil {
		return q, err
	}
	if len(asked.Metrics) == 0 {
		return l.resolveValues(asked, templates)
	}

	var among scope
	for _, name := range asked.Metrics {
		m, err := l.metric(name)
		if err != nil {
			return q, err
		}
		if !slices.Contains(q.metrics, m) {
			q.metrics = append(q.metrics, m)
			among = among.with(m.scope)
		}
	}
	return q, l.resolveAmong(&q, among, asked, templates)
}

func (l *Layer) resolveAmong(q *query, among scope, asked analyst.MetricQuery, templates []string) (err error) {
	var defaultGrain Grain
	for _, m := range q.metrics {
		defaultGrain = coarser(defaultGrain, m.DefaultGrain)
	}

	for _, name := range asked.GroupBy {
		f, err := among.field(name, defaultGrain)
		if err != nil {
			return err
		}
		if !f.isAmong(q.groups) {
			q.groups = append(q.groups, f)
		}
	}

	for _, filter := range asked.Where {
		condition, err := among.condition(l.syntax, filter, q.dbtGrain())
		if err != nil {
			return err
		}
		q.filters = append(q.filters, condition)
	}
	for _, template := range templates {
		condition, err := among.template(template, defaultGrain, l.anyMetric)
		if err != nil {
			return err
		}
		q.filters = append(q.filters, condition)
	}

	if q.period, err = parsePeriod(asked.Start, asked.End); err != nil {
		return err
	}
	if q.period.isSet() && !among.has(metricTime) {
		return among.noSuchName(metricTime)
	}
	q.limit = asked.Limit
	return q.resolveOrder(asked.OrderBy)
}

// anyMetric finds private ones too.
func (l *Layer) anyMetric(name string) (*metric, error) {
	if m := l.metrics[name]; m != nil {
		return m, nil
	}
	return l.metric(name)
}

// resolveOrder ends with the groups, so that the same query always gives the same rows.
func (q *query) resolveOrder(names []string) error {
	labels := q.labels()
	for _, asked := range names {
		name, descending := strings.CutPrefix(strings.ToLower(strings.TrimSpace(asked)), "-")
		i := slices.Index(labels, name)
		if i < 0 {
			i = slices.IndexFunc(q.groups, func(f field) bool {
				return strings.HasSuffix(separator+f.name, separator+name) || strings.HasSuffix(f.label(), separator+name)
			})
		}
		if i < 0 {
			return invalid("order_by has %q, and must name columns of the result: %s", asked, strings.Join(labels, ", "))
		}
		q.order = append(q.order, sorting{labels[i], descending})
	}

	for _, f := range q.groups {
		if !slices.ContainsFunc(q.order, func(s sorting) bool { return s.label == f.label() }) {
			q.order = append(q.order, sorting{label: f.label()})
		}
	}
	return nil
}

// dbtGrain is the default grain of its dbt metrics, which MetricFlow also gives to filters and dates.
func (q *query) dbtGrain() (grain Grain) {
	for _, m := range q.metrics {
		if m.FromDBT {
			grain = coarser(grain, m.DefaultGrain)
		}
	}
	return grain
}

// labels are the result's columns.
func (q *query) labels() (labels []string) {
	for _, f := range q.groups {
		labels = append(labels, f.label())
	}
	for _, m := range q.metrics {
		labels = append(labels, m.Name)
	}
	return labels
}

func (l *Layer) compile(q query) (Statement, error) {
	c := &compiler{Layer: l}
	asked := request{groups: q.groups, filters: q.filters, period: c.wholePeriods(q)}

	statement := Statement{Columns: q.labels()}
	var result *step
	if q.values != nil {
		result = c.distinctValues(q.values, asked)
	} else {
		values := make([]value, len(q.metrics))
		for i, m := range q.metrics {
			values[i] = c.metric(m, asked)
			statement.Metrics = append(statement.Metrics, m.inFull())
		}
		result = c.result(q.groups, c.sideBySide(q.groups, values))
	}

	last := result.sql()
	if c.syntax.SortsByExpression && len(q.order) > 0 {
		last = "SELECT *\nFROM " + block(last) + " AS result"
	}
	sql := c.write(last) + c.ending(q)
	if c.err == nil && len(sql) > analyst.MaxSQLBytes {
		c.refuseAsTooLarge()
	}
	statement.SQL, statement.Notes = sql, c.notes
	return statement, c.err
}

// wholePeriods widens the dates to the grain that is asked for, as MetricFlow does, so that no row is of half a month.
func (c *compiler) wholePeriods(q query) period {
	var grain Grain
	for _, f := range q.groups {
		own := f.grain
		if f.custom != "" {
			own = calendarWith(c.calendars, f.custom).Grain
		}
		if f.name == metricTime && own != "" && (grain == "" || own.finerThan(grain)) {
			grain = own
		}
	}
	if grain == "" {
		var among scope
		for _, m := range q.metrics {
			among = among.with(m.scope)
		}
		grain = coarser(q.dbtGrain(), cmp.Or(among.keptBy(), Second))
	}

	whole := q.period.whole(grain)
	if whole != q.period && !grain.finerThan(Day) {
		c.note(NoteWholePeriods, "The dates were widened to whole %ss: %s.", grain, whole)
	}
	return whole
}

// keptBy is the finest grain that their own time can be had by.
func (s scope) keptBy() Grain {
	_, finest := s.grainsOf(metricTime)
	return finest
}

func (c *compiler) ending(q query) (sql string) {
	var order []string
	for _, s := range q.order {
		order = append(order, c.syntax.Sort(c.syntax.Name(s.label), s.descending))
	}
	if len(order) > 0 {
		sql += "\nORDER BY " + strings.Join(order, ", ")
	}
	if q.limit > 0 {
		sql += fmt.Sprintf("\nLIMIT %d", q.limit)
	}
	return sql
}
