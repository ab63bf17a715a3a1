package charts

import (
	"math"
	"slices"
	"time"
)

// The distances between ticks that a reader counts in without thought.
var (
	clockSteps = []time.Duration{
		time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute,
		time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day, 14 * day,
	}
	monthSteps = []int{1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12000, 120000}
	// slotSteps divide a year of months, and a day of hours.
	slotSteps = []int{1, 2, 3, 4, 6, 12}
)

// ticks labels every slot if it can, and otherwise round dates, unless those would stand between bars.
func (a timeAxis) ticks(count int) []tick {
	if a.slots() <= count {
		return a.slotTicks(count)
	}

	ticks := a.roundTicks(count)
	offSlot := func(t tick) bool { return math.Mod(t.at-a.first, a.period) != 0 }
	needsSlots := a.underBars || a.unit == inMonths
	if len(ticks) < 2 || needsSlots && slices.ContainsFunc(ticks, offSlot) {
		return a.slotTicks(count)
	}
	return ticks
}

// slotTicks labels the first slot, and others at even distances.
func (a timeAxis) slotTicks(count int) []tick {
	step := (a.slots() + count - 1) / count
	if i := slices.IndexFunc(slotSteps, func(round int) bool { return round >= step }); i >= 0 {
		step = slotSteps[i]
	}

	var xs []float64
	for slot := 0; slot < a.slots(); slot += step {
		xs = append(xs, a.first+float64(slot)*a.period)
	}
	return a.labelled(xs, a.grain)
}

func (a timeAxis) roundTicks(count int) []tick {
	first, last := wallClock(a.date(a.first)), wallClock(a.date(a.last))
	least := float64(last.UnixMilli()-first.UnixMilli()) / float64(count)
	for _, step := range clockSteps {
		suitsUnit := a.unit == inMilliseconds || a.unit == inDays && step >= day
		if suitsUnit && milliseconds(step) >= least {
			return a.clockTicks(first, last, step)
		}
	}

	months := monthOf(last) - monthOf(first)
	i := slices.IndexFunc(monthSteps, func(step int) bool { return step*count >= months })
	return a.monthTicks(first, last, monthSteps[i])
}

// clockTicks counts days from the first date's, so that weekly ticks fall on the result's weeks.
func (a timeAxis) clockTicks(first, last time.Time, step time.Duration) []tick {
	var xs []float64
	for wall := first.Truncate(min(step, day)); !wall.After(last); wall = wall.Add(step) {
		xs = append(xs, a.placesOf(wall)...)
	}
	slices.Sort(xs)

	switch {
	case step >= day:
		return a.labelled(xs, byDay)
	case step >= time.Minute:
		return a.labelled(xs, byMinute)
	}
	return a.labelled(xs, bySecond)
}

func (a timeAxis) monthTicks(first, last time.Time, step int) []tick {
	var xs []float64
	for month := monthOf(first) / step * step; month <= monthOf(last); month += step {
		xs = append(xs, a.placesOf(dayInMonth(month, 1))...)
	}

	switch {
	case a.dayOfMonth > 1:
		return a.labelled(xs, byDay)
	case step >= monthsInYear:
		return a.labelled(xs, byYear)
	}
	return a.labelled(xs, min(a.grain, byMonth))
}

// labelled makes ticks of the xs that are on the axis. A second line marks a new year, day or offset.
func (a timeAxis) labelled(xs []float64, g grain) (ticks []tick) {
	var previous time.Time
	var lastShared string
	for _, x := range xs {
		if x < a.first || x > a.last {
			continue
		}
		date := a.date(x)
		own, shared := g.label(date)
		lines := []string{own}
		if shared != lastShared {
			lines = append(lines, shared)
		} else if g > byDay && offsetOf(date) != offsetOf(previous) {
			lines = append(lines, offsetLabel(date))
		}
		ticks = append(ticks, tick{x, lines})
		previous, lastShared = date, shared
	}
	return ticks
}
