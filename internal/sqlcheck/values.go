package sqlcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"analyst"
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
	text, isText := textOf(compared.value)
	switch {
	case compared.column.kind == date || compared.column.kind == timestamp:
		c.checkRange(compared)
	case compared.operator != "=" && !strings.HasSuffix(compared.operator, "LIKE"):
	case !isText:
		if compared.column.kind.isWhole() {
			c.checkRange(compared)
		}
	case c.noRow(compared.from(), compared.with(compared.operator)):
		c.note(NoSuchValue, fmt.Sprintf("No row of %s has %s.%s", compared.column.table.SQLName, compared, c.nearest(compared, strings.Trim(text, "%"))))
	}
}

// checkRange passes over a gap within the data, where nothing is a true answer.
func (c *checker) checkRange(compared comparison) {
	operators := []string{compared.operator}
	if compared.operator == "=" {
		operators = []string{">=", "<="}
	}
	if !slices.ContainsFunc(operators, func(operator string) bool { return c.noRow(compared.from(), compared.with(operator)) }) {
		return
	}
	rows, ok := c.probe(fmt.Sprintf("SELECT min(%s), max(%[1]s) FROM %s", compared.column.source.SQLName, compared.column.table.SQLName))
	if ok && rows[0][0] != nil {
		c.note(NoSuchValue, fmt.Sprintf("%s is outside the data: %s runs from %s to %s.", compared, compared.columnName(), *rows[0][0], *rows[0][1]))
	}
}

// nearest has the warehouse bring the likeliest of a column's values forward, and sorts those by edit distance.
func (c *checker) nearest(compared comparison, wanted string) string {
	if compared.column.source.HoldsCredentials() {
		return ""
	}
	wanted = strings.ToLower(analyst.Clip(wanted, 100))
	start := string([]rune(wanted)[:min(3, len([]rune(wanted)))])
	rows, _ := c.probe(fmt.Sprintf(`
		SELECT v FROM (SELECT DISTINCT substr(CAST(%s AS text), 1, 100) AS v FROM %s) AS d WHERE v IS NOT NULL
		ORDER BY lower(v) LIKE %s DESC, lower(v) LIKE %s DESC, abs(length(v) - %d), v LIMIT %d`,
		compared.column.source.SQLName, compared.column.table.SQLName, literal("%"+wanted+"%"), literal(start+"%"), len([]rune(wanted)), nearestProbed))
	if len(rows) == 0 {
		return ""
	}
	distance := func(row analyst.Row) float64 {
		value := strings.ToLower(*row[0])
		share := float64(levenshtein.ComputeDistance(value, wanted)) / float64(max(1, len([]rune(value)), len([]rune(wanted))))
		if strings.Contains(value, wanted) {
			return share / 4
		}
		return share
	}
	slices.SortStableFunc(rows, func(a, b analyst.Row) int { return cmp.Compare(distance(a), distance(b)) })
	var nearest []string
	for _, row := range rows[:min(nearestShown, len(rows))] {
		nearest = append(nearest, literal(*row[0]))
	}
	return " The nearest values are " + strings.Join(nearest, ", ") + "."
}
