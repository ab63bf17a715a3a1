// Package sqlcheck catches SQL that runs and is wrong.
//
// The statement and the catalog raise a suspicion, and where they cannot settle it, a small further query does.
// Those probes meet the same guard and grants as any query. A probe that fails or takes too long costs a note at most.
package sqlcheck

import (
	"context"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/effort"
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
	maxNotes  = 10
	// maxEffort counts the nodes of the statement that checks look at. A long query of an analyst's takes a few thousand.
	maxEffort = 200_000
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
	ctx          context.Context
	query        analyst.Query
	catalog      func() Catalog
	warehouse    Warehouse
	dialect      *warehouse.Dialect
	foundNothing bool
	probed       map[string][]analyst.Row
	notes        []analyst.Note
	effort       *effort.Meter
	// sizes and kinds remember what has been worked out of a node.
	sizes map[proto.Message]int
	kinds map[*pg.Node]kind
}

// Notes returns the warnings on a query that has run. It asks for the catalog only if the query reads a table.
func Notes(ctx context.Context, query analyst.Query, catalog func() Catalog, probes Warehouse) []analyst.Note {
	if query.Error != nil {
		return []analyst.Note{}
	}
	c := &checker{
		query: query, catalog: catalog, warehouse: probes, dialect: probes.Dialect(),
		notes:  []analyst.Note{},
		effort: effort.New(ctx, maxEffort),
		probed: map[string][]analyst.Row{},
		sizes:  map[proto.Message]int{},
		kinds:  map[*pg.Node]kind{},
	}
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
	c.foundNothing = foundNothing(query)
	c.analyse(statement.Select, nil)
	return c.notes
}

// mayLookAt charges for one pass over a part of the statement, and reports whether checking goes on.
func (c *checker) mayLookAt(node proto.Message) bool {
	return len(c.notes) < maxNotes && c.effort.Spend(c.sizeOf(node))
}

func (c *checker) sizeOf(node proto.Message) int {
	size, known := c.sizes[node]
	if !known {
		size = 1
		sqltree.Children(node, func(child proto.Message) { size += c.sizeOf(child) })
		c.sizes[node] = size
	}
	return size
}

// check looks at one SELECT. Those nested in it have their own turn.
func (c *checker) check(s *scope) {
	var above []proto.Message
	var visit func(node proto.Message)
	visit = func(node proto.Message) {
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
			c.checkComparisons(s, node, above)
		}
		above = append(above, node)
		sqltree.Children(node, visit)
		above = above[:len(above)-1]
	}
	visit(s.statement)
}

func (c *checker) checkComparisons(s *scope, expression *pg.A_Expr, above []proto.Message) {
	for _, compared := range comparisons(s, expression) {
		if !c.mayLookAt(compared.subject) || !c.mayLookAt(compared.value) {
			return
		}
		c.checkLastDay(compared)
		if compared.looksMisspelt() {
			c.checkText(compared)
		} else if c.foundNothing && !isNegated(above) {
			c.checkValue(compared)
		}
	}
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
