package sqlcheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// repeats counts the rows that an aggregate takes in: all of them, the distinct measured rows, the distinct pairs
// of a measured row and a group, and the groups.
type repeats struct {
	joined, distinct, inGroups, groups int
}

func (c *checker) countRepeats(s *scope, call *pg.FuncCall, measured []*relation) (counted repeats, ok bool) {
	var targets, identity, groups []string
	target := func(into *[]string, expression string) {
		name := fmt.Sprint("c", len(targets))
		targets, *into = append(targets, expression+" AS "+name), append(*into, name)
	}
	for _, r := range measured {
		columns, restore := r.identify()
		defer restore()
		for _, column := range columns {
			target(&identity, identifier(r.alias)+"."+column)
		}
	}
	target(&groups, "1")
	for _, group := range s.groups() {
		target(&groups, expressionSQL(group))
	}

	value := expressionSQL(call.GetArgs()[0])
	conditions := []string{"(" + value + ") IS NOT NULL"}
	if functionOf(call) == "sum" {
		conditions[0] = "CAST((" + value + ") AS text) <> '0'" // Zeros may repeat.
	}
	for _, condition := range []*pg.Node{s.statement.GetWhereClause(), call.GetAggFilter()} {
		if condition != nil {
			conditions = append(conditions, "("+expressionSQL(condition)+")")
		}
	}
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(targets, ", "), fromSQL(s.statement.GetFromClause()...), strings.Join(conditions, " AND "))
	for outer := s; outer != nil; outer = outer.outer {
		if with := outer.statement.GetWithClause(); with != nil {
			sql = withSQL(with) + " SELECT * FROM (" + sql + ") AS inside"
		}
	}
	distinct := func(columns ...[]string) string {
		return "(SELECT count(*) FROM (SELECT DISTINCT " + strings.Join(slices.Concat(columns...), ", ") + " FROM probed) AS d)"
	}
	rows, ok := c.probe(fmt.Sprintf("WITH probed AS (%s) SELECT (SELECT count(*) FROM probed), %s, %s, %s",
		sql, distinct(identity), distinct(identity, groups), distinct(groups)))
	if !ok {
		return counted, false
	}
	for i, count := range []*int{&counted.joined, &counted.distinct, &counted.inGroups, &counted.groups} {
		*count, _ = strconv.Atoi(*rows[0][i])
	}
	return counted, true
}

// identify returns columns that tell a relation's rows apart. For one that has no key that is never NULL, it
// numbers the rows, by changing the tree until restore is called.
func (r *relation) identify() (columns []string, restore func()) {
	for _, key := range r.keys {
		if r.table != nil && !slices.ContainsFunc(key, func(name string) bool { return r.table.Column(name).Nullable }) {
			for _, name := range key {
				columns = append(columns, identifier(name))
			}
			return columns, func() {}
		}
	}
	original, alias := r.node.GetNode(), identifier(r.alias)
	numbered, err := pg.Parse(fmt.Sprintf("SELECT FROM (SELECT *, row_number() OVER () AS probed_row FROM %s) AS %s", fromSQL(r.node), alias))
	if err == nil {
		r.node.Node = numbered.GetStmts()[0].GetStmt().GetSelectStmt().GetFromClause()[0].GetNode()
	}
	return []string{"probed_row"}, func() { r.node.Node = original }
}
