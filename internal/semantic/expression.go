package semantic

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// expression is SQL in which some fields are still to be written out.
type expression struct {
	// text has what stands before each field, and after the last.
	text   []string
	fields []field
	// isLocal says that it also names columns of one table, so it means nothing once rows are aggregated.
	isLocal bool
	// isOnlyJoined says that it names joined columns, and none of its own table's.
	isOnlyJoined bool
	// isMetricsOwn marks a filter of a simple metric, which picks its rows and never drops a period.
	isMetricsOwn bool
	// isAsked marks a query's comparison with values. If it keeps what lies to one side of a moment, that is its edge.
	isAsked bool
	edge    time.Time
}

// gap marks the place of a field while an expression is read. No SQL can hold it.
const gap = "\x00"

func (e expression) sql(write func(field) string) string {
	var sql strings.Builder
	for i, f := range e.fields {
		sql.WriteString(e.text[i] + bracketed(write(f)))
	}
	return sql.String() + e.text[len(e.fields)]
}

func (e expression) isOnlyOf(holds func(field) bool) bool {
	return !e.isLocal && !slices.ContainsFunc(e.fields, func(f field) bool { return !holds(f) })
}

// expressionReader puts gaps in the place of fields, and keeps the first error.
type expressionReader struct {
	fields []field
	err    error
}

func (r *expressionReader) add(f field, err error) string {
	if r.err == nil {
		r.err = err
	}
	r.fields = append(r.fields, f)
	return gap
}

func (r *expressionReader) finish(sql string) (expression, error) {
	read := expression{text: strings.Split(strings.TrimSpace(sql), gap), fields: r.fields}
	if r.err == nil && len(read.text) != len(read.fields)+1 {
		r.err = errors.New("the SQL has a NUL character, or a dimension within a comment")
	}
	return read, r.err
}

// conditions reads the filters of a metric, or those on it as an input.
func (b *binder) conditions(m *metric, filters []string) (conditions []expression, err error) {
	for _, filter := range filters {
		var condition expression
		if m.FromDBT {
			condition, err = m.scope.template(filter, m.DefaultGrain, b.metric)
		} else {
			condition, err = m.scope[0].source.expression(filter)
		}
		if err != nil {
			return nil, fmt.Errorf("its filter %.100q: %w", filter, err)
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}

// template reads one of dbt's filters. It names fields in Jinja, or by the names that their columns would have.
func (s scope) template(sql string, defaultGrain Grain, metricNamed func(string) (*metric, error)) (expression, error) {
	if strings.Contains(sql, "{%") || strings.Contains(sql, "{#") {
		return expression{}, errors.New("statements and comments of Jinja are not supported")
	}

	var reader expressionReader
	readBlock := func(block string) string {
		ref, err := parseReference(jinjaBlock.FindStringSubmatch(block)[1])
		switch {
		case err != nil:
			return reader.add(field{}, err)
		case ref.isMetric:
			return reader.add(s.metricField(ref, metricNamed))
		}
		return reader.add(s.field(ref.name, defaultGrain))
	}

	var marked strings.Builder
	sql = WithoutComments(sql)
	blocks := jinjaBlock.FindAllString(sql, -1)
	for i, between := range jinjaBlock.Split(sql, -1) {
		marked.WriteString(replaceNames(between, func(name string) string {
			if !strings.Contains(name, separator) {
				return name
			}
			return reader.add(s.field(unquoted(name), defaultGrain))
		}))
		if i < len(blocks) {
			marked.WriteString(readBlock(blocks[i]))
		}
	}
	return reader.finish(marked.String())
}

// expression reads SQL over a source's table. That of a context file may also name joined and computed columns.
func (s *source) expression(sql string) (expression, error) {
	var reader expressionReader
	namesOwnColumn := false

	marked := replaceNamesWithin(sql, func(name string, within subquery) string {
		parts := anyName.FindAllString(name, -1)
		last := unquoted(parts[len(parts)-1])
		isOwn := len(parts) == 1 || strings.EqualFold(unquoted(parts[len(parts)-2]), s.table.Name)

		switch {
		case len(parts) > 1 && within.calls(unquoted(parts[len(parts)-2])):
			return name // It is the subquery's own table.
		case isOwn && s.table.ColumnLike(last) != nil:
			namesOwnColumn = true
			return s.spell(name, last)
		case !s.hasShortNames:
			return name
		case isOwn && s.isComputed(last):
			namesOwnColumn = true
			return bracketed(s.column(last).SQL)
		case len(parts) == 1 && strings.Contains(name, separator) && s.attributes()[name] != nil:
			return reader.add(field{name: name}, nil)
		case len(parts) == 1 || s.table.ColumnLike(unquoted(parts[0])) != nil:
			return name
		}

		joined, err := s.joinedColumn(unquoted(parts[len(parts)-2]), last)
		switch {
		case err == nil:
			return reader.add(field{name: joined.name}, nil)
		case within != "":
			return name
		}
		return reader.add(field{}, err)
	})

	read, err := reader.finish(marked)
	if err != nil {
		return read, err
	}
	read.isLocal, read.isOnlyJoined = true, len(read.fields) > 0 && !namesOwnColumn
	return read, checkColumns(s.table, strings.Join(read.text, "NULL"), s.quotesText)
}

func (s *source) isComputed(name string) bool {
	c := s.column(name)
	return c != nil && c.stored == nil
}

// spell quotes a column that was written bare and must not be, as Total is on PostgreSQL.
func (s *source) spell(name, column string) string {
	stored := s.table.Column(column)
	if stored == nil || column == strings.ToLower(column) || !strings.HasSuffix(name, column) {
		return name
	}
	return strings.TrimSuffix(name, column) + stored.SQLName
}
