package charts

import (
	"slices"
	"strconv"
)

// axis is an x axis that is true to scale.
type axis interface {
	// ticks returns no more than about count of them.
	ticks(count int) []tick
}

const (
	// Whole numbers from leastCode up, which differ by less than codeSpread of their size, are years or ids.
	leastCode  = 1000
	codeSpread = 0.2
	// greatestCode is where a float64 starts to lose digits.
	greatestCode = 1e15
)

type numberAxis struct {
	low, high float64
	whole     bool
}

func newNumberAxis(values []float64) numberAxis {
	return numberAxis{slices.Min(values), slices.Max(values), !slices.ContainsFunc(values, isFraction)}
}

// ticks writes years and ids as their digits: 2025 is not 2,025, nor is 200101 200.101k.
func (a numberAxis) ticks(count int) []tick {
	ticks := roundTicks(a.low, a.high, count, a.whole)
	isCode := a.low >= leastCode && a.high < greatestCode && a.high-a.low < codeSpread*a.low
	if a.whole && isCode {
		for i, t := range ticks {
			ticks[i].lines = []string{strconv.FormatFloat(t.at, 'f', 0, 64)}
		}
	}
	return ticks
}

// gaps returns the distances between neighbours, or 1 if there are none.
func gaps(xs []float64) (apart []float64) {
	for i := 1; i < len(xs); i++ {
		apart = append(apart, xs[i]-xs[i-1])
	}
	if len(apart) == 0 {
		return []float64{1}
	}
	return apart
}

// usualGap is the median distance between neighbours.
func usualGap(xs []float64) float64 {
	apart := gaps(xs)
	slices.Sort(apart)
	return apart[(len(apart)-1)/2]
}
