package sqltree

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

// Origin is how a query makes the values of one of its columns. Conditions, such as those of CASE and FILTER, only
// choose among values, and are no part of it.
type Origin struct {
	// Constants are the numbers that were typed as values, and Operands those typed into arithmetic.
	Constants, Operands []float64
	// Functions are those that the values pass through, in lower case.
	Functions []string
	// Columns are the names that the values are taken from, in lower case.
	Columns []string
	Divides bool
	// CountsDistinct is set for count(DISTINCT …).
	CountsDistinct bool
}

// Origins returns the origin of each of a result's columns. It follows names, not scopes: where two subqueries have
// a column of one name, both count.
func (q Query) Origins(names []string) []Origin {
	defined := definitionsIn(q.Select)
	origins := make([]Origin, len(names))
	for place, name := range names {
		tracer := originTracer{Origin: &origins[place], defined: defined, seen: map[*pg.Node]bool{}}
		expressions := expressionsAt(q.Select, place)
		if len(expressions) == 0 {
			expressions = defined[strings.ToLower(name)]
		}
		tracer.followAll(expressions, false)
	}
	return origins
}

// expressionsAt returns what fills a column, in each row of VALUES and each arm of a UNION. A * hides them.
func expressionsAt(statement *pg.SelectStmt, place int) (expressions []*pg.Node) {
	if statement.GetLarg() != nil {
		return append(expressionsAt(statement.GetLarg(), place), expressionsAt(statement.GetRarg(), place)...)
	}
	for _, row := range statement.GetValuesLists() {
		if items := row.GetList().GetItems(); place < len(items) {
			expressions = append(expressions, items[place])
		}
	}
	targets := statement.GetTargetList()
	if place < len(targets) && !slices.ContainsFunc(targets[:place+1], isStar) {
		expressions = append(expressions, targets[place].GetResTarget().GetVal())
	}
	return expressions
}

func isStar(target *pg.Node) bool {
	reference := target.GetResTarget().GetVal().GetColumnRef()
	return reference != nil && LastName(reference.GetFields()) == ""
}

// definitionsIn maps each name that a query gives to a column to the expressions behind it.
func definitionsIn(root *pg.SelectStmt) map[string][]*pg.Node {
	defined := map[string][]*pg.Node{}
	define := func(name string, expressions ...*pg.Node) {
		name = strings.ToLower(name)
		defined[name] = append(defined[name], expressions...)
	}
	defineAll := func(names []string, statement *pg.SelectStmt) {
		for place, name := range names {
			define(name, expressionsAt(statement, place)...)
		}
	}
	Walk(root, func(node proto.Message) bool {
		switch node := node.(type) {
		case *pg.CommonTableExpr:
			defineAll(Names(node.GetAliascolnames()), node.GetCtequery().GetSelectStmt())
		case *pg.RangeSubselect:
			defineAll(Names(node.GetAlias().GetColnames()), node.GetSubquery().GetSelectStmt())
		case *pg.RangeFunction:
			for _, name := range Names(node.GetAlias().GetColnames()) {
				define(name, node.GetFunctions()...)
			}
		case *pg.SelectStmt:
			defineAll(ownNames(node), node)
		}
		return true
	})
	delete(defined, "")
	return defined
}

// ownNames are the names that a statement gives its columns. A UNION takes those of its first arm.
func ownNames(statement *pg.SelectStmt) (names []string) {
	for statement.GetLarg() != nil {
		statement = statement.GetLarg()
	}
	for _, target := range statement.GetTargetList() {
		names = append(names, target.GetResTarget().GetName())
	}
	if rows := statement.GetValuesLists(); len(rows) > 0 {
		for place := range rows[0].GetList().GetItems() {
			names = append(names, fmt.Sprint("column", place+1))
		}
	}
	return names
}

type originTracer struct {
	*Origin
	defined map[string][]*pg.Node
	seen    map[*pg.Node]bool
}

func (t originTracer) followAll(nodes []*pg.Node, isOperand bool) {
	for _, node := range nodes {
		t.follow(node, isOperand)
	}
}

func (t originTracer) follow(node *pg.Node, isOperand bool) {
	if node == nil || t.seen[node] {
		return
	}
	t.seen[node] = true
	switch inner := node.GetNode().(type) {
	case *pg.Node_AConst:
		t.addNumber(inner.AConst, isOperand)
	case *pg.Node_ColumnRef:
		name := strings.ToLower(LastName(inner.ColumnRef.GetFields()))
		t.Columns = append(t.Columns, name)
		t.followAll(t.defined[name], false)
	case *pg.Node_TypeCast:
		t.follow(inner.TypeCast.GetArg(), isOperand)
	case *pg.Node_AExpr:
		t.followOperator(inner.AExpr)
	case *pg.Node_FuncCall:
		t.followFunction(inner.FuncCall, isOperand)
	case *pg.Node_CaseExpr:
		for _, when := range inner.CaseExpr.GetArgs() {
			t.follow(when.GetCaseWhen().GetResult(), isOperand)
		}
		t.follow(inner.CaseExpr.GetDefresult(), isOperand)
	case *pg.Node_CoalesceExpr:
		t.followAll(inner.CoalesceExpr.GetArgs(), true)
	case *pg.Node_MinMaxExpr:
		t.followAll(inner.MinMaxExpr.GetArgs(), true)
	case *pg.Node_AArrayExpr:
		t.followAll(inner.AArrayExpr.GetElements(), false)
	case *pg.Node_List:
		t.followAll(inner.List.GetItems(), false)
	case *pg.Node_SubLink:
		if inner.SubLink.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
			t.followAll(expressionsAt(inner.SubLink.GetSubselect().GetSelectStmt(), 0), isOperand)
		}
	}
}

func (t originTracer) addNumber(constant *pg.A_Const, isOperand bool) {
	text := constant.GetFval().GetFval() + constant.GetSval().GetSval()
	if constant.GetIval() != nil {
		text = strconv.Itoa(int(constant.GetIval().GetIval()))
	}
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
	case isOperand:
		t.Operands = append(t.Operands, math.Abs(value))
	default:
		t.Constants = append(t.Constants, math.Abs(value))
	}
}

func (t originTracer) followOperator(expression *pg.A_Expr) {
	operator := LastName(expression.GetName())
	switch {
	case expression.GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF:
		t.follow(expression.GetLexpr(), true)
	case slices.Contains([]string{"+", "-", "*", "/"}, operator):
		t.Divides = t.Divides || operator == "/"
		t.follow(expression.GetLexpr(), true)
		t.follow(expression.GetRexpr(), true)
	}
}

// passValuesOn are the functions whose first argument is what they return, summed, rounded or picked.
var passValuesOn = []string{
	"sum", "total", "avg", "min", "max", "round", "trunc", "floor", "ceil", "ceiling", "abs", "ifnull",
	"lag", "lead", "first_value", "last_value", "any_value", "unnest",
}

func (t originTracer) followFunction(call *pg.FuncCall, isOperand bool) {
	name := strings.ToLower(LastName(call.GetFuncname()))
	t.Functions = append(t.Functions, name)
	t.CountsDistinct = t.CountsDistinct || name == "count" && call.GetAggDistinct()
	if arguments := call.GetArgs(); len(arguments) > 0 && slices.Contains(passValuesOn, name) {
		t.follow(arguments[0], isOperand || name == "sum")
	}
}
