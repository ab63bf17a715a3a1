// Package sqlcheck catches SQL that runs and is wrong.
//
// The statement and the catalog raise a suspicion, and where they cannot settle it, a small further query does.
// Those probes meet the same guard and grants as any query. A probe that fails or takes too long costs a note at most.
package sqlcheck

import (
	"context"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

// The codes of the notes.
const (
	FanOut          = "fan_out"
	NoSuchValue     = "no_such_value"
	IntegerDivision = "integer_division"
	CutsLastDay     = "cuts_last_day"
)

const (
	maxProbes = 16
	// The probes of one query share a deadline: this, and twice what the query itself took.
	probeTime = 3 * time.Second
)

// Catalog finds a table by its schema.name, or returns nil.
type Catalog interface {
	Table(qualifiedName string) *analyst.Table
}

// Warehouse runs probes.
type Warehouse interface {
	Dialect() *warehouse.Dialect
	Query(ctx context.Context, sql string) (analyst.Query, error)
}

type checker struct {
	ctx       context.Context
	query     analyst.Query
	catalog   func() Catalog
	warehouse Warehouse
	dialect   *warehouse.Dialect
	probed    map[string][]analyst.Row
	notes     []analyst.Note
}

// Notes returns the warnings on a query that has run. It asks for the catalog only if the query reads a table.
func Notes(ctx context.Context, query analyst.Query, catalog func() Catalog, probes Warehouse) []analyst.Note {
	c := &checker{query: query, catalog: catalog, warehouse: probes, probed: map[string][]analyst.Row{}, notes: []analyst.Note{}}
	if query.Error != nil || !mayNeedNotes(query) {
		return c.notes
	}
	c.dialect = probes.Dialect()
	if c.dialect.FoldCase != nil {
		c.query, c.catalog = foldCase(c.dialect, query, catalog)
	}
	statement, err := sqltree.Parse(c.query.SQL)
	if err != nil {
		return c.notes
	}
	var cancel context.CancelFunc
	c.ctx, cancel = context.WithTimeout(ctx, probeTime+2*time.Duration(query.DurationMS)*time.Millisecond)
	defer cancel()
	c.analyse(statement.Select, nil)
	return c.notes
}

// mayNeedNotes spares parsing a statement that found something, and has no call, division or inequality.
func mayNeedNotes(query analyst.Query) bool {
	return strings.ContainsAny(query.SQL, "/(<>!") || foundNothing(query) || strings.Contains(strings.ToLower(query.SQL), "between")
}

// check looks at one SELECT. Those nested in it have their own turn.
func (c *checker) check(s *scope) {
	nothingFound := foundNothing(c.query)
	var visit func(node proto.Message, above []proto.Message)
	visit = func(node proto.Message, above []proto.Message) {
		switch node := node.(type) {
		case *pg.WithClause, *pg.RangeSubselect:
			return
		case *pg.SelectStmt:
			if node != s.statement {
				c.analyse(node, s)
				return
			}
		case *pg.FuncCall:
			c.checkFanOut(s, node)
		case *pg.A_Expr:
			c.checkDivision(s, node, above)
			for _, comparison := range comparisons(s, node) {
				c.checkLastDay(comparison)
				if comparison.looksMisspelt() {
					c.checkText(comparison)
				} else if nothingFound && !isNegated(above) {
					c.checkValue(comparison)
				}
			}
		}
		sqltree.Children(node, func(child proto.Message) { visit(child, append(above, node)) })
	}
	visit(s.statement, nil)
}

func (c *checker) note(code, message string) {
	if note := (analyst.Note{Code: code, Message: message}); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// probe reports ok only if the statement ran.
func (c *checker) probe(sql string) (rows []analyst.Row, ok bool) {
	rows, done := c.probed[sql]
	if !done && len(c.probed) < maxProbes && c.ctx.Err() == nil {
		if query, err := c.warehouse.Query(c.ctx, sql); err == nil && query.Error == nil {
			rows = append([]analyst.Row{}, query.Kept...)
		}
		c.probed[sql] = rows
	}
	return rows, rows != nil
}

// noRow reports whether a probe shows that no row meets a condition.
func (c *checker) noRow(from, condition string) bool {
	rows, ok := c.probe("SELECT 1 FROM " + from + " WHERE " + condition + " LIMIT 1")
	return ok && len(rows) == 0
}
