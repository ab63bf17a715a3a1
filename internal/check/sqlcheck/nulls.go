package sqlcheck

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst/internal/sqltree"
)

// checkNullConstant looks for = NULL, and for a NULL in the list after NOT IN.
func (c *checker) checkNullConstant(test *pg.A_Expr) {
	isNull := func(value *pg.Node) bool { return value.GetAConst().GetIsnull() }
	operator := sqltree.LastName(test.GetName())
	comparesNull := test.GetKind() == pg.A_Expr_Kind_AEXPR_OP && mirrored[operator] != "" && isNull(test.GetRexpr())
	excludesNull := operator == "<>" && slices.ContainsFunc(test.GetRexpr().GetList().GetItems(), isNull)
	if (comparesNull || excludesNull) && c.mayLookAt(test) {
		c.note(NullValues, quoted(&pg.Node{Node: &pg.Node_AExpr{AExpr: test}})+
			" is never true, since nothing equals or differs from NULL. Use IS NULL or IS NOT NULL.")
	}
}

// excluded returns the subquery of NOT IN or of <> ALL, or nil.
func excluded(node *pg.Node) *pg.SelectStmt {
	link := node.GetSubLink()
	if link.GetSubLinkType() == pg.SubLinkType_ALL_SUBLINK && sqltree.LastName(link.GetOperName()) == "<>" {
		return link.GetSubselect().GetSelectStmt()
	}
	if node.GetBoolExpr().GetBoolop() != pg.BoolExprType_NOT_EXPR {
		return nil
	}
	link = node.GetBoolExpr().GetArgs()[0].GetSubLink()
	if link.GetSubLinkType() != pg.SubLinkType_ANY_SUBLINK {
		return nil
	}
	return link.GetSubselect().GetSelectStmt()
}

// checkExclusion asks whether the subquery after NOT IN has a NULL, with which no row passes.
func (c *checker) checkExclusion(s *scope, subquery *pg.SelectStmt) {
	list := c.analyse(subquery, s)
	if len(list.columns) != 1 || !c.mayLookAt(subquery) || list.scope.isNeverNull(list.columns[0]) {
		return
	}
	subject := "the subquery after NOT IN"
	if value := list.columns[0].value; value != nil {
		subject = quoted(value) + " in " + subject
	}
	sql := fmt.Sprintf("WITH listed (v) AS (%s) SELECT 1 FROM listed WHERE v IS NULL LIMIT 1", sqltree.Deparse(subquery))
	if rows, _ := c.probe(s.inContext(sql), subject); len(rows) > 0 {
		c.note(NullValues, fmt.Sprintf("There are NULLs in %s, so no row passes that test. Use NOT EXISTS, or leave the NULLs out.", subject))
	}
}

// isNeverNull trusts NOT NULL only in a lone table, since an outer join makes NULLs of its own.
func (s *scope) isNeverNull(listed column) bool {
	return len(s.relations) == 1 && s.relations[0].table != nil && listed.source != nil && !listed.source.Nullable
}

// checkNullForNothing reports whether a column was searched for 0, false or empty text, and holds NULL instead.
func (c *checker) checkNullForNothing(compared comparison) bool {
	isNothing := slices.Contains([]string{"0", "0.0", "0.00", "''", "false"}, expressionSQL(compared.value))
	if !isNothing || compared.operator != "=" || compared.subject.GetColumnRef() == nil || !compared.column.source.Nullable {
		return false
	}
	if !c.noRow(compared, compared.with("=")) {
		return false
	}
	subject := expressionSQL(compared.subject)
	hasNulls, _ := c.anyRow(compared, subject+" IS NULL")
	if hasNulls {
		c.note(NullValues, fmt.Sprintf("No row of %s has %s, but some have NULL there, which equals nothing. If those are meant, use `%s IS NULL`.",
			compared.column.table.SQLName, compared, subject))
	}
	return hasNulls
}
