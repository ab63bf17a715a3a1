package semantic

import (
	"strings"
	"time"

	"analyst"
)

// period is the time that a query asks about, by the clock of the warehouse's time zone. A zero end is open.
type period struct {
	// from is included, and until is not.
	from, until time.Time
}

// firstYear and lastYear leave room to widen a period within the years that every warehouse has.
const firstYear, lastYear = 1000, 9998

var momentLayouts = []struct {
	layout string
	grain  Grain
}{
	{time.DateOnly, Day}, {"2006-01", Month}, {"2006", Year},
	{time.DateTime, Second}, {"2006-01-02 15:04", Minute},
}

// parseMoment also returns how finely the text gives the time.
func parseMoment(text string) (time.Time, Grain, error) {
	spaced := strings.Replace(strings.TrimSpace(text), "T", " ", 1)
	for _, form := range momentLayouts {
		moment, err := time.Parse(form.layout, spaced)
		if err == nil && moment.Year() >= firstYear && moment.Year() <= lastYear {
			return moment, form.grain, nil
		}
	}
	return time.Time{}, "", invalid("%q is not a date from the year %d to %d; write YYYY-MM-DD, with no time zone",
		analyst.Clip(text, 40), firstYear, lastYear)
}

// parsePeriod includes the whole of its last day.
func parsePeriod(start, end string) (p period, err error) {
	if start != "" {
		if p.from, _, err = parseMoment(start); err != nil {
			return p, err
		}
	}
	if end == "" {
		return p, nil
	}

	last, grain, err := parseMoment(end)
	if err != nil {
		return p, err
	}
	p.until = grain.add(grain.start(last), 1)
	if !p.until.After(p.from) {
		return p, invalid("the period ends on %s, before it starts on %s", end, start)
	}
	return p, nil
}

func (p period) isSet() bool { return p != period{} }

// whole widens it to whole periods of a grain.
func (p period) whole(grain Grain) period {
	if !p.from.IsZero() {
		p.from = grain.start(p.from)
	}
	if !p.until.IsZero() {
		p.until = grain.add(grain.start(p.until.Add(-time.Nanosecond)), 1)
	}
	return p
}

// reachingBack widens it to hold all that an offset, or a window of that length, can lead to.
func (p period) reachingBack(by Offset) period {
	if !p.from.IsZero() {
		p.from = by.grain().add(by.grain().start(p.from), -by.Ago.Count)
	}
	if p.from.Year() < firstYear {
		p.from = time.Time{}
	}
	return p
}

// lastOf is its last period of a grain.
func (p period) lastOf(grain Grain) period { return period{grain.add(p.until, -1), p.until} }

// lastDay is the last that it includes.
func (p period) lastDay() time.Time { return Day.start(p.until.Add(-time.Nanosecond)) }

func (p period) String() string {
	var ends []string
	if !p.from.IsZero() {
		ends = append(ends, "from "+p.from.Format(time.DateOnly))
	}
	if !p.until.IsZero() {
		ends = append(ends, "to "+p.lastDay().Format(time.DateOnly))
	}
	return strings.Join(ends, " ")
}

func invalid(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeInvalid, format, args...)
}
