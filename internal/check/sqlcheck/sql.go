package sqlcheck

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/sqltree"
)

// deparse writes a statement back as SQL. On failure it gives "", which makes its probe fail.
func deparse(statement *pg.SelectStmt) string {
	statement.LimitOption, statement.Op = pg.LimitOption_LIMIT_OPTION_DEFAULT, pg.SetOperation_SETOP_NONE
	return sqltree.Deparse(statement)
}

func expressionSQL(expression *pg.Node) string {
	return strings.TrimPrefix(deparse(&pg.SelectStmt{TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(expression, 0)}}), "SELECT ")
}

// quoted is an expression as a note shows it.
func quoted(expression *pg.Node) string {
	return "`" + analyst.Clip(expressionSQL(expression), 120) + "`"
}

func quotedCall(call *pg.FuncCall) string {
	return quoted(&pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}})
}

func fromSQL(items ...*pg.Node) string {
	_, from, _ := strings.Cut(deparse(&pg.SelectStmt{FromClause: items}), "FROM ")
	return from
}

func withSQL(with *pg.WithClause) string {
	return strings.TrimSuffix(strings.TrimSpace(deparse(&pg.SelectStmt{WithClause: with})), "SELECT")
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func identifiers(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = identifier(name)
	}
	return strings.Join(quoted, ", ")
}

// columnsIn returns an expression's column references. It reports opaque if there is a subquery, which it skips.
func columnsIn(expression *pg.Node) (references []*pg.ColumnRef, opaque bool) {
	sqltree.Walk(expression, func(node proto.Message) bool {
		if reference, ok := node.(*pg.ColumnRef); ok {
			references = append(references, reference)
		}
		_, subquery := node.(*pg.SubLink)
		opaque = opaque || subquery
		return !subquery
	})
	return references, opaque
}

func isConstant(expression *pg.Node) bool {
	references, opaque := columnsIn(expression)
	return len(references) == 0 && !opaque && !hasAggregate(expression)
}

var aggregates = map[string]bool{
	"sum": true, "avg": true, "count": true, "min": true, "max": true, "array_agg": true, "string_agg": true,
	"group_concat": true, "listagg": true, "any_value": true, "max_by": true, "min_by": true, "median": true,
	"approx_distinct": true, "approx_count_distinct": true, "approx_percentile": true,
}

func hasAggregate(expression *pg.Node) (found bool) {
	sqltree.Walk(expression, func(node proto.Message) bool {
		call, _ := node.(*pg.FuncCall)
		found = found || aggregates[sqltree.LastName(call.GetFuncname())] && call.GetOver() == nil
		_, subquery := node.(*pg.SubLink)
		return !subquery
	})
	return found
}

// conjuncts splits a condition at its ANDs.
func conjuncts(condition *pg.Node) (parts []*pg.Node) {
	if condition.GetBoolExpr().GetBoolop() != pg.BoolExprType_AND_EXPR {
		return []*pg.Node{condition}
	}
	for _, part := range condition.GetBoolExpr().GetArgs() {
		parts = append(parts, conjuncts(part)...)
	}
	return parts
}

// textOf returns the text of a string constant, under any casts.
func textOf(expression *pg.Node) (text string, ok bool) {
	constant := withoutCasts(expression).GetAConst().GetSval()
	return constant.GetSval(), constant != nil
}

func withoutCasts(expression *pg.Node) *pg.Node {
	for expression.GetTypeCast() != nil {
		expression = expression.GetTypeCast().GetArg()
	}
	return expression
}

// isCondition holds for an expression that is true or false.
func isCondition(expression *pg.Node) bool {
	operation := expression.GetAExpr()
	switch {
	case operation == nil:
		return expression.GetBoolExpr() != nil || expression.GetNullTest() != nil || expression.GetBooleanTest() != nil
	case operation.GetKind() == pg.A_Expr_Kind_AEXPR_OP:
		return mirrored[sqltree.LastName(operation.GetName())] != ""
	}
	return operation.GetKind() != pg.A_Expr_Kind_AEXPR_NULLIF
}
