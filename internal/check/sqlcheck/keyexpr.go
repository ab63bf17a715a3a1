package sqlcheck

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
)

// keyExpression is an expression of one table's columns that a join matches, as in lower(c.email) = o.email.
// No declared key or statistic speaks for it, since it may give two rows one value.
type keyExpression struct {
	relation   *relation
	expression *pg.Node
	// from are the columns on the other side.
	from []field
}

// addKeyExpression records one side of an equality, if it is such an expression.
func (s *scope) addKeyExpression(expression, other *pg.Node) {
	own, from := s.fieldsIn(expression), s.fieldsIn(other)
	if expression.GetColumnRef() != nil || len(own) == 0 || len(from) == 0 {
		return
	}

	r := own[0].relation
	isOwn := func(f field) bool { return f.relation == r }
	isForeign := func(f field) bool { return !isOwn(f) }
	if r.table != nil && !slices.ContainsFunc(own, isForeign) && !slices.ContainsFunc(from, isOwn) {
		s.keyExpressions = append(s.keyExpressions, keyExpression{r, expression, from})
	}
}

// fieldsIn returns the columns that an expression reads, or nothing unless all are known.
func (s *scope) fieldsIn(expression *pg.Node) (fields []field) {
	references, opaque := columnsIn(expression)
	for _, reference := range references {
		f := s.resolve(reference)
		if opaque || f.relation == nil {
			return nil
		}
		fields = append(fields, f)
	}
	return fields
}

// settledExpressions returns those of a relation whose other side is known.
func (s *scope) settledExpressions(r *relation, known func(field) bool) (settled []*pg.Node) {
	isOpen := func(f field) bool { return !known(f) }
	for _, key := range s.keyExpressions {
		if key.relation == r && !slices.ContainsFunc(key.from, isOpen) {
			settled = append(settled, key.expression)
		}
	}
	return settled
}

// isKeyedByExpressions holds if no two rows of a small table agree in its matched columns and expressions.
func (s *scope) isKeyedByExpressions(r repeater) bool {
	if len(r.expressions) == 0 || !s.checker.mayLookAt(r.node) {
		return false
	}

	values, conditions := r.qualified(r.matched), s.filtersOn(r.relation, s.conditions())
	for _, expression := range r.expressions {
		if !s.checker.mayLookAt(expression) {
			return false
		}
		value := "(" + expressionSQL(expression) + ")"
		values, conditions = append(values, value), append(conditions, value+" IS NOT NULL")
	}

	names := make([]string, len(values))
	for i := range values {
		names[i] = fmt.Sprint("c", i)
		values[i] += " AS " + names[i]
	}
	rows := fmt.Sprintf("SELECT %s FROM %s WHERE %s",
		strings.Join(values, ", "), fromSQL(r.node), strings.Join(conditions, " AND "))
	return s.checker.repeatsAmong(r.relation, rows, names) == analyst.RepeatsNever
}
