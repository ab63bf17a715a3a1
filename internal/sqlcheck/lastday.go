package sqlcheck

import (
	"fmt"
	"time"
)

func (c *checker) checkLastDay(bound comparison) {
	text, _ := textOf(bound.value)
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || bound.operator != "<=" || bound.scope.kindOf(bound.subject) != timestamp {
		return
	}
	// Some tables keep dates in a timestamp column, and then nothing is cut.
	subject := expressionSQL(bound.subject)
	hasTime := fmt.Sprintf("(%s) <> date_trunc('day', %[1]s)", subject)
	if c.warehouse.Dialect() == "SQLite" {
		hasTime = fmt.Sprintf("length(%s) > %d", subject, len(time.DateOnly))
	}
	if c.noRow(bound.from(), hasTime) {
		return
	}
	c.note(CutsLastDay, fmt.Sprintf("%s is a timestamp, so ending at '%s' stops at the midnight that starts that day, and leaves the day out. "+
		"To include it, use `%s < '%s'`.", quoted(bound.subject), text, subject, day.AddDate(0, 0, 1).Format(time.DateOnly)))
}
