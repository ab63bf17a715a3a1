package warehousetest

import (
	"fmt"
	"strings"
)

// CountByJoins is a Subject's Counting for an engine that does not hand on a recursion's rows as they come. It is given
// a WITH clause whose query, thousand, has d from 0 to 999.
func CountByJoins(thousand string) func(count int) string {
	return func(count int) string {
		terms, tables := []string{"1"}, []string{}
		for place := 1; place < count; place *= 1000 {
			terms = append(terms, fmt.Sprintf("%d * t%[1]d.d", place))
			tables = append(tables, fmt.Sprintf("thousand t%d", place))
		}
		sum := strings.Join(terms, " + ")
		return fmt.Sprintf("%s, numbers AS (SELECT %s AS n FROM %s WHERE %[2]s <= %[4]d) ",
			thousand, sum, strings.Join(tables, " CROSS JOIN "), count)
	}
}
