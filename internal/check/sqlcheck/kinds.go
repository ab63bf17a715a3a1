package sqlcheck

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/sqltree"
)

// kind is as much of a type as the checks need.
type kind int

const (
	other kind = iota
	null
	integer
	bigInteger // Its sum is numeric, where an integer's is a whole number still.
	date
	timestamp
)

func (k kind) isWhole() bool { return k == integer || k == bigInteger }

// kindOfType reads the standard names of types, as a cast has them.
func kindOfType(name string) kind {
	switch name, _, _ = strings.Cut(strings.ToLower(name), "("); name {
	case "smallint", "integer", "int", "int2", "int4":
		return integer
	case "bigint", "int8":
		return bigInteger
	case "date":
		return date
	case "timestamp", "timestamptz", "datetime":
		return timestamp
	}
	return other
}

func (c *checker) kindOfColumn(column *analyst.TableColumn) kind {
	switch {
	case c.dialect.DatesAreText && column.Earliest != "":
		return timestamp // Whatever it is declared as, text may have times.
	case column.Kind == analyst.KindTimestamp:
		return timestamp
	case column.Kind == analyst.KindDate:
		return date
	}
	return kindOfType(column.Type)
}

// common is the kind of a choice among expressions.
func (s *scope) common(expressions ...*pg.Node) kind {
	result := null
	for _, expression := range expressions {
		switch k := s.kindOf(expression); {
		case k == null || expression == nil || k == result:
		case result == null:
			result = k
		case k.isWhole() && result.isWhole():
			result = bigInteger
		default:
			return other
		}
	}
	return result
}

func (s *scope) kindOf(expression *pg.Node) kind {
	found, known := s.checker.kinds[expression]
	if !known {
		found = s.workOutKind(expression)
		s.checker.kinds[expression] = found
	}
	return found
}

func (s *scope) workOutKind(expression *pg.Node) kind {
	if s.checker.dialect.NumbersStayWhole && s.staysWhole(expression) {
		return integer
	}
	switch node := expression.GetNode().(type) {
	case *pg.Node_AConst:
		if node.AConst.GetIsnull() {
			return null
		}
		if node.AConst.GetIval() != nil {
			return integer
		}
	case *pg.Node_ColumnRef:
		if found := s.resolve(node.ColumnRef).column(); found != nil {
			return found.kind
		}
	case *pg.Node_TypeCast:
		return kindOfType(sqltree.LastName(node.TypeCast.GetTypeName().GetNames()))
	case *pg.Node_SqlvalueFunction:
		if node.SqlvalueFunction.GetOp() == pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE {
			return date
		}
	case *pg.Node_CoalesceExpr:
		return s.common(node.CoalesceExpr.GetArgs()...)
	case *pg.Node_MinMaxExpr:
		return s.common(node.MinMaxExpr.GetArgs()...)
	case *pg.Node_CaseExpr:
		return s.common(caseResults(node.CaseExpr)...)
	case *pg.Node_SubLink:
		if columns := s.checker.analyse(node.SubLink.GetSubselect().GetSelectStmt(), s).columns; len(columns) == 1 {
			return columns[0].kind
		}
	case *pg.Node_AExpr:
		return s.kindOfOperation(node.AExpr)
	case *pg.Node_FuncCall:
		return s.kindOfCall(node.FuncCall)
	}
	return other
}

func caseResults(expression *pg.CaseExpr) []*pg.Node {
	results := []*pg.Node{expression.GetDefresult()}
	for _, when := range expression.GetArgs() {
		results = append(results, when.GetCaseWhen().GetResult())
	}
	return results
}

func (s *scope) kindOfOperation(operation *pg.A_Expr) kind {
	operator := sqltree.LastName(operation.GetName())
	if operation.GetKind() != pg.A_Expr_Kind_AEXPR_NULLIF && !slices.Contains([]string{"+", "-", "*", "/", "%"}, operator) {
		return other
	}
	switch both := s.common(operation.GetLexpr(), operation.GetRexpr()); {
	case both.isWhole():
		return both
	case both == date && operator == "-":
		return integer
	}
	return other
}

func (s *scope) kindOfCall(call *pg.FuncCall) kind {
	switch name := sqltree.LastName(call.GetFuncname()); name {
	case "count", "rank", "dense_rank", "row_number":
		return bigInteger
	case "length", "char_length", "cardinality":
		return integer
	case "sum":
		summed := s.common(call.GetArgs()...)
		if summed == integer || summed == bigInteger && s.checker.dialect.QuotientsAreRounded {
			return bigInteger
		}
	case "min", "max", "abs", "lag", "lead", "first_value", "last_value":
		return s.common(call.GetArgs()[:min(1, len(call.GetArgs()))]...)
	case "date_trunc":
		if arguments := call.GetArgs(); len(arguments) > 0 && isWithinDay(arguments[0].GetAConst().GetSval().GetSval()) {
			return timestamp
		}
	case "timezone":
		return timestamp
	}
	return other
}

func isWithinDay(unit string) bool {
	return slices.Contains([]string{"hour", "minute", "second"}, strings.ToLower(unit))
}
