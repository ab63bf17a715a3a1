package change

import (
	"fmt"
	"strings"

	"analyst"
)

// UnequalPeriods is the code of the note on periods that differ in length.
const UnequalPeriods = "unequal_periods"

const (
	// A period may lack days through a failed load if most of its days have rows,
	leastFullShare = 0.5
	// and it lacks over this many times what the other does, which holidays and slow days seldom explain.
	timesMoreHoles = 4
	// listedBytes is how much of a list of dates goes into a note.
	listedBytes = 120
)

// lengths is how the periods compare in length.
type lengths struct {
	// like is nil if they are equal, or the rows cannot be cut to equal lengths.
	like  *analyst.LikeForLike
	notes []analyst.Note
	// stretch is what a sum would do if nothing but the length had changed.
	stretch float64
}

func (l *lengths) note(format string, args ...any) {
	l.notes = append(l.notes, analyst.Note{Code: UnequalPeriods, Message: fmt.Sprintf(format, args...)})
}

// extent is a period, and its length in some unit.
type extent struct {
	run
	units int
}

func inDays(r run) extent { return extent{r, r.length()} }

func (in *input) compareLengths(stated Periods) (lengths, error) {
	c, spans := in.calendar(), [2]Span{stated.Before, stated.After}
	for period, span := range spans {
		if err := span.check(periodNames[period], c.days[period]); err != nil {
			return lengths{}, err
		}
	}

	l := lengths{stretch: 1}
	switch {
	case c.hasDates() && !c.isPeriodic():
		in.compareDays(&l, c, spans)
		l.noteHoles(c)
	case len(c.days[before]) != len(c.days[after]):
		in.compareDates(&l, c)
	case stated.Before.isStated() && stated.After.isStated():
		l.compareSpans(spans)
	}
	return l, nil
}

// compareDays measures daily data by the calendar, so that a day without rows still counts.
func (in *input) compareDays(l *lengths, c calendar, spans [2]Span) {
	var extents [2]extent
	for period, span := range spans {
		extents[period] = inDays(c.seen(period))
		if span.isStated() {
			extents[period] = inDays(c.covered(period, span.run()))
		}
	}

	shorter, longer := before, after
	if extents[after].units < extents[before].units {
		shorter, longer = after, before
	}
	// Rows show only how long a period is at least.
	difference := extents[longer].units - extents[shorter].units
	if difference > 0 && (spans[shorter].isStated() || c.isTelling(difference)) {
		isShared := func(period, i int) bool { return c.days[period][i]-extents[period].first < extents[shorter].units }
		l.setLikeForLike(in, "days", extents, in.sumDays(c, isShared))
	}

	for period, span := range spans {
		if covered := extents[period].run; span.isStated() && covered != span.run() {
			l.note("The period %s is stated as %s, but its rows cover only %s.",
				periodNames[period], span.run(), covered)
		}
	}
}

// compareDates counts weeks or months.
func (in *input) compareDates(l *lengths, c calendar) {
	extents := [2]extent{{c.seen(before), len(c.days[before])}, {c.seen(after), len(c.days[after])}}
	isShared := func(_, i int) bool { return i < min(extents[before].units, extents[after].units) }
	l.setLikeForLike(in, "dates", extents, in.sumDays(c, isShared))
}

// compareSpans is for rows that do not tell their day.
func (l *lengths) compareSpans(spans [2]Span) {
	extents := [2]extent{inDays(spans[before].run()), inDays(spans[after].run())}
	if extents[before].units != extents[after].units {
		l.stretch = stretchOf(extents)
		l.note("%s For a like-for-like figure, the column date must have each row's day.", unequal("days", extents))
	}
}

// sumDays adds up the days that are chosen, by their period and their place in it.
func (in *input) sumDays(c calendar, isChosen func(period, i int) bool) (sum amount) {
	for period, days := range c.days {
		for i, day := range days {
			if isChosen(period, i) {
				sum.add(*in.days[period][day])
			}
		}
	}
	return sum
}

func (l *lengths) setLikeForLike(in *input, unit string, extents [2]extent, shared amount) {
	l.stretch = stretchOf(extents)
	l.like = &analyst.LikeForLike{
		Unit:         unit,
		BeforeLength: extents[before].units,
		AfterLength:  extents[after].units,
		Before:       in.metric(shared, before),
		After:        in.metric(shared, after),
	}
	l.note("%s Over the first %d of each, the metric went from %s to %s.",
		unequal(unit, extents), min(l.like.BeforeLength, l.like.AfterLength),
		formatNumber(l.like.Before, in.ratio), formatNumber(l.like.After, in.ratio))
}

func stretchOf(extents [2]extent) float64 {
	return float64(extents[after].units) / float64(extents[before].units)
}

func unequal(unit string, extents [2]extent) string {
	return fmt.Sprintf("The periods differ in length: before has %d %s (%s), and after has %d %s (%s).",
		extents[before].units, unit, extents[before].run, extents[after].units, unit, extents[after].run)
}

// noteHoles names the days without rows in a period that has many more of them than the other, as after a failed
// load. Weekends that are empty in both raise nothing, nor does sparse data.
func (l *lengths) noteHoles(c calendar) {
	if min(c.share(before), c.share(after)) < leastFullShare {
		return
	}
	for period, name := range periodNames {
		own, other := c.holes(period), c.holes(1-period)
		if own > timesMoreHoles*other {
			l.note("The period %s has no rows on %d of its days (%s), against %d in the other. "+
				"If data is missing, that may be the cause.",
				name, own, analyst.Clip(strings.Join(c.holeDates(period), ", "), listedBytes), other)
		}
	}
}
