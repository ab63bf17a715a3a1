package sqlcheck

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst/internal/sqltree"
)

// maxRestatedBytes stops an expression from doubling in each of a chain of subqueries.
const maxRestatedBytes = 32 << 10

// throughSubquery restates an aggregate over a subquery that only passes rows on, as if it stood within that
// subquery. It returns nil if anything in between could drop the repeated rows.
func (s *scope) throughSubquery(call *pg.FuncCall) (*scope, *pg.FuncCall) {
	if len(s.relations) == 0 || s.relations[0].scope == nil {
		return nil, nil
	}
	inner := *s.relations[0].scope
	within := inner.statement
	if len(within.GetGroupClause())+len(within.GetDistinctClause()) > 0 || within.GetLimitCount() != nil {
		return nil, nil
	}
	original := &pg.SelectStmt{
		TargetList:  []*pg.Node{{Node: &pg.Node_FuncCall{FuncCall: call}}},
		WhereClause: s.statement.GetWhereClause(),
		GroupClause: s.groups(),
	}
	if !s.checker.mayLookAt(original) {
		return nil, nil
	}
	restated := proto.CloneOf(original)
	if !s.substitute(restated) {
		return nil, nil
	}
	if proto.Size(restated) > maxRestatedBytes {
		s.checker.giveUp("%s is too intricate to follow into its subqueries", quotedCall(call))
		return nil, nil
	}
	inner.groupsStayApart, inner.joinedFurther = s.groupsStayApart, s.joinedFurther
	conditions := slices.DeleteFunc([]*pg.Node{within.GetWhereClause(), restated.GetWhereClause()}, func(n *pg.Node) bool { return n == nil })
	inner.statement = &pg.SelectStmt{WithClause: within.GetWithClause(), FromClause: within.GetFromClause(), GroupClause: restated.GetGroupClause()}
	if len(conditions) > 0 {
		inner.statement.WhereClause = pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, conditions, 0)
	}
	return &inner, restated.GetTargetList()[0].GetFuncCall()
}

// alone is the scope with only one of its relations, and only the filters on that one.
func (s *scope) alone(r *relation) *scope {
	lone := *s
	lone.relations, lone.joinedFurther = []*relation{r}, true
	lone.statement = &pg.SelectStmt{WithClause: s.statement.GetWithClause()}
	if filters := s.conditionsOn(r, s.conditions()); len(filters) > 0 {
		lone.statement.WhereClause = pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, filters, 0)
	}
	return &lone
}

// substitute replaces each column of the scope's one subquery by its expression, if all are computed row by row.
func (s *scope) substitute(tree proto.Message) (ok bool) {
	ok = true
	sqltree.Walk(tree, func(message proto.Message) bool {
		node, _ := message.(*pg.Node)
		if node.GetColumnRef() == nil {
			ok = ok && node.GetSubLink() == nil
			return ok
		}
		found := s.resolve(node.GetColumnRef())
		ok = ok && found.relation == s.relations[0] && found.column() != nil
		ok = ok && s.checker.mayLookAt(found.column().value) && isRowByRow(found.column().value)
		if ok {
			node.Node = found.column().value.GetNode()
		}
		return false
	})
	return ok
}

func isRowByRow(expression *pg.Node) bool {
	windowed := false
	sqltree.Walk(expression, func(node proto.Message) bool {
		call, _ := node.(*pg.FuncCall)
		windowed = windowed || call.GetOver() != nil
		return true
	})
	return expression != nil && !windowed && !hasAggregate(expression)
}

// constantBehind sees through a column of a subquery that only names constants, such as a period's bounds.
func (s *scope) constantBehind(expression *pg.Node) *pg.Node {
	found := s.resolve(expression.GetColumnRef())
	if c := found.column(); c != nil && c.value != nil && found.relation.scope != nil && len(found.relation.scope.relations) == 0 {
		return c.value
	}
	return expression
}
