package eval

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/agent"
	"analyst/internal/sqltree"
)

// mostTies is how many rows past a gold query's limit are looked at.
const mostTies = 500

// ranking is a gold query's rows, followed by those past its limit that tie with its last.
type ranking struct {
	rows [][]cell
	// places has each row's place in the order. Rows that tie have the same.
	places []int
}

// rank runs a sorted gold query again, past its limit and with the keys that it sorts by, which it need not select.
// The ranking is empty if the query has no order, or is beyond the parser.
func rank(ctx context.Context, warehouse agent.Warehouse, gold analyst.Query) (ranking, error) {
	sql, keys := withSortKeys(gold)
	if sql == "" || gold.RowCount == 0 {
		return ranking{}, nil
	}
	more, err := warehouse.Query(ctx, sql)
	if err != nil || more.Error != nil || more.RowCount < gold.RowCount {
		return ranking{}, err
	}

	var r ranking
	rows := rowsOf(columnsOf(more))
	place := 0
	for i, row := range rows {
		if i > 0 && slices.ContainsFunc(keys, func(key int) bool { return row[key].compare(rows[i-1][key]) != 0 }) {
			if i >= gold.RowCount {
				break
			}
			place = i
		}
		r.rows = append(r.rows, row[:len(gold.Columns)])
		r.places = append(r.places, place)
	}
	return r, nil
}

// withSortKeys returns the SQL, and the columns of its result that are the keys.
func withSortKeys(gold analyst.Query) (sql string, keys []int) {
	parsed, err := sqltree.Parse(gold.SQL)
	if err != nil || len(parsed.Select.GetSortClause()) == 0 || parsed.Select.GetLimitOffset() != nil {
		return "", nil
	}
	statement := parsed.Select
	width := len(gold.Columns)
	for _, sort := range statement.GetSortClause() {
		expression := sort.GetSortBy().GetNode()
		key := selectedAs(gold, expression)
		if key < 0 {
			if len(statement.GetTargetList()) == 0 {
				return "", nil // It is a union, which takes no further column.
			}
			target := pg.MakeResTargetNodeWithNameAndVal("sort_key", expression, 0)
			statement.TargetList = append(statement.TargetList, target)
			key = width
			width++
		}
		keys = append(keys, key)
	}
	if statement.GetLimitCount() != nil {
		statement.LimitCount = pg.MakeAConstIntNode(int64(gold.RowCount+mostTies), 0)
	}

	tree, err := pg.Parse("SELECT") // For its version, which the deparser wants.
	if err != nil {
		return "", nil
	}
	tree.Stmts[0].Stmt.Node = &pg.Node_SelectStmt{SelectStmt: statement}
	sql, _ = pg.Deparse(tree) // On failure it is empty.
	return sql, keys
}

// selectedAs returns the column that a sort key names by its number or its name, or -1.
func selectedAs(gold analyst.Query, key *pg.Node) int {
	if number := key.GetAConst().GetIval(); number != nil {
		return int(number.GetIval()) - 1
	}
	if name := key.GetColumnRef().GetFields(); len(name) == 1 {
		return slices.IndexFunc(gold.Columns, func(c analyst.Column) bool { return c.Name == sqltree.LastName(name) })
	}
	return -1
}

// admits reports whether some rows are the gold's, but for a choice or an order among those that tie.
func (r ranking) admits(rows [][]cell, limit int, ordered bool) bool {
	lastPlace := r.places[limit-1]
	if _, hasAllAbove := without(slices.Clone(rows), slices.Clone(r.rows[:lastPlace])); !hasAllAbove {
		return false
	}
	for i := 0; ordered && i < len(rows); i++ {
		tied := r.rows[r.places[i]:]
		at := slices.IndexFunc(tied, func(row []cell) bool { return equalCells(row, rows[i]) })
		if at < 0 || r.places[r.places[i]+at] != r.places[i] {
			return false
		}
	}
	return true
}
