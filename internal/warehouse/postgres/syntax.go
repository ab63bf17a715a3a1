package postgres

import (
	"fmt"
	"strings"

	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

func syntax() warehouse.Syntax {
	syntax := warehouse.StandardSyntax()
	syntax.Text = func(value string) string {
		if !strings.Contains(value, `\`) {
			return sqltree.Literal(value)
		}
		// This form means the same whatever standard_conforming_strings says.
		return "E" + sqltree.Literal(strings.ReplaceAll(value, `\`, `\\`))
	}
	syntax.GroupKey = func(expression, unit string) string {
		if unit == "day" {
			return syntax.Truncate(expression, unit)
		}
		return "date_trunc('" + unit + "', " + expression + ")" // Only each group is then cast to a date, not each row.
	}
	syntax.Days = func(first, last string) string {
		return fmt.Sprintf("SELECT CAST(moment AS date) AS calendar_day\n"+
			"FROM generate_series(CAST(%s AS timestamp), %s, INTERVAL '1 day') AS moment", first, last)
	}
	return syntax
}
