package sqlcheck

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst/internal/sqltree"
)

// output works out the columns and keys of a SELECT.
func (s *scope) output() *shape {
	if left := s.statement.GetLarg(); left != nil {
		// A set operation has its first arm's names, but values from both.
		combined := &shape{}
		for _, first := range s.checker.analyse(left, s).columns {
			combined.columns = append(combined.columns, column{name: first.name})
		}
		return combined
	}

	result, aggregated, hasStar := &shape{}, false, false
	for i, target := range s.statement.GetTargetList() {
		value := target.GetResTarget().GetVal()
		if fields := value.GetColumnRef().GetFields(); len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil {
			result.columns = append(result.columns, s.expandStar(sqltree.LastName(fields[:len(fields)-1]))...)
			hasStar = true
			continue
		}
		result.columns = append(result.columns, s.outputColumn(target.GetResTarget(), i))
		aggregated = aggregated || hasAggregate(value)
	}
	if s.outer != nil && (aggregated || len(s.statement.GetGroupClause()) > 0) {
		result.keys = s.groupKeys(result.columns)
	}
	// A star may have columns that are not known.
	if isDistinct(s.statement) && !hasStar {
		var key []string
		for _, out := range result.columns {
			key = append(key, out.name)
		}
		result.keys = append(result.keys, key)
	}
	return result
}

// isDistinct does not hold for DISTINCT ON.
func isDistinct(statement *pg.SelectStmt) bool {
	on := statement.GetDistinctClause()
	return len(on) == 1 && on[0].GetNode() == nil
}

// columnEffort is the effort of making one column of a star, which allocates several nodes.
const columnEffort = 10

// expandStar gives the columns of one relation, or of all if alias is empty. A column that a join merges comes once.
func (s *scope) expandStar(alias string) (columns []column) {
	for _, r := range s.relations {
		if alias != "" && r.alias != alias || !s.checker.effort.Spend(columnEffort*len(r.columns)) {
			continue
		}
		for _, passed := range r.columns {
			if alias == "" && slices.Contains(r.merged, passed.name) {
				continue
			}
			passed.value = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(r.alias), pg.MakeStrNode(passed.name)}, 0)
			columns = append(columns, passed)
		}
	}
	return columns
}

func (s *scope) outputColumn(target *pg.ResTarget, place int) column {
	value := target.GetVal()
	out := column{kind: s.kindOf(value)}
	if passed := s.resolve(value.GetColumnRef()).column(); passed != nil {
		out = *passed
	}
	out.value = value
	out.name = cmp.Or(
		target.GetName(),
		sqltree.LastName(value.GetColumnRef().GetFields()),
		sqltree.LastName(value.GetFuncCall().GetFuncname()),
		fmt.Sprint("?", place),
	)
	return out
}

// groupKeys returns the one key of a grouped SELECT. A group that is not selected has an empty name, which is never
// known, so such a key is never met.
func (s *scope) groupKeys(columns []column) [][]string {
	groups := s.groups()
	nameOf := map[string]string{}
	for _, out := range columns {
		if len(groups) > 0 && s.checker.mayLookAt(out.value) {
			nameOf[expressionSQL(out.value)] = out.name
		}
	}
	key := []string{}
	for _, group := range groups {
		if !s.checker.mayLookAt(group) {
			return nil
		}
		key = append(key, nameOf[expressionSQL(group)])
	}
	return [][]string{key}
}
