package sqlcheck

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst/internal/sqltree"
)

const fanOutRemedy = " Aggregate each table in a subquery before joining, or filter with EXISTS."

// checkFanOut looks for a sum, average or count over rows that a join repeats. Keys can prove that none is
// repeated. Otherwise the data is asked, since most warehouses declare few keys. The label is the result's name.
func (c *checker) checkFanOut(s *scope, call *pg.FuncCall, label string) {
	function := functionOf(call)
	if !slices.Contains([]string{"sum", "avg", "count"}, function) || call.GetAggDistinct() || len(call.GetArgs()) > 1 {
		return
	}
	if !c.mayLookAt(call) {
		return
	}
	if call.GetOver() != nil {
		c.checkWindow(s, call)
		return
	}
	for _, value := range call.GetArgs() {
		c.checkViewsBehind(s, value, function == "sum")
	}

	switch {
	case len(s.relations) < 2:
		if inner, innerCall := s.throughSubquery(call); inner != nil {
			c.checkFanOut(inner, innerCall, label)
		}
	case function == "count" && (call.GetAggStar() || len(call.GetArgs()) == 1 && isConstant(call.GetArgs()[0])):
		c.checkRowCount(s, call, label)
	case len(call.GetArgs()) == 1:
		c.checkAmount(s, call)
	}
}

// checkWindow takes a window's partitions for groups.
func (c *checker) checkWindow(s *scope, call *pg.FuncCall) {
	if len(call.GetArgs()) == 0 || len(s.statement.GetGroupClause()) > 0 || call.GetOver().GetName() != "" || hasAggregate(call.GetArgs()[0]) {
		return
	}
	partitioned := *s
	partitioned.statement = &pg.SelectStmt{
		WithClause:  s.statement.GetWithClause(),
		TargetList:  s.statement.GetTargetList(),
		FromClause:  s.statement.GetFromClause(),
		WhereClause: s.statement.GetWhereClause(),
		GroupClause: call.GetOver().GetPartitionClause(),
	}
	c.checkFanOut(&partitioned, over(call, call.GetArgs()[0]), "")
}

func (c *checker) checkAmount(s *scope, call *pg.FuncCall) {
	measured, known := s.relationsMeasured(call.GetArgs()[0])
	terms := call.GetArgs()[0].GetAExpr()
	switch {
	case !known:
		c.giveUp("it is not clear which table's rows %s takes in", quotedCall(call))
	case functionOf(call) == "sum" && len(measured) > 1 && addsAmounts(terms):
		c.checkFanOut(s, over(call, terms.GetLexpr()), "")
		c.checkFanOut(s, over(call, terms.GetRexpr()), "")
	case len(measured) > 0:
		c.checkMeasured(s, call, measured)
		if len(measured) == 1 && measured[0].scope != nil && functionOf(call) == "sum" {
			c.checkFanOut(s.alone(measured[0]), call, "")
		}
	}
}

// checkMeasured asks whether the join repeats the rows that an aggregate is about.
func (c *checker) checkMeasured(s *scope, call *pg.FuncCall, measured []*relation) {
	isSum, groups := functionOf(call) == "sum", s.groups()
	// Only sums are added up across groups, so only they suffer from a row that is in several.
	addsUp := isSum && !s.rolling && !s.groupsStayApart
	if !isSum && s.groupsByRowOf(measured) {
		return
	}
	within := groups
	if addsUp {
		within = nil
	}
	repeaters := s.repeaters(measured, within)
	if len(repeaters) == 0 || !c.mayLookAt(s.statement) {
		return
	}

	aggregate, rows := s.place()+quotedCall(call), describe(measured)
	counted, found := s.countRepeats(call, measured, repeaters)
	switch {
	case s.joinedFurther && counted.joined > counted.distinct:
		c.giveUp("the join with %s repeats rows of %s, so %s is too large unless a later join drops the repeats",
			describeRepeaters(repeaters), rows, quotedCall(call))
	case !found.ok():
		c.need(found, "the join under "+quotedCall(call))
		repeaters = s.repeaters(measured, groups)
		if !s.joinedFurther && slices.ContainsFunc(repeaters, s.isManySide) {
			c.note(FanOut, fmt.Sprintf("%s may count rows of %s several times: one can match many of %s.%s",
				aggregate, rows, describeRepeaters(repeaters), fanOutRemedy))
		}
	case counted.joined > counted.inGroups && (isSum || len(groups) == 0 || counted.inGroups > counted.groups):
		c.note(FanOut, fmt.Sprintf("%s counts rows of %s several times: the join with %s turns %d rows into %d%s, "+
			"so the result is wrong, unless each is meant to count for every match.%s",
			aggregate, rows, describeRepeaters(repeaters), counted.distinct, counted.joined, counted.extent(), fanOutRemedy))
	case addsUp && counted.inGroups > counted.distinct:
		c.note(FanOut, fmt.Sprintf("%s counts a row of %s in every group that it joins (%d rows are counted %d times%s), "+
			"so the groups add up to more than the true total, unless each row is shared out among them.",
			aggregate, rows, counted.distinct, counted.inGroups, counted.extent()))
	case counted.sampled:
		c.giveUpOnSample(call)
	}
}

func (c *checker) giveUpOnSample(call *pg.FuncCall) {
	c.giveUp("no key shows that the join under %s repeats no rows, and only a sample of it was looked at", quotedCall(call))
}

func (r repeats) extent() string {
	if r.sampled {
		return " in a sample"
	}
	return ""
}

// groupsByRowOf holds if each group is one measured row. An average is then its value, and a count is meant to count
// its matches.
func (s *scope) groupsByRowOf(measured []*relation) bool {
	groups := s.groups()
	return len(groups) > 0 && !slices.ContainsFunc(s.undetermined(nil, groups), func(r repeater) bool {
		return slices.Contains(measured, r.relation)
	})
}

// over is the same aggregate of another value, without a window.
func over(call *pg.FuncCall, value *pg.Node) *pg.FuncCall {
	return &pg.FuncCall{Funcname: call.GetFuncname(), Args: []*pg.Node{value}, AggFilter: call.GetAggFilter(), Funcformat: call.GetFuncformat()}
}

// addsAmounts holds for a line's total plus or minus an order's fee. It passes over a price less a product's cost,
// where the cost is meant to repeat.
func addsAmounts(terms *pg.A_Expr) bool {
	operator := sqltree.LastName(terms.GetName())
	return terms.GetLexpr() != nil && (operator == "+" || operator == "-" && terms.GetLexpr().GetAExpr() != nil)
}

func functionOf(call *pg.FuncCall) string {
	if name := sqltree.LastName(call.GetFuncname()); name != "total" {
		return name
	}
	return "sum" // Some dialects have both.
}

// relationsMeasured returns those whose columns make up a value, if they are known.
func (s *scope) relationsMeasured(value *pg.Node) (measured []*relation, known bool) {
	for _, amount := range amountsIn(value) {
		references, opaque := columnsIn(amount)
		for _, reference := range references {
			r := s.resolve(reference).relation
			if opaque || !slices.Contains(s.relations, r) {
				return nil, false
			}
			if !slices.Contains(measured, r) {
				measured = append(measured, r)
			}
		}
	}
	return measured, true
}

// amountsIn leaves out a value's conditions, which only pick rows, whether or not they stand in a CASE.
func amountsIn(value *pg.Node) []*pg.Node {
	bare := withoutCasts(value)
	arguments := bare.GetFuncCall().GetArgs()
	switch {
	case isCondition(bare):
		return nil
	case bare.GetCaseExpr() != nil:
		return caseResults(bare.GetCaseExpr())
	case functionOf(bare.GetFuncCall()) == "iif" && len(arguments) > 0:
		return arguments[1:]
	}
	return []*pg.Node{value}
}

func describe(relations []*relation) string {
	names := make([]string, len(relations))
	for i, r := range relations {
		if names[i] = r.alias; r.table != nil {
			names[i] = r.table.SQLName
		}
	}
	return strings.Join(names, " and ")
}

func describeRepeaters(repeaters []repeater) string {
	relations := make([]*relation, len(repeaters))
	for i, r := range repeaters {
		relations[i] = r.relation
	}
	return describe(relations)
}
