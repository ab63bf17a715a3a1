package change

import (
	"fmt"
	"time"

	"analyst"
)

// These columns let a query state its own periods, as a reviewed one must, whose dates move with the calendar.
const firstDay, lastDay = "period_first_day", "period_last_day"

// Periods are the two periods as the caller means them. Either may be left out, and is then read from the dates.
type Periods struct{ Before, After Span }

// Span is a run of days, with both ends included. Each end counts by its date in its own location. The zero value
// means not stated.
type Span struct{ First, Last time.Time }

// ParseSpan reads two dates. If both are empty, the span is not stated.
func ParseSpan(first, last string) (span Span, err error) {
	if first == "" && last == "" {
		return span, nil
	}
	if span.First, err = parseDay(first); err == nil {
		span.Last, err = parseDay(last)
	}
	if err != nil {
		return span, fmt.Errorf("a period needs its first and its last day as YYYY-MM-DD, not %q and %q",
			analyst.Clip(first, 40), analyst.Clip(last, 40))
	}
	return span, nil
}

// orThoseOf fills in the periods that the caller left out from the first row of each, if the query states them.
func (p Periods) orThoseOf(query analyst.Query) (_ Periods, err error) {
	period, first, last := columnOf(query, "period"), columnOf(query, firstDay), columnOf(query, lastDay)
	if first < 0 && last < 0 {
		return p, nil
	}
	if first < 0 || last < 0 {
		return p, fmt.Errorf("the query needs both %s and %s, or neither", firstDay, lastDay)
	}

	spans := [2]*Span{&p.Before, &p.After}
	for _, row := range query.Kept {
		if span := spans[periodOf(row[period])]; !span.isStated() {
			if *span, err = ParseSpan(text(row[first]), text(row[last])); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}

func (s Span) isStated() bool { return !s.First.IsZero() || !s.Last.IsZero() }

func (s Span) run() run { return run{dayOf(s.First), dayOf(s.Last)} }

// check refuses a stated span that is no run of days, or that does not hold the sorted days of its rows.
func (s Span) check(name string, days []int) error {
	if !s.isStated() {
		return nil
	}
	if s.First.IsZero() || s.Last.IsZero() {
		return fmt.Errorf("the period %q needs both its first and its last day, or neither", name)
	}

	first, last := dayOf(s.First), dayOf(s.Last)
	if last < first {
		return fmt.Errorf("the period %q ends on %s, before it starts on %s", name, dateOf(last), dateOf(first))
	}
	for _, day := range days {
		if day < first || day > last {
			return fmt.Errorf("the period %q is stated as %s to %s, but has a row dated %s; "+
				"correct the period or the query's filter", name, dateOf(first), dateOf(last), dateOf(day))
		}
	}
	return nil
}
