package sqlcheck

import (
	"fmt"
	"regexp"
	"time"
)

var (
	midnight = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)( 00:00:00([+-][\d:]+)?)?$`)
	// dayBefore is how a month's last day is computed.
	dayBefore = regexp.MustCompile(`- ?'?1( day|$)|\bday\b.*\('?-?1\b|'day', -1|"\('1 day'|\blast_day`)
)

func (c *checker) checkLastDay(bound comparison) {
	if bound.operator != "<=" && bound.operator != "=" || bound.scope.kindOf(bound.subject) != timestamp {
		return
	}
	subject := expressionSQL(bound.subject)
	text, _ := textOf(bound.value)
	if day, err := time.Parse(time.DateTime, text); err == nil && c.dialect.DatesAreText && bound.operator == "<=" {
		if found, _ := c.anyRow(bound, fmt.Sprintf("%s > '%sT' AND %[1]s < '%[2]sU'", subject, day.Format(time.DateOnly))); found {
			c.note(CutsLastDay, fmt.Sprintf("%s is text with a T before the time, which sorts after '%s', so all of %s is left out. Compare `datetime(%s)`.",
				quoted(bound.subject), text, day.Format(time.DateOnly), subject))
		}
		return
	}
	day, ok := c.dayOf(bound)
	if !ok || c.holdsOnlyDays(bound, day) {
		return
	}
	message := "%s is a timestamp, so ending at '%s' stops at the midnight that starts that day, and leaves the day out. To include it, use `%s < '%s'`."
	if bound.operator == "=" {
		message = "%s is a timestamp, so '%s' matches only the midnight that starts that day. For the whole day, use `%s >= '%[2]s' AND %[3]s < '%s'`."
	}
	c.note(CutsLastDay, fmt.Sprintf(message, quoted(bound.subject), day.Format(time.DateOnly), subject, day.AddDate(0, 0, 1).Format(time.DateOnly)))
}

// holdsOnlyDays holds for a timestamp column that is used for dates, of which nothing is cut. To spare a large table,
// it reads only the first values and the day in question.
func (c *checker) holdsOnlyDays(bound comparison, day time.Time) bool {
	subject := expressionSQL(bound.subject)
	hasTime := "v <> CAST(v AS date)"
	if c.dialect.DatesAreText {
		hasTime = fmt.Sprintf("length(v) > %d", len(time.DateOnly))
	}
	rows, ok := c.probe(fmt.Sprintf("SELECT 1 FROM (SELECT %s AS v FROM %s LIMIT %d) AS few WHERE %s LIMIT 1",
		subject, bound.from(), firstValues, hasTime), bound.columnName())
	if !ok || len(rows) > 0 {
		return false
	}
	return c.noRow(bound, fmt.Sprintf("(%s) > %s AND (%[1]s) < %[3]s",
		subject, c.dayLiteral(day), c.dayLiteral(day.AddDate(0, 0, 1))))
}

// dayOf returns the day that a bound names, if it names no time. The warehouse works out a computed one.
func (c *checker) dayOf(bound comparison) (time.Time, bool) {
	text, isText := textOf(bound.value)
	if !isText {
		if sql := expressionSQL(bound.value); bound.scope.kindOf(bound.value) == date || dayBefore.MatchString(sql) {
			if rows, _ := c.probe("SELECT "+sql, quoted(bound.value)); len(rows) > 0 && rows[0][0] != nil {
				text = midnight.ReplaceAllString(*rows[0][0], "$1")
			}
		}
	}
	day, err := time.Parse(time.DateOnly, text)
	return day, err == nil
}
