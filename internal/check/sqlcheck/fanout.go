package sqlcheck

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/sqltree"
)

// checkFanOut looks for a sum, average or count over rows that a join repeats. Keys can prove that none is
// repeated. Otherwise the data is asked, since most warehouses declare few keys.
func (c *checker) checkFanOut(s *scope, call *pg.FuncCall) {
	function := functionOf(call)
	if !slices.Contains([]string{"sum", "avg", "count"}, function) || call.GetAggDistinct() || len(call.GetArgs()) != 1 {
		return
	}
	if !c.mayLookAt(call) {
		return
	}
	if call.GetOver() != nil {
		if len(s.statement.GetGroupClause()) == 0 && call.GetOver().GetName() == "" && !hasAggregate(call.GetArgs()[0]) {
			partitioned := *s
			partitioned.statement = &pg.SelectStmt{
				WithClause:  s.statement.GetWithClause(),
				TargetList:  s.statement.GetTargetList(),
				FromClause:  s.statement.GetFromClause(),
				WhereClause: s.statement.GetWhereClause(),
				GroupClause: call.GetOver().GetPartitionClause(),
			}
			c.checkFanOut(&partitioned, over(call, call.GetArgs()[0]))
		}
		return
	}
	if len(s.relations) < 2 {
		if inner, innerCall := s.throughSubquery(call); inner != nil {
			c.checkFanOut(inner, innerCall)
		}
		return
	}
	measured := s.relationsMeasured(call.GetArgs()[0])
	if terms := call.GetArgs()[0].GetAExpr(); function == "sum" && len(measured) > 1 && addsAmounts(terms) {
		c.checkFanOut(s, over(call, terms.GetLexpr()))
		c.checkFanOut(s, over(call, terms.GetRexpr()))
		return
	}
	repeaters := s.undetermined(measured, nil)
	if len(measured) == 0 || len(repeaters) == 0 || !c.mayLookAt(s.statement) {
		return
	}
	aggregate, rows := quoted(&pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}}), describe(measured)
	const remedy = " Aggregate each table in a subquery before joining, or filter with EXISTS."

	counted, ok := c.countRepeats(s, call, measured)
	switch {
	case !ok:
		if repeaters = s.undetermined(measured, s.groups()); slices.ContainsFunc(repeaters, s.refersToOthers) {
			c.note(FanOut, fmt.Sprintf("%s may count rows of %s several times: one can match many of %s.%s", aggregate, rows, describe(repeaters), remedy))
		}
	case function != "sum" && counted.inGroups == counted.groups && len(s.groups()) > 0:
		// Each group is one measured row, so an average is its value, and a count is meant to count its matches.
	case counted.joined > counted.inGroups:
		c.note(FanOut, fmt.Sprintf("%s counts rows of %s several times: the join with %s turns %d rows into %d, so the result is wrong, unless each is meant to count for every match.%s",
			aggregate, rows, describe(repeaters), counted.distinct, counted.joined, remedy))
	case function == "sum" && counted.inGroups > counted.distinct && !s.rolling:
		c.note(FanOut, fmt.Sprintf("%s counts a row of %s in every group that it joins (%d rows are counted %d times), "+
			"so the groups add up to more than the true total. Say so, or share each row out among its groups.",
			aggregate, rows, counted.distinct, counted.inGroups))
	}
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

// relationsMeasured returns those whose columns make up a value. The conditions of a CASE only pick rows.
func (s *scope) relationsMeasured(value *pg.Node) (measured []*relation) {
	values := []*pg.Node{value}
	if choice := value.GetCaseExpr(); choice != nil {
		values = caseResults(choice)
	}
	for _, value := range values {
		references, opaque := columnsIn(value)
		for _, reference := range references {
			r := s.resolve(reference).relation
			if opaque || !slices.Contains(s.relations, r) {
				return nil
			}
			if !slices.Contains(measured, r) {
				measured = append(measured, r)
			}
		}
	}
	return measured
}

// undetermined returns the relations that may have several rows for one row of those given, within one group.
func (s *scope) undetermined(given []*relation, groups []*pg.Node) []*relation {
	determined, fields := slices.Clone(given), slices.Clone(s.fixed)
	for _, group := range groups {
		fields = append(fields, s.resolve(group.GetColumnRef()))
	}
	known := func(f field) bool {
		return slices.Contains(determined, f.relation) || slices.Contains(fields, f) || !slices.Contains(s.relations, f.relation)
	}
	for before := -1; before != len(determined)+len(fields); {
		before = len(determined) + len(fields)
		if !s.checker.effort.Spend(len(s.equal) + len(s.relations)) {
			return nil
		}
		for _, pair := range s.equal {
			if known(pair[0]) != known(pair[1]) {
				fields = append(fields, pair[0], pair[1])
			}
		}
		for _, r := range s.relations {
			if !slices.Contains(determined, r) && slices.ContainsFunc(r.keys, func(key []string) bool {
				return !slices.ContainsFunc(key, func(name string) bool { return !known(field{r, name}) })
			}) {
				determined = append(determined, r)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.relations), func(r *relation) bool { return slices.Contains(determined, r) })
}

// refersToOthers reports whether a relation is, by a declared key, the many side of one of the joins.
func (s *scope) refersToOthers(r *relation) bool {
	return r.table != nil && slices.ContainsFunc(r.table.ForeignKeys, func(key analyst.ForeignKey) bool {
		return slices.ContainsFunc(s.equal, func(pair [2]field) bool { return slices.Contains(pair[:], field{r, key.Columns[0]}) })
	})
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
