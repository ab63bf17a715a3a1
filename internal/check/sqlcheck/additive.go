package sqlcheck

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/sqltree"
)

// NotAdditive is the code of the note on rows that were to be added up, and must not be.
const NotAdditive = "not_additive"

// sameTotal is how far two ways of adding floats may differ, as a share of the total.
const sameTotal = 1e-9

const countOncePerRow = "To count each thing once in every row that it is in, as for user-days, take count(*) " +
	"over a SELECT DISTINCT, and name the metric so."

// mayNotAdd is all that can be seen in a statement that the parser cannot read.
var mayNotAdd = regexp.MustCompile(`(?i)\(\s*distinct\b|\b(avg|median)\s*\(`)

// CheckAdditive returns a note if the rows that share a value of one column, the key, do not add up to that value's
// total in each of the measures. Columns are given by their places.
func CheckAdditive(ctx context.Context, query analyst.Query, sources Sources, key int, measures []int) *analyst.Note {
	if len(totalsBy(query.Kept, key, measures[0])) == len(query.Kept) {
		return nil // No row is added to another.
	}
	probing, cancel := withProbeDeadline(ctx, query)
	defer cancel()

	c := newChecker(probing, query, sources)
	for _, measure := range measures {
		if why := c.whyNotAdditive(key, measure); why != "" {
			return &analyst.Note{Code: NotAdditive, Message: why}
		}
	}
	return nil
}

func (c *checker) whyNotAdditive(key, measure int) string {
	name := c.query.Columns[measure].Name
	statement, err := c.parse(c.query.SQL)
	if err != nil {
		if mayNotAdd.MatchString(c.query.SQL) {
			return "The query has an average or a distinct count, which may not add up, and PostgreSQL's parser " +
				"cannot read it to check. Write it in standard SQL, or use sums and counts."
		}
		return ""
	}
	if slices.ContainsFunc(arms(statement.Select), hasSubtotals) {
		return "ROLLUP, CUBE and GROUPING SETS put subtotals among the rows, which then count twice. " +
			"Use a plain GROUP BY."
	}

	switch statement.Additivity(measure, name) {
	case sqltree.Quotient:
		return fmt.Sprintf("`%s` is an average or a ratio, and those do not add up over rows. Give the sum that is "+
			"divided as `value`, and the sum or count that divides it as `base`.", name)
	case sqltree.Statistic:
		return fmt.Sprintf("`%s` is a minimum, a maximum, a percentile or the like, or comes from a window, and "+
			"those do not add up over rows. Use a sum or a count, or compare the periods with a plain query.", name)
	case sqltree.InnerDistinct:
		return fmt.Sprintf("`%s` comes from a distinct count in a subquery, and one thing may be counted in several "+
			"rows. Count in the outermost SELECT, where that can be checked. %s", name, countOncePerRow)
	case sqltree.Distinct:
		return c.whyNotDisjoint(statement.Select, key, measure)
	default:
		return ""
	}
}

// whyNotDisjoint counts again by the key alone. Orders by day add up and visitors by day do not, and only the data
// tells which a distinct count is.
func (c *checker) whyNotDisjoint(statement *pg.SelectStmt, key, measure int) string {
	name := c.query.Columns[measure].Name
	var recounted answer
	if regroup(statement, key, measure) {
		recounted = c.try(sqltree.Deparse(statement), c.timeLeft)
	}
	added, whole := totalsBy(c.query.Kept, key, measure), totalsBy(recounted.rows, 0, 1)
	// Two rows for one key come from two arms of a UNION, which may have counted the same thing.
	if len(whole) == 0 || len(whole) != len(recounted.rows) {
		return fmt.Sprintf("`%s` is a distinct count, and it could not be checked that nothing is counted in two "+
			"rows. That takes a quick query with one SELECT for each %s, and no HAVING or LIMIT. %s",
			name, c.query.Columns[key].Name, countOncePerRow)
	}

	for _, row := range c.query.Kept {
		label := labelOf(row[key])
		if math.Abs(added[label]-whole[label]) > sameTotal*math.Abs(whole[label]) {
			return fmt.Sprintf("`%s` is a distinct count, and some things are counted in several rows: for %q its "+
				"rows add up to %s, but the true count is %s. Leave out the date, and any dimension in which one "+
				"thing can have several values. %s",
				name, analyst.Clip(label, 40), plainNumber(added[label]), plainNumber(whole[label]), countOncePerRow)
		}
	}
	return ""
}

// regroup makes a statement select only the measure, by the key. It fails if the rows were not all of the groups.
func regroup(statement *pg.SelectStmt, key, measure int) bool {
	if statement.GetLimitCount() != nil || statement.GetLimitOffset() != nil {
		return false
	}
	statement.SortClause = nil
	for _, arm := range arms(statement) {
		targets := arm.GetTargetList()
		if max(key, measure) >= len(targets) || arm.GetHavingClause() != nil || arm.GetLimitCount() != nil {
			return false
		}
		arm.TargetList = []*pg.Node{targets[key], targets[measure]}
		arm.GroupClause = []*pg.Node{pg.MakeAConstIntNode(1, 0)}
		arm.SortClause, arm.DistinctClause = nil, nil
	}
	return true
}

// arms are the plain SELECTs that a UNION is made of, or else the statement itself.
func arms(statement *pg.SelectStmt) []*pg.SelectStmt {
	if statement.GetLarg() == nil {
		return []*pg.SelectStmt{statement}
	}
	return append(arms(statement.GetLarg()), arms(statement.GetRarg())...)
}

func hasSubtotals(statement *pg.SelectStmt) bool {
	isSet := func(item *pg.Node) bool { return item.GetGroupingSet() != nil }
	return slices.ContainsFunc(statement.GetGroupClause(), isSet)
}

// totalsBy takes NULL as 0, as sum does.
func totalsBy(rows []analyst.Row, key, measure int) map[string]float64 {
	totals := map[string]float64{}
	for _, row := range rows {
		value, _ := strconv.ParseFloat(labelOf(row[measure]), 64)
		totals[labelOf(row[key])] += value
	}
	return totals
}

func labelOf(cell *string) string {
	if cell == nil {
		return "NULL"
	}
	return *cell
}

func plainNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
