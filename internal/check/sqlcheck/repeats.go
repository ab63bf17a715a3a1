package sqlcheck

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

const (
	// sampleRows bounds the joined rows that a probe looks at.
	sampleRows = 20_000
	// repeatedKeys is how many of a table's repeated keys a second sample follows into the join.
	repeatedKeys = 100
)

// repeats counts the rows that an aggregate takes in: all of them, the distinct measured rows, the distinct pairs
// of a measured row and a group, and the groups.
type repeats struct {
	joined, distinct, inGroups, groups int
	// sampled is set if there may be more rows than were counted.
	sampled bool
}

// countRepeats samples the join. If that shows no repeat although a joined key is known to have some, the matches
// may lie far apart, as they do in a table that was loaded twice. It then samples the rows with those keys.
func (s *scope) countRepeats(call *pg.FuncCall, measured []*relation, repeaters []repeater) (repeats, answer) {
	counted, found := s.sample(call, measured, "")
	i := slices.IndexFunc(repeaters, s.hasRepeatedKey)
	if !found.ok() || !counted.sampled || counted.joined > counted.distinct || i < 0 {
		return counted, found
	}

	r := repeaters[i]
	filters := s.filtersOn(r.relation, s.conditions())
	repeated := fmt.Sprintf("SELECT * FROM (%s) AS matched GROUP BY %s HAVING count(*) > 1 LIMIT %d",
		s.matchedRows(r, filters), identifiers(r.matched), repeatedKeys)
	// Not every warehouse takes a LIMIT directly within IN.
	counted, found = s.sample(call, measured, fmt.Sprintf("(%s) IN (SELECT * FROM (%s) AS repeated)",
		strings.Join(r.qualified(r.matched), ", "), repeated))
	counted.sampled = true
	return counted, found
}

// sample counts within the query's own filters, and within a further one if that is not empty.
func (s *scope) sample(call *pg.FuncCall, measured []*relation, filter string) (repeats, answer) {
	c := s.checker
	found := c.try(s.sampleSQL(call, measured, filter, c.dialect.RowAddress), c.timeLeft)
	if found.rejected {
		// A login that is granted only some columns cannot read the hidden ones.
		found = c.try(s.sampleSQL(call, measured, filter, nil), c.timeLeft)
	}
	if !found.ok() {
		return repeats{}, found
	}
	counts := numbers(found.rows[0])
	return repeats{counts[0], counts[1], counts[2], counts[3], counts[0] == sampleRows}, found
}

func (s *scope) sampleSQL(call *pg.FuncCall, measured []*relation, filter string, address []string) string {
	var targets, identity, groups, conditions []string
	target := func(into *[]string, expression string) {
		name := fmt.Sprint("c", len(targets))
		targets, *into = append(targets, expression+" AS "+name), append(*into, name)
	}
	for _, r := range measured {
		names, restore := s.identify(r, address)
		defer restore()
		for _, column := range r.qualified(names) {
			target(&identity, column)
		}
		if len(measured) == 1 {
			conditions = append(conditions, r.qualified(names)[0]+" IS NOT NULL") // An outer join's blanks are not one row.
		}
	}
	target(&groups, "1")
	for _, group := range s.groups() {
		target(&groups, expressionSQL(group))
	}

	conditions = append(conditions, s.conditionsOf(call)...)
	if filter != "" {
		conditions = append(conditions, filter)
	}
	joined := s.inContext(fmt.Sprintf("SELECT %s FROM %s WHERE %s LIMIT %d", strings.Join(targets, ", "),
		fromSQL(s.statement.GetFromClause()...), strings.Join(conditions, " AND "), sampleRows))
	distinct := func(columns ...[]string) string {
		return "(SELECT count(*) FROM (SELECT DISTINCT " + strings.Join(slices.Concat(columns...), ", ") + " FROM probed) AS d)"
	}
	if len(s.groups()) == 0 {
		return fmt.Sprintf("SELECT coalesce(sum(n), 0), count(*), count(*), 1 FROM (SELECT count(*) AS n FROM (%s) AS probed GROUP BY %s) AS d",
			joined, strings.Join(identity, ", "))
	}
	return fmt.Sprintf("WITH probed AS (%s) SELECT (SELECT count(*) FROM probed), %s, %s, %s",
		joined, distinct(identity), distinct(identity, groups), distinct(groups))
}

// conditionsOf returns what a joined row must meet to make a difference to an aggregate.
func (s *scope) conditionsOf(call *pg.FuncCall) (conditions []string) {
	for _, argument := range call.GetArgs() {
		if functionOf(call) == "sum" {
			conditions = append(conditions, "CAST(("+expressionSQL(argument)+") AS text) <> '0'") // Zeros may repeat.
		} else {
			conditions = append(conditions, "("+expressionSQL(argument)+") IS NOT NULL")
		}
	}
	for _, condition := range []*pg.Node{s.statement.GetWhereClause(), call.GetAggFilter()} {
		if condition != nil {
			conditions = append(conditions, "("+expressionSQL(condition)+")")
		}
	}
	return conditions
}

// identify returns columns that tell a relation's rows apart: a key that is never NULL, or else a row's address.
// Failing both, it numbers the rows, by changing the tree until restore is called.
func (s *scope) identify(r *relation, address []string) (names []string, restore func()) {
	if r.table != nil {
		for _, key := range r.table.UniqueKeys {
			if !slices.ContainsFunc(key, func(name string) bool { return r.table.Column(name).Nullable }) {
				return key, func() {}
			}
		}
		if !r.isView() && len(address) > 0 {
			return address, func() {}
		}
	}

	// No planner moves a filter past the numbering, so the relation's own go inside.
	filters := append(s.filtersOn(r, conjuncts(s.statement.GetWhereClause())), "true")
	original := r.node.GetNode()
	numbered, err := pg.Parse(fmt.Sprintf("SELECT FROM (SELECT %s, row_number() OVER () AS probed_row FROM %s WHERE %s) AS %s",
		r.readableColumns(), fromSQL(r.node), strings.Join(filters, " AND "), identifier(r.alias)))
	if err == nil {
		r.node.Node = numbered.GetStmts()[0].GetStmt().GetSelectStmt().GetFromClause()[0].GetNode()
	}
	return []string{"probed_row"}, func() { r.node.Node = original }
}

// readableColumns spells out those of a table, since a star would include any that the login is not granted.
func (r *relation) readableColumns() string {
	if r.table == nil {
		return "*"
	}
	names := make([]string, len(r.columns))
	for i, readable := range r.columns {
		names[i] = readable.name
	}
	return identifiers(names)
}

func (r *relation) qualified(names []string) (columns []string) {
	for _, name := range names {
		columns = append(columns, identifier(r.alias)+"."+identifier(name))
	}
	return columns
}
