package charts

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

const (
	daysInWeek      = 7
	monthsInQuarter = 3
	monthsInYear    = 12
	// maxSlotsPerDate parts periods with gaps from scattered dates, whose bars would be hairlines if to scale.
	maxSlotsPerDate = 4
)

// timeUnit is what a time axis counts.
type timeUnit int

const (
	// inMilliseconds counts time as it passes, so an hour that the clocks repeat has a place of its own.
	inMilliseconds timeUnit = iota
	// inDays and inMonths count by the local calendar, so they are evenly spaced whatever their length.
	inDays
	inMonths
)

// timeAxis places dates by the longest unit that all of them keep to.
type timeAxis struct {
	unit timeUnit
	// dayOfMonth is the one that every date has, if the unit is months. It is 31 for month ends.
	dayOfMonth int
	// changes are the first date, and each whose offset differs from the one before.
	changes []time.Time
	// Every date is a whole number of periods after the first. Each such place, up to the last, is a slot.
	first, last, period float64
	// regular is set if the dates fill enough of the slots to be periods.
	regular bool
	grain   grain
	// underBars keeps every tick on a slot.
	underBars bool
}

func newTimeAxis(dates []time.Time) timeAxis {
	dates = slices.SortedFunc(slices.Values(dates), time.Time.Compare)
	sameOffset := func(a, b time.Time) bool { return offsetOf(a) == offsetOf(b) }
	a := timeAxis{changes: slices.CompactFunc(slices.Clone(dates), sameOffset)}

	if isDaily(dates) {
		a.unit = inDays
		a.dayOfMonth = sharedDayOfMonth(dates)
	}
	if a.dayOfMonth > 0 {
		a.unit = inMonths
	}

	var xs []float64
	for _, date := range dates {
		xs = append(xs, a.place(date))
	}
	slices.Sort(xs)
	a.findPeriod(slices.Compact(xs))
	a.grain = a.findGrain(dates)
	return a
}

// isDaily holds if the dates fall on different days at one time of day, give or take a change of the clocks.
func isDaily(dates []time.Time) bool {
	if len(dates) == 1 {
		return isMidnight(dates[0])
	}

	var clocks, offsets []time.Duration
	days := map[time.Time]bool{}
	for _, date := range dates {
		clocks = append(clocks, timeOfDay(date))
		offsets = append(offsets, offsetOf(date))
		days[wallClock(date).Truncate(day)] = true
	}
	clockChange := slices.Max(offsets) - slices.Min(offsets)
	return len(days) == len(dates) && slices.Max(clocks)-slices.Min(clocks) <= clockChange
}

// sharedDayOfMonth returns the day on which several dates all fall, as far as their months allow, or 0.
func sharedDayOfMonth(dates []time.Time) int {
	const monthEnd = 31
	if len(dates) == 1 {
		return 0
	}

	latest := slices.MaxFunc(dates, func(a, b time.Time) int { return cmp.Compare(a.Day(), b.Day()) })
	for _, shared := range []int{monthEnd, latest.Day()} {
		differs := func(date time.Time) bool { return date.Day() != dayInMonth(monthOf(date), shared).Day() }
		if !slices.ContainsFunc(dates, differs) {
			return shared
		}
	}
	return 0
}

// findPeriod prefers a period of the calendar, so that January and March leave a gap for February.
func (a *timeAxis) findPeriod(xs []float64) {
	a.first, a.last = xs[0], xs[len(xs)-1]
	common := 0.0
	for _, gap := range gaps(xs) {
		common = greatestCommonDivisor(common, gap)
	}

	a.period = a.calendarPeriod(common)
	a.regular = a.slots() <= maxSlotsPerDate*len(xs)
	if !a.regular && common == usualGap(xs) {
		a.period = common
		a.regular = a.slots() <= maxSlotsPerDate*len(xs)
	}
}

// calendarPeriod is the year, quarter, month, week, day or hour that divides a gap. Failing those, it is the gap.
func (a timeAxis) calendarPeriod(gap float64) float64 {
	periods := map[timeUnit][]float64{
		inMonths:       {monthsInYear, monthsInQuarter, 1},
		inDays:         {daysInWeek, 1},
		inMilliseconds: {milliseconds(time.Hour)},
	}
	for _, period := range periods[a.unit] {
		if math.Mod(gap, period) == 0 {
			return period
		}
	}
	return gap
}

func (a timeAxis) findGrain(dates []time.Time) grain {
	starts := func(months float64) bool { return a.dayOfMonth == 1 && math.Mod(a.first, months) == 0 }
	hasSeconds := func(date time.Time) bool { return timeOfDay(date)%time.Minute != 0 }
	switch {
	case starts(monthsInYear) && math.Mod(a.period, monthsInYear) == 0:
		return byYear
	case starts(monthsInQuarter) && a.period == monthsInQuarter:
		return byQuarter
	case a.dayOfMonth == 1:
		return byMonth
	case a.unit != inMilliseconds:
		return byDay
	case !slices.ContainsFunc(dates, hasSeconds):
		return byMinute
	case a.period >= milliseconds(time.Second) || a.last-a.first >= milliseconds(time.Minute):
		return bySecond
	}
	return byMillisecond
}

func (a timeAxis) slots() int { return int((a.last-a.first)/a.period) + 1 }

func (a timeAxis) place(date time.Time) float64 {
	switch a.unit {
	case inMonths:
		return float64(monthOf(date))
	case inDays:
		return math.Floor(float64(wallClock(date).UnixMilli()) / milliseconds(day))
	}
	return float64(date.UnixMilli())
}

// date is the local time at x. A result names no zone, so an offset holds until a date shows another.
func (a timeAxis) date(x float64) time.Time {
	switch a.unit {
	case inMonths:
		return dayInMonth(int(x), a.dayOfMonth)
	case inDays:
		return time.UnixMilli(int64(x * milliseconds(day))).UTC()
	}
	next := sort.Search(len(a.changes), func(i int) bool { return a.place(a.changes[i]) > x })
	return time.UnixMilli(int64(x)).In(a.changes[max(0, next-1)].Location())
}

// fullLabel names the offset too, where the hour alone could be either of two.
func (a timeAxis) fullLabel(date time.Time) string {
	if a.unit == inMilliseconds && len(a.placesOf(wallClock(date))) > 1 {
		return a.grain.fullLabel(date) + " " + offsetLabel(date)
	}
	return a.grain.fullLabel(date)
}

// placesOf returns where the local clock shows a time: twice as clocks go back, and nowhere as they go forward.
func (a timeAxis) placesOf(wall time.Time) (xs []float64) {
	if a.unit != inMilliseconds {
		return []float64{a.place(wall)}
	}

	// Clocks change months apart, so only the nearest changes bear on this time.
	next := sort.Search(len(a.changes), func(i int) bool { return a.changes[i].After(wall) })
	for _, change := range a.changes[max(0, next-2):min(len(a.changes), next+1)] {
		x := a.place(wall.Add(-offsetOf(change)))
		if wallClock(a.date(x)).Equal(wall) && !slices.Contains(xs, x) {
			xs = append(xs, x)
		}
	}
	return xs
}

func milliseconds(d time.Duration) float64 { return float64(d.Milliseconds()) }

func greatestCommonDivisor(a, b float64) float64 {
	for b != 0 {
		a, b = b, math.Mod(a, b)
	}
	return a
}
