// Package sqlcheck catches SQL that runs and is wrong.
//
// The statement and the catalog raise a suspicion, and where they cannot settle it, a small further query does.
// Those probes meet the same guard and grants as any query. A check that cannot finish says so, since silence
// would read as a clean result.
package sqlcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	NullValues      = "null_values"
	NumberAsDate    = "number_as_date"
	TextAsNumber    = "text_as_number"
	PartialPeriod   = "partial_period"
)

const (
	maxReasons = 3
	maxNotes   = 10
	// maxEffort counts the nodes of the statement that checks look at. A long query of an analyst's takes a few thousand.
	maxEffort = 200_000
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

// Sources are what the checks consult, all of one login.
type Sources struct {
	// Catalog is called only if the query reads a table. It returns nil if there is none to be had.
	Catalog   func() Catalog
	Warehouse Warehouse
	Learnt    *Learnt
}

type checker struct {
	Sources
	ctx          context.Context
	query        analyst.Query
	dialect      *warehouse.Dialect
	foundNothing bool
	readsViews   bool
	// originals are the query, its views and the names of its tables, as the warehouse spells them.
	originals []string
	probed    map[string]answer
	// timeLeft is how long probes may still run. Waiting for a connection takes none of it.
	timeLeft time.Duration
	notes    []analyst.Note
	// reasons say why some checks did not finish.
	reasons []string
	effort  *effort.Meter
	// These remember what has been worked out of a node or a table.
	sizes  map[proto.Message]int
	kinds  map[*pg.Node]kind
	tables map[string]*analyst.Table
	views  map[*analyst.Table]*shape
}

// Check gives a query that has run its notes, and records how far the checks got.
func Check(ctx context.Context, query *analyst.Query, sources Sources) {
	query.Notes, query.Checks = []analyst.Note{}, analyst.ChecksSkipped
	if query.Error != nil {
		query.ChecksReason = "the query has no result"
		return
	}
	probing, cancel := withProbeDeadline(ctx, *query)
	defer cancel()
	c := newChecker(probing, *query, sources)
	statement, err := c.parse(query.SQL)
	if err != nil {
		query.ChecksReason = "the checks read SQL with PostgreSQL's parser, which cannot read this statement"
		return
	}
	if len(query.Tables) > 0 && sources.Catalog() == nil {
		query.ChecksReason = "the warehouse's catalog could not be read"
		return
	}

	c.analyse(statement.Select, nil)
	switch {
	case c.effort.IsSpent() && probing.Err() != nil:
		c.giveUp("the checks were stopped")
	case c.effort.IsSpent():
		c.giveUp("the statement is too intricate to check in full")
	case len(c.notes) >= maxNotes:
		c.giveUp("the checks stop after %d notes", maxNotes)
	}
	query.Notes, query.Checks, query.ChecksReason = c.notes, analyst.ChecksDone, strings.Join(c.reasons, "; ")
	if len(c.reasons) > 0 {
		query.Checks = analyst.ChecksPartial
	}
}

func newChecker(ctx context.Context, query analyst.Query, sources Sources) *checker {
	c := &checker{
		Sources: sources, ctx: ctx, query: query, dialect: sources.Warehouse.Dialect(),
		foundNothing: foundNothing(query),
		originals:    []string{query.SQL},
		notes:        []analyst.Note{},
		effort:       effort.New(ctx, maxEffort),
		probed:       map[string]answer{},
		sizes:        map[proto.Message]int{},
		kinds:        map[*pg.Node]kind{},
		tables:       map[string]*analyst.Table{},
		views:        map[*analyst.Table]*shape{},
	}
	c.timeLeft = probeTime + timesTheQuery*c.queryTime()
	return c
}

// giveUp records why a check has no verdict.
func (c *checker) giveUp(format string, args ...any) {
	reason := c.unfoldQuoted(fmt.Sprintf(format, args...))
	if len(c.reasons) < maxReasons && !slices.Contains(c.reasons, reason) {
		c.reasons = append(c.reasons, reason)
	}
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
		case *pg.Node:
			if subquery := excluded(node); subquery != nil {
				c.checkExclusion(s, subquery)
			}
		case *pg.FuncCall:
			c.checkFanOut(s, node, labelAbove(above))
			c.checkDateFunction(s, node)
		case *pg.A_Expr:
			c.checkNullConstant(node)
			c.checkDivision(s, node, above)
			c.checkComparisons(s, node, above)
		}
		above = append(above, node)
		sqltree.Children(node, visit)
		above = above[:len(above)-1]
	}
	visit(s.statement)
	c.checkSeries(s)
}

// labelAbove returns the name of the column that an expression is the whole of, if it has one.
func labelAbove(above []proto.Message) string {
	// The nearest of above is the Node that wraps the expression.
	target, _ := above[max(0, len(above)-2)].(*pg.ResTarget)
	return target.GetName()
}

func (c *checker) checkComparisons(s *scope, expression *pg.A_Expr, above []proto.Message) {
	for _, compared := range comparisons(s, expression) {
		if !c.mayLookAt(compared.subject) || !c.mayLookAt(compared.value) {
			return
		}
		if c.checkNumberAgainstDate(compared) || c.checkTextAgainstNumber(compared) {
			continue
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
	if note := (analyst.Note{Code: code, Message: c.unfoldQuoted(message)}); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}
