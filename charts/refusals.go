package charts

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
)

const (
	// maxCategories is how many labels a chart lists in full and still fits a screen or two.
	maxCategories = 60
	// maxBars is how many bars, and gaps for bars, can be seen: each has two pixels of the widest plot.
	maxBars = 800
	// totalTolerance is the share by which rounding may part a total from the sum of its parts.
	totalTolerance = 0.001
)

var (
	errAllNull       = errors.New("every y is NULL")
	errTooManySeries = fmt.Errorf(
		"at most %d series can be told apart by colour; fold the smallest into 'Other' in SQL", maxSeries)
)

func nullOnAxis(c column) error {
	return fmt.Errorf("%s is NULL in some rows, which have no place on its axis; filter them out in SQL", c.Name)
}

// checkDrawable refuses what has no true drawing. Stored charts pass through it, so a new rule goes in checkReadable.
func (d data) checkDrawable() error {
	low, high := d.leftRange()
	switch {
	case len(d.series)+len(d.right) > maxSeries:
		return errTooManySeries
	case len(d.bars()) == 0:
		return errAllNull
	case d.kind == kindPie && (low < 0 || high == 0):
		return errors.New("a pie cannot show negative values, or only zeros; use bar")
	}
	return nil
}

// checkReadable refuses a new chart that could be drawn, but would mislead or be hard to read.
func (d data) checkReadable() error {
	wantsAxis := d.kind != kindPie && (d.x.holdsDates() || d.x.IsNumeric() && !d.isBars())
	switch {
	case wantsAxis && d.x.hasNull():
		return nullOnAxis(d.x)
	case d.kind == kindScatter:
		return d.checkScatter()
	case d.repeats:
		return fmt.Errorf("several rows have the same %s; "+
			"GROUP BY it in SQL, or name the column that tells them apart as series", d.x.Name)
	case d.kind == kindPie && d.series[0].hasTotal(d.categories):
		return errors.New("one row is the total of the others, and would take half of the pie; leave it out in SQL")
	case d.isBars():
		return d.checkBars()
	}
	return nil
}

// checkScatter lets a sequence of text through, since SQLite has no other way to give a computed date.
func (d data) checkScatter() error {
	if d.axis != nil || d.sequence && len(d.categories) > 1 {
		return nil
	}
	return fmt.Errorf("a scatter chart needs numbers or dates in x, and %s has others; "+
		"cast it in SQL, ORDER BY it if it holds dates as text, or use bar", d.x.Name)
}

func (d data) checkBars() error {
	count := max(len(d.categories), len(d.xs()))
	switch {
	case count > maxCategories && !d.sequence:
		return fmt.Errorf("%s has %d values, and at most %d can be labelled; "+
			"keep the largest with ORDER BY and LIMIT, or ORDER BY %[1]s if it is a period",
			d.x.Name, count, maxCategories)
	case d.slots()*d.barsAbreast() > maxBars:
		return errors.New("there are too many bars to see; use line, or a longer period such as the month")
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)total|\ball\b|^\(null\)$`)

// hasTotal looks for the row that ROLLUP adds.
func (s series) hasTotal(categories []string) bool {
	sum := 0.0
	for _, p := range s.points {
		sum += p.y
	}
	return len(s.points) > 2 && slices.ContainsFunc(s.points, func(p point) bool {
		return math.Abs(2*p.y-sum) < sum*totalTolerance && totalLabel.MatchString(categories[int(p.x)])
	})
}
