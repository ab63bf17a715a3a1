package sqlcheck

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst/internal/sqltree"
)

func (c *checker) checkDivision(s *scope, division *pg.A_Expr, above []proto.Message) {
	if sqltree.LastName(division.GetName()) != "/" || c.dialect.DividesExactly {
		return
	}
	whole := &pg.Node{Node: &pg.Node_AExpr{AExpr: division}}
	remedy := "Multiply by 1.0 before dividing."
	if c.dialect.QuotientsAreRounded {
		remedy = "Cast one side to double."
	}

	switch {
	case s.common(division.GetLexpr(), division.GetRexpr()).isWhole():
		if c.mayLookAt(division) && !s.meansToTruncate(division, above) {
			c.note(IntegerDivision, quoted(whole)+
				" divides whole numbers, so the fraction is dropped: 1 / 2 is 0. "+remedy)
		}
	case c.dialect.QuotientsAreRounded && s.isTimesOne(division.GetLexpr()) && s.kindOf(division.GetRexpr()).isWhole():
		if c.mayLookAt(division) {
			c.note(IntegerDivision, quoted(whole)+" is rounded to one decimal: 1.0 / 3 is 0.3. "+remedy)
		}
	}
}

// isTimesOne holds for 1.0, and for a whole number multiplied by it.
func (s *scope) isTimesOne(value *pg.Node) bool {
	product := value.GetAExpr()
	if sqltree.LastName(product.GetName()) != "*" {
		return value.GetAConst().GetFval().GetFval() == "1.0"
	}
	left, right := product.GetLexpr(), product.GetRexpr()
	return s.kindOf(left).isWhole() && s.isTimesOne(right) || s.kindOf(right).isWhole() && s.isTimesOne(left)
}

// meansToTruncate knows the ways to make buckets: floor(n / 10), n / 10 * 10, and grouping by n / 10.
func (s *scope) meansToTruncate(division *pg.A_Expr, above []proto.Message) bool {
	divisor := division.GetRexpr().GetAConst().GetIval().GetIval()
	if dividend := division.GetLexpr().GetAConst().GetIval(); divisor != 0 && dividend != nil {
		return dividend.GetIval()%divisor == 0
	}
	// The nearest of above is the Node that wraps the division.
	switch parent := above[len(above)-2].(type) {
	case *pg.FuncCall:
		if slices.Contains([]string{"floor", "trunc"}, sqltree.LastName(parent.GetFuncname())) {
			return true
		}
	case *pg.A_Expr:
		factors := []int32{parent.GetLexpr().GetAConst().GetIval().GetIval(), parent.GetRexpr().GetAConst().GetIval().GetIval()}
		if sqltree.LastName(parent.GetName()) == "*" && divisor != 0 && slices.Contains(factors, divisor) {
			return true
		}
	}
	return divisor != 0 && s.isGroupedBy(division, above)
}

func (s *scope) isGroupedBy(division *pg.A_Expr, above []proto.Message) bool {
	divisionSQL := expressionSQL(&pg.Node{Node: &pg.Node_AExpr{AExpr: division}})
	return slices.ContainsFunc(s.groups(), func(group *pg.Node) bool {
		if !s.checker.mayLookAt(group) {
			return true // In doubt, there is no note.
		}
		return slices.Contains(above, proto.Message(group)) || expressionSQL(group) == divisionSQL
	})
}
