package semantic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Grain is a unit of time.
type Grain string

// The grains that code refers to. A week starts on Monday.
const (
	Second  Grain = "second"
	Minute  Grain = "minute"
	Hour    Grain = "hour"
	Day     Grain = "day"
	Week    Grain = "week"
	Month   Grain = "month"
	Quarter Grain = "quarter"
	Year    Grain = "year"
)

// grains are in order, the finest first.
var grains = []Grain{"microsecond", "millisecond", Second, Minute, Hour, Day, Week, Month, Quarter, Year}

var dateParts = []string{"year", "quarter", "month", "day", "dow", "doy"}

// ParseGrain reads a unit in the singular or the plural. What is not a standard grain is returned as it is.
func ParseGrain(text string) Grain {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "nanosecond" {
		return grains[0] // It is the finest that every warehouse has.
	}
	if singular := Grain(strings.TrimSuffix(text, "s")); singular.isStandard() {
		return singular
	}
	return Grain(text)
}

func (g Grain) isStandard() bool { return slices.Contains(grains, g) }

func (g Grain) finerThan(other Grain) bool {
	return slices.Index(grains, g) < slices.Index(grains, other)
}

func coarser(a, b Grain) Grain {
	if a.finerThan(b) {
		return b
	}
	return a
}

// fitsIn reports whether each of its periods lies within one of the other's.
func (g Grain) fitsIn(other Grain) bool { return g == other || g != Week && g.finerThan(other) }

// start is the beginning of the period that holds a moment, which is in UTC.
func (g Grain) start(moment time.Time) time.Time {
	year, month, day := moment.Date()
	switch g {
	case Year:
		month, day = time.January, 1
	case Quarter:
		month, day = month-(month-1)%3, 1
	case Month:
		day = 1
	case Week:
		day -= (int(moment.Weekday()) + 6) % 7
	case Day:
	default:
		return moment.Truncate(g.length())
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// add moves the start of a period by some periods.
func (g Grain) add(start time.Time, count int) time.Time {
	switch g {
	case Year:
		return start.AddDate(count, 0, 0)
	case Quarter:
		return start.AddDate(0, 3*count, 0)
	case Month:
		return start.AddDate(0, count, 0)
	case Week:
		return start.AddDate(0, 0, 7*count)
	case Day:
		return start.AddDate(0, 0, count)
	}
	return start.Add(time.Duration(count) * g.length())
}

// length is that of a grain below a day. Periods are asked for in seconds at the finest.
func (g Grain) length() time.Duration {
	switch g {
	case Hour:
		return time.Hour
	case Minute:
		return time.Minute
	}
	return time.Second
}

// Span is a length of time.
type Span struct {
	Count int
	Grain Grain
}

// maxSpan keeps the dates that a span leads to within those that every warehouse has.
const maxSpan = 10_000

// ParseSpan reads a length such as "7 days".
func ParseSpan(text string) (Span, error) {
	number, unit, _ := strings.Cut(strings.TrimSpace(text), " ")
	count, err := strconv.Atoi(number)
	if err != nil || count < 1 || count > maxSpan || unit == "" {
		return Span{}, fmt.Errorf("%q is not a length of time, such as 7 days", text)
	}
	return Span{count, ParseGrain(unit)}, nil
}

func (s Span) isSet() bool { return s != Span{} }

func (s Span) String() string {
	if s.Count == 1 {
		return "1 " + string(s.Grain)
	}
	return fmt.Sprintf("%d %ss", s.Count, s.Grain)
}
