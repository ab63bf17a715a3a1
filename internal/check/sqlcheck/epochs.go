package sqlcheck

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
)

const (
	// firstValues are read to see in which form a column keeps its dates.
	firstValues = 1000
	// lastJulianDay is in the year 9999. A date function takes a number for a Julian day, so a larger one gives NULL.
	lastJulianDay = 5_373_484
)

var (
	startsWithMonth = regexp.MustCompile(`^\d{4}-\d\d`)
	// textDateFunctions give text, and have the place of the time among their arguments.
	textDateFunctions = map[string]int{"date": 0, "datetime": 0, "strftime": 1}
)

// checkNumberAgainstDate reports whether a column of numbers is compared with a date, where dates are text.
func (c *checker) checkNumberAgainstDate(compared comparison) bool {
	text, _ := textOf(compared.value)
	function := functionOf(compared.value.GetFuncCall())
	isDate := startsWithMonth.MatchString(text) || function == "date" || function == "datetime" || compared.value.GetSqlvalueFunction() != nil
	if !c.dialect.DatesAreText || !isDate || compared.subject.GetColumnRef() == nil {
		return false
	}
	largest, found := c.largestNumber(compared.column)
	if !found {
		return false
	}
	remedy := "Convert one side to the other's form."
	if largest > lastJulianDay {
		remedy = fmt.Sprintf("If they are seconds since 1970, compare `datetime(%s, 'unixepoch')`.", expressionSQL(compared.subject))
	}
	c.note(NumberAsDate, fmt.Sprintf("%s holds numbers, and every number sorts before any text, so %s says nothing of their dates. %s",
		compared.columnName(), compared, remedy))
	return true
}

// checkDateFunction looks for one that is given seconds, and is not told so.
func (c *checker) checkDateFunction(s *scope, call *pg.FuncCall) {
	place, isDateFunction := textDateFunctions[functionOf(call)]
	if !c.dialect.DatesAreText || !isDateFunction || len(call.GetArgs()) <= place || slices.ContainsFunc(call.GetArgs(), readsSeconds) {
		return
	}
	given := s.resolve(call.GetArgs()[place].GetColumnRef()).column()
	if given == nil || given.source == nil || !c.mayLookAt(call) {
		return
	}
	if largest, _ := c.largestNumber(given); largest > lastJulianDay {
		c.note(NumberAsDate, fmt.Sprintf("%s holds numbers, for which %s is NULL. If they are seconds since 1970, add the modifier 'unixepoch'.",
			given.qualifiedName(), quotedCall(call)))
	}
}

func readsSeconds(modifier *pg.Node) bool {
	text, _ := textOf(modifier)
	return text == "unixepoch" || text == "auto"
}

// largestNumber returns the largest number among a column's first values, if there is one.
func (c *checker) largestNumber(dates *column) (largest float64, found bool) {
	if dates.source.Kind == analyst.KindText {
		return 0, false // Such a column turns a number into text.
	}
	rows, ok := c.need(c.recall(fmt.Sprintf(
		"SELECT max(v) FROM (SELECT %s AS v FROM %s WHERE %[1]s IS NOT NULL LIMIT %[3]d) AS few WHERE typeof(v) IN ('integer', 'real')",
		dates.source.SQLName, dates.table.SQLName, firstValues), c.timeLeft), dates.qualifiedName())
	if !ok || rows[0][0] == nil {
		return 0, false
	}
	largest, err := strconv.ParseFloat(*rows[0][0], 64)
	return largest, err == nil
}
