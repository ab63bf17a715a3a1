package schedule

import (
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"analyst"
)

const (
	maxCronBytes = 200
	allHours     = 1<<24 - 1
)

// parser reads five fields. A day of the month and a weekday that are both given mean either, as in crontab.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor |
	cron.DowOrDom | cron.Extended)

// timetable is a cron expression in a time zone.
//
// The library gives the hour that autumn repeats twice, so it is asked only about the clock's face, as if in UTC.
// A time that the clocks skip is due when they change, and one that they repeat is due the first time. A timetable for
// every hour simply goes on through both.
type timetable struct {
	face *cron.SpecSchedule
	zone *time.Location
}

func parseTimetable(expression, timezone string) (timetable, error) {
	zone, err := time.LoadLocation(timezone)
	if err != nil || timezone == "" || timezone == "Local" {
		return timetable{}, analyst.Errorf(analyst.CodeInvalid,
			"the timezone is %q; it must be a zone such as UTC or Europe/Berlin", analyst.Clip(timezone, 60))
	}
	if err := analyst.ValidateText("cron", expression, maxCronBytes); err != nil {
		return timetable{}, err
	}
	if strings.Contains(expression, "TZ=") {
		return timetable{}, analyst.Errorf(analyst.CodeInvalid, "give the zone as timezone, not in cron")
	}

	const form = `cron is five fields (minute, hour, day, month, weekday), such as "0 8 * * 1" for Mondays at 08:00`
	parsed, err := parser.Parse(analyst.OneLine(expression))
	if err != nil {
		return timetable{}, analyst.Errorf(analyst.CodeInvalid, "%s: %v", form, err)
	}
	face, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return timetable{}, analyst.Errorf(analyst.CodeInvalid, form)
	}
	face = new(*face)
	face.Location = time.UTC
	face.MaxSearchYears = 9 // 29 February can be eight years away.
	return timetable{face, zone}, nil
}

// next returns the first tick after a time, or the zero time if there is none.
func (t timetable) next(after time.Time) time.Time {
	// Each round looks at one stretch in which the zone's offset stays the same.
	start, _ := after.In(t.zone).ZoneBounds()
	for at := after; ; {
		offset := t.offset(at)
		from := at.UTC().Add(offset)
		if at.After(after) {
			from = from.Add(-time.Second)
		}
		// lastShown is what the clocks showed just before this stretch.
		before := start.Add(-time.Second)
		lastShown := before.UTC().Add(t.offset(before))
		if t.face.Hour&allHours != allHours && (at.After(after) || lastShown.After(from)) {
			from = lastShown
		}

		shown := t.face.Next(from)
		if shown.IsZero() {
			return shown
		}
		tick := shown.Add(-offset)
		if tick.Before(start) {
			return start.UTC()
		}
		end := t.endOfOffset(at)
		if end.IsZero() || tick.Before(end) {
			return tick
		}
		start, at = end, end
	}
}

func (t timetable) offset(at time.Time) time.Duration {
	_, seconds := at.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// endOfOffset is the zero time if the offset never changes again.
func (t timetable) endOfOffset(at time.Time) time.Time {
	_, end := at.In(t.zone).ZoneBounds()
	if !end.IsZero() && !end.After(at) {
		return at.Add(time.Hour) // On the last day of a leap year, ZoneBounds can give an end that has passed.
	}
	return end
}

// latest returns the last tick from due, which is one, until now. It looks back in growing steps, so that a long
// downtime costs no more than a short one.
func (t timetable) latest(due, now time.Time) time.Time {
	for back := time.Minute; now.Add(-back).After(due); back *= 2 {
		if tick := t.next(now.Add(-back)); !tick.IsZero() && !tick.After(now) {
			due = tick
			break
		}
	}
	for {
		tick := t.next(due)
		if tick.IsZero() || tick.After(now) {
			return due
		}
		due = tick
	}
}
