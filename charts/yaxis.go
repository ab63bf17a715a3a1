package charts

import (
	"math"
	"slices"
)

const (
	// usualIntervals is about how many spaces the grid lines leave between them.
	usualIntervals = 6
	// nearZero is the share of its greatest value below which a line is shown from zero.
	nearZero = 0.7
)

// leftValues are where the bars end, or the points and their band stand.
func (d data) leftValues() (values []float64) {
	for _, b := range d.bars() {
		values = append(values, b.to)
	}
	for _, b := range d.band {
		values = append(values, b.low, b.high)
	}
	return values
}

func (d data) rightValues() (values []float64) {
	for _, s := range d.right {
		for _, p := range s.points {
			values = append(values, p.y)
		}
	}
	return values
}

// leftRange takes in zero for bars, whose length is their meaning.
func (d data) leftRange() (low, high float64) {
	values := d.leftValues()
	switch {
	case len(values) == 0:
		return 0, 0
	case d.isBars():
		return min(slices.Min(values), 0), max(slices.Max(values), 0)
	case d.kind == kindLine:
		return lineRange(values)
	}
	return slices.Min(values), slices.Max(values)
}

// lineRange takes in zero if the values come near it.
func lineRange(values []float64) (low, high float64) {
	low, high = slices.Min(values), slices.Max(values)
	switch {
	case low >= 0 && low < high*nearZero:
		return 0, high
	case high <= 0 && high > low*nearZero:
		return low, 0
	}
	return low, high
}

func (d data) leftTicks(count int) []tick {
	low, high := d.leftRange()
	ticks := roundTicks(low, high, count, !slices.ContainsFunc(d.leftValues(), isFraction))
	if len(d.right) > 0 && len(ticks) == 2 {
		// The right axis may need a line on each side of zero.
		ticks = roundTicks(low, high, count, false)
	}
	return signed(ticks, d.leftSign)
}

// rightTicks returns a round tick for each of the left axis, so that one grid serves both. If both axes have a zero,
// it is on the same line wherever the values allow.
func (d data) rightTicks(left []tick) []tick {
	values := d.rightValues()
	if len(values) == 0 {
		return nil
	}
	low, high := widen(lineRange(values))
	intervals := float64(len(left) - 1)

	zero := float64(slices.IndexFunc(left, func(t tick) bool { return t.at == 0 }))
	bothHaveZero := zero >= 0 && low <= 0 && high >= 0
	roomBelow, roomAbove := low == 0 || zero > 0, high == 0 || zero < intervals
	sharesZero := bothHaveZero && roomBelow && roomAbove

	power := math.Pow10(int(math.Floor(math.Log10((high - low) / intervals))))
	if !slices.ContainsFunc(values, isFraction) {
		power = max(1, power)
	}
	for ; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 3 * power, 4 * power, 5 * power} {
			first := math.Floor(low / step)
			if sharesZero {
				first = -zero
			}
			if first <= math.Floor(low/step) && (first+intervals)*step >= high {
				return signed(multiples(step, first, first+intervals), d.rightSign)
			}
		}
	}
}
