package sqlcheck

import (
	"fmt"
	"regexp"
	"time"
)

var (
	midnight = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)( 00:00:00([+-][\d:]+)?)?$`)
	// dayBefore is how a month's last day is computed.
	dayBefore = regexp.MustCompile(`- ?'?1( day|$)`)
)

func (c *checker) checkLastDay(bound comparison) {
	if bound.operator != "<=" && bound.operator != "=" || bound.scope.kindOf(bound.subject) != timestamp {
		return
	}
	subject := expressionSQL(bound.subject)
	text, _ := textOf(bound.value)
	if day, err := time.Parse(time.DateTime, text); err == nil && c.dialect.DatesAreText && bound.operator == "<=" {
		if rows, _ := c.probe(fmt.Sprintf("SELECT 1 FROM %s WHERE substr(%s, 11, 1) = 'T' LIMIT 1", bound.from(), subject)); len(rows) > 0 {
			c.note(CutsLastDay, fmt.Sprintf("%s is text with a T before the time, which sorts after '%s', so all of %s is left out. Compare `datetime(%s)`.",
				quoted(bound.subject), text, day.Format(time.DateOnly), subject))
		}
		return
	}
	day, ok := c.dayOf(bound)
	// Some tables keep dates in a timestamp column, and then nothing is cut.
	hasTime := fmt.Sprintf("(%s) <> date_trunc('day', %[1]s)", subject)
	if c.dialect.DatesAreText {
		hasTime = fmt.Sprintf("length(%s) > %d", subject, len(time.DateOnly))
	}
	if !ok || c.noRow(bound.from(), hasTime) {
		return
	}
	message := "%s is a timestamp, so ending at '%s' stops at the midnight that starts that day, and leaves the day out. To include it, use `%s < '%s'`."
	if bound.operator == "=" {
		message = "%s is a timestamp, so '%s' matches only the midnight that starts that day. For the whole day, use `%s >= '%[2]s' AND %[3]s < '%s'`."
	}
	c.note(CutsLastDay, fmt.Sprintf(message, quoted(bound.subject), day.Format(time.DateOnly), subject, day.AddDate(0, 0, 1).Format(time.DateOnly)))
}

// dayOf returns the day that a bound names, if it names no time. The warehouse works out a computed one.
func (c *checker) dayOf(bound comparison) (time.Time, bool) {
	text, isText := textOf(bound.value)
	if !isText {
		if sql := expressionSQL(bound.value); bound.scope.kindOf(bound.value) == date || dayBefore.MatchString(sql) {
			if rows, _ := c.probe("SELECT " + sql); len(rows) > 0 && rows[0][0] != nil {
				text = midnight.ReplaceAllString(*rows[0][0], "$1")
			}
		}
	}
	day, err := time.Parse(time.DateOnly, text)
	return day, err == nil
}
