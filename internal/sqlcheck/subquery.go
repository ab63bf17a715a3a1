package sqlcheck

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// throughSubquery restates an aggregate over a subquery that only passes rows on, as if it stood within that
// subquery. It returns nil if anything in between could drop the repeated rows.
func (s *scope) throughSubquery(call *pg.FuncCall) (*scope, *pg.FuncCall) {
	if len(s.relations) == 0 || s.relations[0].scope == nil || s.statement.GetWhereClause() != nil || call.GetAggFilter() != nil {
		return nil, nil
	}
	r, inner := s.relations[0], *s.relations[0].scope
	within := inner.statement
	if len(within.GetGroupClause())+len(within.GetDistinctClause()) > 0 || within.GetLimitCount() != nil || len(within.GetTargetList()) != len(r.columns) {
		return nil, nil
	}
	var restated []*pg.Node
	for _, expression := range append(slices.Clone(call.GetArgs()), s.groups()...) {
		name := s.resolve(expression.GetColumnRef()).name
		i := slices.IndexFunc(r.columns, func(c column) bool { return c.name == name })
		if name == "" || i < 0 || hasAggregate(within.GetTargetList()[i]) {
			return nil, nil
		}
		restated = append(restated, within.GetTargetList()[i].GetResTarget().GetVal())
	}
	inner.statement = &pg.SelectStmt{
		WithClause: within.GetWithClause(), FromClause: within.GetFromClause(), WhereClause: within.GetWhereClause(), GroupClause: restated[1:],
	}
	return &inner, &pg.FuncCall{Funcname: call.GetFuncname(), Args: restated[:1], Funcformat: call.GetFuncformat()}
}
