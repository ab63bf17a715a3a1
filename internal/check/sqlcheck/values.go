package sqlcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"analyst"
	"analyst/internal/check/personal"
	"analyst/internal/sqltree"
)

const (
	nearestShown  = 5
	nearestProbed = 500
)

// foundNothing holds for a result with no rows, or with a column of nothing but zeros and NULLs.
func foundNothing(query analyst.Query) bool {
	for i := range query.Columns {
		if !slices.ContainsFunc(query.Rows, func(row analyst.Row) bool { return !isNothing(row[i]) }) {
			return true
		}
	}
	return false
}

func isNothing(cell *string) bool {
	if cell == nil {
		return true
	}
	number, err := strconv.ParseFloat(*cell, 64)
	return err == nil && number == 0
}

// checkValue asks whether a comparison fails on every row of its table, whatever else the query says.
func (c *checker) checkValue(compared comparison) {
	_, isText := textOf(compared.value)
	switch {
	case compared.operator == "<>":
	case c.checkNullForNothing(compared):
	case c.dialect.DatesAreText && sqltree.LastName(compared.subject.GetFuncCall().GetFuncname()) == "strftime" && compared.value.GetAConst().GetIval() != nil:
		c.note(NoSuchValue, fmt.Sprintf("%s compares text with a number. Put the number in quotes.", compared))
	case compared.column.kind == date || compared.column.kind == timestamp:
		c.checkRange(compared)
	case compared.operator != "=" && !strings.HasSuffix(compared.operator, "LIKE"):
	case isText:
		c.checkText(compared)
	case compared.column.kind.isWhole():
		c.checkRange(compared)
	}
}

// checkTextAgainstNumber reports whether a column of text is compared with a number that values match by accident.
func (c *checker) checkTextAgainstNumber(compared comparison) bool {
	constant := compared.value.GetAConst()
	isNumber := constant.GetIval() != nil || constant.GetFval() != nil
	isText := compared.subject.GetColumnRef() != nil && compared.column.source.Kind == analyst.KindText
	if !c.dialect.CoercesText || !isNumber || !isText || compared.operator != "=" && compared.operator != "<>" {
		return false
	}
	subject, number := expressionSQL(compared.subject), expressionSQL(compared.value)
	found, _ := c.anyRow(compared, fmt.Sprintf("%s = %s AND %[1]s <> '%[2]s'", subject, number))
	if found {
		c.note(TextAsNumber, fmt.Sprintf("%s is text, so %s reads it as a number, and other values than '%s' equal "+
			"that: any word is 0. Put the number in quotes.", compared.columnName(), compared, number))
	}
	return found
}

// looksMisspelt holds for text that is nearly a common value. In a list or an exclusion, such a slip leaves a
// result that looks right.
func (c comparison) looksMisspelt() bool {
	text, isText := textOf(c.value)
	isPlainTest := c.subject.GetColumnRef() != nil && (c.operator == "=" || c.operator == "<>")
	common := c.column.source.CommonValues
	if !isText || !isPlainTest || slices.Contains(common, text) || !c.scope.checker.effort.Spend(len(common)) {
		return false
	}
	return slices.ContainsFunc(common, func(value string) bool { return isNearly(text, value) })
}

// isNearly allows one slip in five characters, but none in a code, where a neighbour is just another value.
func isNearly(text, value string) bool {
	const charactersPerSlip = 5
	if strings.EqualFold(text, value) {
		return true
	}
	if len(text) > 2*len(value) || strings.ContainsAny(text, "0123456789") {
		return false
	}
	slips := levenshtein.ComputeDistance(strings.ToLower(value), strings.ToLower(text))
	return slips <= utf8.RuneCountInString(text)/charactersPerSlip
}

func (c *checker) checkText(compared comparison) {
	if compared.operator == "<>" {
		compared.operator = "="
	}
	if text, _ := textOf(compared.value); c.noRow(compared, compared.with(compared.operator)) {
		c.note(NoSuchValue, fmt.Sprintf("No row of %s has %s.%s", compared.column.table.SQLName, compared, c.nearest(compared, strings.Trim(text, "%"))))
	}
}

// checkRange passes over a gap within the data, where nothing is a true answer.
func (c *checker) checkRange(compared comparison) {
	operators := []string{compared.operator}
	if compared.operator == "=" {
		operators = []string{">=", "<="}
	}
	if !slices.ContainsFunc(operators, func(operator string) bool { return c.noRow(compared, compared.with(operator)) }) {
		return
	}
	c.note(NoSuchValue, fmt.Sprintf("%s is outside the data%s.", compared, c.extentOf(compared.column)))
}

// extentOf says where a column's values run, if that may be shown and can be had.
func (c *checker) extentOf(values *column) string {
	if personal.IsNamed(values.table.Name, values.source.Name) {
		return ""
	}
	source, table := c.namesOf(values)
	rows := c.try(fmt.Sprintf("SELECT min(%s), max(%[1]s) FROM %s", source, table), c.timeLeft).rows
	switch {
	case len(rows) == 0:
		return ""
	case rows[0][0] == nil:
		return ": " + values.qualifiedName() + " has no values but NULL"
	}
	return fmt.Sprintf(": %s runs from %s to %s", values.qualifiedName(), *rows[0][0], *rows[0][1])
}

// nearest has the warehouse bring the likeliest of a column's values forward, and sorts those by edit distance.
func (c *checker) nearest(compared comparison, wanted string) string {
	table, source := compared.column.table, compared.column.source
	if personal.IsNamed(table.Name, source.Name) {
		return ""
	}
	wanted = strings.ToLower(analyst.Clip(wanted, 100))
	start := string([]rune(wanted)[:min(3, len([]rune(wanted)))])
	found := c.try(fmt.Sprintf(`
		SELECT v FROM (SELECT DISTINCT substr(CAST(%s AS text), 1, 100) AS v FROM %s) AS d WHERE v IS NOT NULL
		ORDER BY lower(v) LIKE %s DESC, lower(v) LIKE %s DESC, abs(length(v) - %d), v LIMIT %d`,
		c.fold(source.SQLName), c.fold(table.SQLName), sqltree.Literal("%"+wanted+"%"),
		sqltree.Literal(start+"%"), len([]rune(wanted)), nearestProbed), c.timeLeft)
	var values []string
	for _, row := range found.rows {
		values = append(values, *row[0])
	}
	if len(values) == 0 || personal.Holds(table.Name, source.Name, values) {
		return ""
	}

	distances := map[string]float64{}
	for _, value := range values {
		distances[value] = distance(strings.ToLower(value), wanted)
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	var nearest []string
	for _, value := range values[:min(nearestShown, len(values))] {
		nearest = append(nearest, sqltree.Literal(value))
	}
	return " The nearest values are " + strings.Join(nearest, ", ") + "."
}

// distance is the share of characters that differ. A value that contains the wanted text counts as much nearer.
func distance(value, wanted string) float64 {
	const containedDiscount = 4
	longest := max(1, utf8.RuneCountInString(value), utf8.RuneCountInString(wanted))
	share := float64(levenshtein.ComputeDistance(value, wanted)) / float64(longest)
	if strings.Contains(value, wanted) {
		return share / containedDiscount
	}
	return share
}
