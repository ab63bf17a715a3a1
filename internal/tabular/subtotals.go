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
	duration   = regexp.MustCompile(`^\d+:\d\d(:\d\d)?$`)
)

func (c cell) isDuration() bool { return duration.MatchString(c.Text) }

// isUnnamedTotal knows a sum of the rows above that has no word for it: one with gaps and nothing of its own, as SAP
// writes them, or a quarter among months.
func (t *study) isUnnamedTotal(r row) bool {
	if t.rows < 2 {
		return false
	}
	isLongerPeriod := longPeriod.MatchString(r.at(0).Text) && !longPeriod.MatchString(t.last.at(0).Text)
	return (isLongerPeriod || t.hasGap(r) && t.ownLabels(r) == 0) && t.sumsRowsAbove(r)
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

// sumsRowsAbove is a first look, by any column and either convention. The totals have the last word.
func (t *study) sumsRowsAbove(r row) bool {
	starts := []mark{{}}
	for _, odd := range t.odd[max(0, len(t.odd)-nestedTotals):] {
		starts = append(starts, odd.before)
	}
	own := markOf(r)
	return slices.ContainsFunc(starts, func(start mark) bool {
		for column := range t.profiles {
			for c := range conventions {
				value, sum := own.sum(column, c), t.profiles[column].numbers[c].sum-start.sum(column, c)
				if t.rows-start.rows > 1 && value != 0 && math.Abs(sum-value) <= roundingShare*math.Abs(value) {
					return true
				}
			}
		}
		return false
	})
}
