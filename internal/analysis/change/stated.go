package change

import (
	"fmt"
	"time"
)

// Periods are the two periods as the caller means them. Either may be left out, and is then read from the dates.
type Periods struct{ Before, After Span }

// Span is a run of days, with both ends included. Each end counts by its date in its own location. The zero value
// means not stated.
type Span struct{ First, Last time.Time }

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
