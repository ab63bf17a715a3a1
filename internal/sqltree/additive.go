package sqltree

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Additivity is whether a column's rows may be added up. The worse ones are greater.
type Additivity int

// A table's own column is taken to be Additive, since nothing shows otherwise.
const (
	Additive Additivity = iota
	// Distinct is a distinct count or sum of the outermost SELECT. It adds up if no two rows count the same thing.
	Distinct
	// InnerDistinct is one that a subquery or a WITH query made.
	InnerDistinct
	// Quotient is an average, or is divided by something that differs from row to row.
	Quotient
	// Statistic is a minimum, a median or the like, or comes from a window.
	Statistic
)

var (
	averages   = []string{"avg", "mean"}
	statistics = []string{
		"min", "max", "median", "mode", "percentile", "percentile_cont", "percentile_disc", "corr",
		"stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp",
	}
	distinctCounts = []string{"approx_count_distinct", "approx_distinct", "hll_cardinality"}
)

// Additivity judges the column with a place and a name. Like Origins, it follows names and not scopes.
func (q Query) Additivity(place int, name string) Additivity {
	judge := additivityJudge{defined: definitionsIn(q.Select), seen: map[visit]bool{}}
	if expressions := expressionsAt(q.Select, place); len(expressions) > 0 {
		return judge.worst(expressions, position{})
	}
	return judge.worst(judge.defined[strings.ToLower(name)], position{isInner: true})
}

// position is what lies between an expression and the result.
type position struct {
	isInner bool
	// isSummed is set below a sum, where a rate or a maximum is what each row gives, as in sum(amount / rate).
	isSummed bool
}

type visit struct {
	node *pg.Node
	position
}

type additivityJudge struct {
	defined map[string][]*pg.Node
	seen    map[visit]bool
}

func (j additivityJudge) worst(nodes []*pg.Node, at position) (worst Additivity) {
	for _, node := range nodes {
		if next := (visit{node, at}); node != nil && !j.seen[next] {
			j.seen[next] = true
			worst = max(worst, j.judge(node, at))
		}
	}
	return worst
}

func (j additivityJudge) judge(node *pg.Node, at position) Additivity {
	switch inner := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		at.isInner = true
		return j.worst(j.defined[strings.ToLower(LastName(inner.ColumnRef.GetFields()))], at)
	case *pg.Node_SubLink:
		at.isInner = true
		return j.worst(expressionsAt(inner.SubLink.GetSubselect().GetSelectStmt(), 0), at)
	case *pg.Node_FuncCall:
		return j.judgeCall(inner.FuncCall, at)
	case *pg.Node_AExpr:
		if LastName(inner.AExpr.GetName()) == "/" && !isFixed(inner.AExpr.GetRexpr()) && !at.isSummed {
			return Quotient
		}
	}
	return j.worst(operands(node), at)
}

func (j additivityJudge) judgeCall(call *pg.FuncCall, at position) Additivity {
	name := strings.ToLower(LastName(call.GetFuncname()))
	isDistinct := call.GetAggDistinct() || slices.Contains(distinctCounts, name)
	switch {
	case slices.Contains(averages, name) && !at.isSummed:
		return Quotient
	case (slices.Contains(statistics, name) || call.GetOver() != nil) && !at.isSummed:
		return Statistic
	case isDistinct && at.isInner:
		return InnerDistinct
	case isDistinct:
		return Distinct
	case name == "count":
		return Additive
	}
	at.isSummed = at.isSummed || name == "sum" || name == "total"
	return j.worst(call.GetArgs(), at)
}

// operands are the expressions whose values make that of a cast, of arithmetic or of a choice.
func operands(node *pg.Node) (parts []*pg.Node) {
	switch inner := node.GetNode().(type) {
	case *pg.Node_TypeCast:
		return []*pg.Node{inner.TypeCast.GetArg()}
	case *pg.Node_AExpr:
		isArithmetic := slices.Contains([]string{"+", "-", "*", "/"}, LastName(inner.AExpr.GetName()))
		if isArithmetic || inner.AExpr.GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF {
			return []*pg.Node{inner.AExpr.GetLexpr(), inner.AExpr.GetRexpr()}
		}
	case *pg.Node_CoalesceExpr:
		return inner.CoalesceExpr.GetArgs()
	case *pg.Node_MinMaxExpr:
		return inner.MinMaxExpr.GetArgs()
	case *pg.Node_CaseExpr:
		for _, when := range inner.CaseExpr.GetArgs() {
			parts = append(parts, when.GetCaseWhen().GetResult())
		}
		return append(parts, inner.CaseExpr.GetDefresult())
	}
	return parts
}

// isFixed holds for a divisor that is made of typed numbers, such as the 100 of cents or a period's days.
func isFixed(node *pg.Node) bool {
	if node == nil || node.GetAConst() != nil {
		return true
	}
	parts := operands(node)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part *pg.Node) bool { return !isFixed(part) })
}
