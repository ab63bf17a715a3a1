package tabular

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// nestedTotals is how many odd rows back the parts of a row with no total's word may start.
const nestedTotals = 20

var (
	longPeriod = regexp.MustCompile(`(?i)^(\d{4}[ -]?)?(q[1-4]|h[12]|[yq]td|fy|full year)([ -]?'?\d{2,4})?$`)
	oneMonth   = regexp.MustCompile(`^(?:\d{4}-\d\d(?:-01)?|(\pL+)\.?(?:[ -]?'?\d{2,4})?)$`)
	duration   = regexp.MustCompile(`^\d+:\d\d(:\d\d)?$`)
)

func (c cell) isDuration() bool { return duration.MatchString(c.Text) }

func (c cell) isMonth() bool {
	parts := oneMonth.FindStringSubmatch(c.Text)
	return parts != nil && (parts[1] == "" || months[strings.ToLower(parts[1])] > 0)
}

// isUnnamedTotal knows a sum of the rows above that has no word for it: a quarter among months, or one with gaps and
// nothing of its own, as SAP writes them.
func (t *study) isUnnamedTotal(r row) bool {
	switch {
	case t.rows < 2:
		return false
	case longPeriod.MatchString(r.at(0).Text) && t.last.at(0).isMonth():
		return t.sumsRowsAbove(r, func(sums, _ int) bool { return sums > 0 })
	case t.hasGap(r) && t.ownLabels(r) == 0:
		return t.sumsRowsAbove(r, func(sums, others int) bool { return sums > 0 && others == 0 })
	}
	return false
}

// hasGap reports whether a row lacks a word or a date that every plain row has.
func (t *study) hasGap(r row) bool {
	for column := range t.profiles {
		if !r.at(column).isFilled() && t.profiles[column].values == t.rows && !t.last.at(column).isNumeric() {
			return true
		}
	}
	return false
}

// ownLabels counts a row's words and dates, but for those that it repeats from the last plain row.
func (t *study) ownLabels(r row) (count int) {
	for column, c := range r.Cells {
		isMark := strings.Trim(c.Text, "*") == ""
		if !isMark && c.Text != t.last.at(column).Text && !c.isNumeric() && !c.isDuration() {
			count++
		}
	}
	return count
}

// sumsRowsAbove is a first look, by either convention. It counts a row's numbers that are sums, and the others that
// it does not repeat from the last plain row.
func (t *study) sumsRowsAbove(r row, suffices func(sums, others int) bool) bool {
	starts := []mark{{}}
	for _, odd := range t.odd[max(0, len(t.odd)-nestedTotals):] {
		starts = append(starts, odd.before)
	}
	own := markOf(r)
	isSum := func(column int, c convention, start mark) bool {
		value, sum := own.sum(column, c), t.profiles[column].numbers[c].sum-start.sum(column, c)
		return value != 0 && math.Abs(sum-value) <= roundingShare*math.Abs(value)
	}

	return slices.ContainsFunc(starts, func(start mark) bool {
		sums, others := 0, 0
		for column := range t.profiles {
			switch c := r.at(column); {
			case isSum(column, decimalPoint, start), isSum(column, decimalComma, start):
				sums++
			case c.isNumeric() && c.Text != t.last.at(column).Text:
				others++
			}
		}
		return t.rows-start.rows > 1 && suffices(sums, others)
	})
}
