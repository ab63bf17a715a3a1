package charts

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const day = 24 * time.Hour

// isoDate captures the month, the day, hours and minutes, seconds, and the offset. Only the month is required.
var isoDate = regexp.MustCompile(`^(\d{4}-\d\d)(?:(-\d\d)(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-][\d:]+)?)?)?$`)

// parseDate reads a cell of a date or a timestamp. The result keeps the cell's offset, which is UTC if it has none.
func parseDate(cell string) (time.Time, bool) {
	parts := isoDate.FindStringSubmatch(cell)
	if parts == nil {
		return time.Time{}, false
	}

	date := parts[1] + cmp.Or(parts[2], "-01")
	clock := cmp.Or(parts[3], "00:00") + cmp.Or(parts[4], ":00")
	offset := "+000000"
	if digits := strings.ReplaceAll(parts[5], ":", ""); digits != "" && digits != "Z" {
		offset = (digits + "000000")[:len(offset)]
	}
	at, err := time.ParseInLocation(time.DateTime+"-070000", date+" "+clock+offset, time.UTC)
	return at, err == nil
}

func offsetOf(date time.Time) time.Duration {
	_, seconds := date.Zone()
	return time.Duration(seconds) * time.Second
}

// wallClock is what a local clock shows, as a time in UTC, where every day has 24 hours.
func wallClock(date time.Time) time.Time { return date.UTC().Add(offsetOf(date)) }

func timeOfDay(date time.Time) time.Duration {
	wall := wallClock(date)
	return wall.Sub(wall.Truncate(day))
}

func isMidnight(date time.Time) bool { return timeOfDay(date) == 0 }

// monthOf counts months from the year 0.
func monthOf(date time.Time) int { return date.Year()*monthsInYear + int(date.Month()) - 1 }

// dayInMonth is that day of a month as monthOf counts them, or the last day of a month too short for it.
func dayInMonth(month, dayOfMonth int) time.Time {
	last := time.Date(0, time.Month(month+2), 0, 0, 0, 0, 0, time.UTC)
	return last.AddDate(0, 0, min(0, dayOfMonth-last.Day()))
}

// grain is the finest part of a date that its label shows.
type grain int

const (
	byYear grain = iota
	byQuarter
	byMonth
	byDay
	byMinute
	bySecond
	byMillisecond
)

// label returns what tells a date from its neighbours, and the year or the day that it shares with them.
func (g grain) label(date time.Time) (own, shared string) {
	const dayLayout = "Jan 2, 2006"
	year := date.Format("2006")
	switch g {
	case byYear:
		return year, ""
	case byQuarter:
		return fmt.Sprint("Q", (int(date.Month())-1)/monthsInQuarter+1), year
	case byMonth:
		return date.Format("Jan"), year
	case byDay:
		return date.Format("Jan 2"), year
	case byMinute:
		return date.Format("15:04"), date.Format(dayLayout)
	case bySecond:
		return date.Format(time.TimeOnly), date.Format(dayLayout)
	}
	return date.Format("15:04:05.000"), date.Format(dayLayout)
}

// fullLabel is a label that stands alone.
func (g grain) fullLabel(date time.Time) string {
	own, shared := g.label(date)
	switch {
	case g == byYear:
		return own
	case g < byDay:
		return own + " " + shared
	case g == byDay:
		return own + ", " + shared
	}
	return shared + " " + own
}

// offsetLabel is such as UTC+01 or UTC+05:30.
func offsetLabel(date time.Time) string {
	return "UTC" + strings.TrimSuffix(date.Format("-07:00"), ":00")
}
