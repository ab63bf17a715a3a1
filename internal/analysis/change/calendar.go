package change

import (
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mathext"
)

const (
	secondsPerDay = 24 * 60 * 60
	daysPerWeek   = 7
	// leastRhythm is how many scattered dates hardly ever fall on one day of the week by chance.
	leastRhythm = 5
	// gapByChance is the chance allowed of taking a lull in sparse data for the end of a period.
	gapByChance = 0.001
)

// run is the days from first to last, counted since 1970.
type run struct{ first, last int }

func (r run) length() int { return r.last - r.first + 1 }

func (r run) String() string { return dateOf(r.first) + " to " + dateOf(r.last) }

// calendar is the days on which each period has rows. It tells how much a day without any means.
type calendar struct {
	// days are sorted.
	days [2][]int
	// open has the days of the week on which there ever are rows.
	open [daysPerWeek]bool
}

func (in *input) calendar() (c calendar) {
	for period, amounts := range in.days {
		c.days[period] = slices.Sorted(maps.Keys(amounts))
		for day := range amounts {
			c.open[weekday(day)] = true
		}
	}
	return c
}

func (c calendar) hasDates() bool { return len(c.days[before]) > 0 }

// seen runs from a period's first row to its last.
func (c calendar) seen(period int) run { return run{c.days[period][0], slices.Max(c.days[period])} }

// isPeriodic holds if each date stands for a week or a month. Sales that are merely far apart keep no such rhythm.
func (c calendar) isPeriodic() bool {
	all := slices.Concat(c.days[:]...)
	share := func(key func(day int) int) bool {
		return !slices.ContainsFunc(all, func(day int) bool { return key(day) != key(all[0]) })
	}
	dayOfMonth := func(day int) int { return timeOf(day).Day() }
	nextDayOfMonth := func(day int) int { return dayOfMonth(day + 1) } // 1 for the last of any month.
	isWeekly := share(weekday) && (c.holes(before)+c.holes(after) == 0 || len(all) >= leastRhythm)
	return isWeekly || share(dayOfMonth) || share(nextDayOfMonth)
}

// holes counts the days between a period's rows that have none, but for days of the week that never have.
func (c calendar) holes(period int) int { return c.openDays(c.seen(period)) - len(c.days[period]) }

func (c calendar) holeDates(period int) (dates []string) {
	seen := c.seen(period)
	for day := seen.first; day <= seen.last; day++ {
		if _, hasRows := slices.BinarySearch(c.days[period], day); !hasRows && c.open[weekday(day)] {
			dates = append(dates, dateOf(day))
		}
	}
	return dates
}

func (c calendar) openDays(r run) (count int) {
	for offset := range min(r.length(), daysPerWeek) {
		if c.open[weekday(r.first+offset)] {
			count += (r.length()-1-offset)/daysPerWeek + 1
		}
	}
	return count
}

// isComplete holds if no day lacks rows, and there are enough days for that to be no accident: a week's worth, or
// one unbroken run.
func (c calendar) isComplete() bool {
	if c.holes(before)+c.holes(after) > 0 {
		return false
	}
	count := len(c.days[before]) + len(c.days[after])
	isOneRun := count == run{c.seen(before).first, c.seen(after).last}.length()
	return isOneRun || count >= daysPerWeek
}

// share is the part of the days between a period's first and last row that have rows.
func (c calendar) share(period int) float64 {
	return float64(len(c.days[period])) / float64(c.seen(period).length())
}

// isTelling holds if so many days without rows, at the ends of a period, are more than a lull.
func (c calendar) isTelling(gap int) bool {
	if gap <= 0 || c.isComplete() {
		return gap > 0
	}

	// The first and last days have rows by definition, and so say nothing of how often a day has.
	var full, empty float64
	for period, days := range c.days {
		full += float64(max(0, len(days)-2))
		empty += float64(c.seen(period).length() - len(days))
	}
	// This is Laplace's rule of succession, day after day, which is cautious when there are few days to go by.
	chance := math.Exp(mathext.Lbeta(empty+1+float64(gap), full+1) - mathext.Lbeta(empty+1, full+1))
	waysToSplit := float64(gap + 1) // Between the two ends.
	return chance*waysToSplit < gapByChance
}

// covered is a stated period, without the days at either end that the data clearly does not reach.
func (c calendar) covered(period int, stated run) run {
	seen := c.seen(period)
	if c.isTelling(c.openDays(run{stated.first, seen.first - 1})) {
		stated.first = seen.first
	}
	if c.isTelling(c.openDays(run{seen.last + 1, stated.last})) {
		stated.last = seen.last
	}
	return stated
}

func weekday(day int) int { return int(timeOf(day).Weekday()) }

// dayOf counts days since 1970.
func dayOf(t time.Time) int {
	year, month, day := t.Date()
	return int(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func timeOf(day int) time.Time { return time.Unix(int64(day)*secondsPerDay, 0).UTC() }

func dateOf(day int) string { return timeOf(day).Format(time.DateOnly) }
