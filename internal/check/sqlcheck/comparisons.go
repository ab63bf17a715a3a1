package sqlcheck

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst/internal/sqltree"
)

// comparison sets an expression of one table column against a constant.
type comparison struct {
	subject, value *pg.Node
	operator       string
	// reference is the one column in subject, and column what it stands for.
	reference *pg.ColumnRef
	column    *column
	scope     *scope
}

var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// comparisons splits BETWEEN and IN into their parts, and puts the column on the left.
func comparisons(s *scope, expression *pg.A_Expr) (found []comparison) {
	add := func(subject *pg.Node, operator string, value *pg.Node) {
		value = s.constantBehind(value)
		if !s.checker.mayLookAt(subject) || !s.checker.mayLookAt(value) {
			return
		}
		references, opaque := columnsIn(subject)
		if len(references) != 1 || opaque || hasAggregate(subject) || !isConstant(value) {
			return
		}
		if column := s.resolve(references[0]).column(); column != nil && column.source != nil {
			found = append(found, comparison{subject, value, operator, references[0], column, s})
		}
	}
	left, right, operator := expression.GetLexpr(), expression.GetRexpr(), sqltree.LastName(expression.GetName())
	switch form := expression.GetKind(); {
	case form == pg.A_Expr_Kind_AEXPR_OP && mirrored[operator] != "":
		add(left, operator, right)
		add(right, mirrored[operator], left)
	case form == pg.A_Expr_Kind_AEXPR_BETWEEN:
		add(left, ">=", right.GetList().GetItems()[0])
		add(left, "<=", right.GetList().GetItems()[1])
	case form == pg.A_Expr_Kind_AEXPR_IN:
		for _, item := range right.GetList().GetItems() {
			add(left, operator, item)
		}
	case form == pg.A_Expr_Kind_AEXPR_LIKE && operator == "~~":
		add(left, "LIKE", right)
	case form == pg.A_Expr_Kind_AEXPR_ILIKE && operator == "~~*":
		add(left, "ILIKE", right)
	}
	return found
}

func isNegated(above []proto.Message) bool {
	return slices.ContainsFunc(above, func(node proto.Message) bool {
		logic, _ := node.(*pg.BoolExpr)
		return logic.GetBoolop() == pg.BoolExprType_NOT_EXPR
	})
}

// from is the column's whole table, under the names that the comparison uses.
func (c comparison) from() string {
	names := append([]string{"t"}, sqltree.Names(c.reference.GetFields())...)
	source, table := c.scope.checker.namesOf(c.column)
	return fmt.Sprintf("(SELECT %s AS %s FROM %s) AS %s",
		source, identifier(names[len(names)-1]), table, identifier(names[len(names)-2]))
}

func (c comparison) with(operator string) string {
	return fmt.Sprintf("(%s) %s (%s)", expressionSQL(c.subject), operator, expressionSQL(c.value))
}

func (c comparison) String() string {
	return fmt.Sprintf("`%s %s %s`", expressionSQL(c.subject), c.operator, expressionSQL(c.value))
}

func (c comparison) columnName() string {
	return c.column.qualifiedName()
}
