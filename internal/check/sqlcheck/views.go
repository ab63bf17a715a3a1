package sqlcheck

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/sqltree"
)

var createView = regexp.MustCompile(`(?is)^\s*create\b.*?\bas\b`)

// view is the definition that some scopes belong to.
type view struct {
	name string
	// tables are the qualified names of those that it reads.
	tables []string
}

func (r *relation) isView() bool { return r.table != nil && r.table.Kind == "view" }

// place opens a note on something that the query's own text does not show.
func (s *scope) place() string {
	if s.view == nil {
		return ""
	}
	return "In the view " + s.view.name + ", "
}

// checkViewsBehind follows the columns of an aggregate's value into the views that they come from, and checks the
// aggregates that make them there. If addsUp is set, the value is summed.
func (c *checker) checkViewsBehind(s *scope, value *pg.Node, addsUp bool) {
	if !c.readsViews || !c.mayLookAt(value) {
		return
	}
	references, _ := columnsIn(value)
	for _, reference := range references {
		source := s.resolve(reference)
		if source.column() == nil {
			continue
		}
		c.openView(source.relation)
		if source.relation.scope == nil || source.column().value == nil {
			continue
		}
		inner := *source.relation.scope
		inner.groupsStayApart = !addsUp || s.keepsRowsApart(source.relation)
		c.checkColumnOf(&inner, source.column().value)
	}
}

func (c *checker) checkColumnOf(s *scope, value *pg.Node) {
	if !c.mayLookAt(value) {
		return
	}
	if !hasAggregate(value) {
		c.checkViewsBehind(s, value, !s.groupsStayApart)
		return
	}
	if s.view == nil {
		return // The query's own aggregates have had their turn.
	}
	sqltree.Walk(value, func(node proto.Message) bool {
		if call, ok := node.(*pg.FuncCall); ok {
			c.checkFanOut(s, call, "")
		}
		_, subquery := node.(*pg.SubLink)
		return !subquery
	})
}

// keepsRowsApart holds if no two rows of a relation fall into one group.
func (s *scope) keepsRowsApart(r *relation) bool {
	return !slices.ContainsFunc(s.undetermined(nil, s.groups()), func(other repeater) bool { return other.relation == r })
}

// openView gives a view the scope, keys and expressions that it would have as a subquery.
func (c *checker) openView(r *relation) {
	if !r.isView() || r.scope != nil {
		return
	}
	defined, known := c.views[r.table]
	if !known {
		defined = c.readView(r.table)
		c.views[r.table] = defined
	}
	if defined == nil {
		return
	}
	r.scope, r.keys = defined.scope, slices.Concat(r.keys, defined.keys)
	for i := range r.columns {
		if inner := defined.column(r.columns[i].name); inner != nil {
			r.columns[i].value = inner.value
		} else if len(defined.scope.relations) > 1 {
			c.giveUp("the columns of the view %s could not be followed into its definition", r.table.SQLName)
		}
	}
}

// readView returns nil if there is nothing to look into.
func (c *checker) readView(table *analyst.Table) *shape {
	subject := "the view " + table.SQLName
	definition, ok := c.definitionOf(table, subject)
	if !ok {
		return nil
	}
	// This finds the tables as the login's search path does, and shows whether the login may read them.
	opened := c.recall("SELECT 1 FROM (\n"+definition.Text+"\n) AS defined WHERE false", c.timeLeft)
	if opened.rejected {
		if hasJoin(definition.Select) {
			c.giveUp("%s joins tables that this login cannot read", subject)
		}
		return nil
	}
	if _, ok := c.need(opened, subject); !ok || !c.mayLookAt(definition.Select) {
		return nil
	}
	outside := &scope{view: &view{table.SQLName, opened.tables}, subqueries: map[*pg.SelectStmt]*shape{}, checker: c}
	return c.analyse(definition.Select, outside)
}

func (c *checker) definitionOf(table *analyst.Table, subject string) (sqltree.Query, bool) {
	var text string
	if c.dialect.DefinitionQuery != nil {
		rows, ok := c.need(c.recall(c.fold(c.dialect.DefinitionQuery(table)), c.timeLeft), subject)
		if !ok {
			return sqltree.Query{}, false
		}
		if len(rows) > 0 && rows[0][0] != nil {
			text = createView.ReplaceAllString(*rows[0][0], "")
		}
	}
	c.originals = append(c.originals, text)
	definition, err := c.parse(text)
	if err != nil {
		c.giveUp("the definition of %s could not be read", subject)
	}
	return definition, err == nil
}

func hasJoin(statement *pg.SelectStmt) (found bool) {
	sqltree.Walk(statement, func(node proto.Message) bool {
		_, isJoin := node.(*pg.JoinExpr)
		inner, _ := node.(*pg.SelectStmt)
		found = found || isJoin || len(inner.GetFromClause()) > 1
		return !found
	})
	return found
}
