package anomaly

import (
	"math"
	"slices"
)

// scale is a way of measuring a series, in which its noise is the same at every level.
type scale struct {
	to, from func(float64) float64
	// leastNoise is what its noise is taken to be at least, given what has been seen and the level.
	leastNoise func(seen, level float64) float64
}

var (
	// relative suits what varies by a share of itself.
	relative = scale{math.Log, math.Exp, func(float64, float64) float64 { return leastShare }}
	// counting is Anscombe's, in which the noise of independent events is 1.
	counting = scale{
		to:         func(count float64) float64 { return 2 * math.Sqrt(count+3.0/8) },
		from:       func(root float64) float64 { return max(0, max(0, root)*root/4-3.0/8) },
		leastNoise: leastNoiseOfCounts,
	}
	absolute = scale{
		to:         func(value float64) float64 { return value },
		from:       func(value float64) float64 { return value },
		leastNoise: func(_, level float64) float64 { return leastShare * math.Abs(level) },
	}
)

// leastShare keeps a series that has never varied from alarming at its last digit.
const leastShare = 0.001

// leastNoiseOfCounts takes counts for chance unless they have been far steadier. Even then, one more or less is nothing.
func leastNoiseOfCounts(seen, level float64) float64 {
	const farSteadier, rare = 0.5, 3.0
	if seen > farSteadier || level < rare {
		return 1
	}
	return 1 / level // Half of the step between two counts.
}

const (
	// smallCount is the usual value below which whole numbers are judged as counts.
	smallCount = 100
	// mostlyPositive is the share of values that must be, for the others to be taken as accidents.
	mostlyPositive = 0.9
)

// scales are in the order that scaleFor numbers them.
var scales = []scale{relative, counting, absolute}

const byRelative, byCounting, byAbsolute = 0, 1, 2

// scaleFor takes the earlier values of periods that are usually open, with 0 for those that had no row.
func scaleFor(values []float64) int {
	positive, isCount := 0, true
	for _, value := range values {
		isCount = isCount && value >= 0 && value == math.Trunc(value)
		if value > 0 {
			positive++
		}
	}

	switch {
	case isCount && median(values) < smallCount:
		return byCounting
	case float64(positive) >= mostlyPositive*float64(len(values)) && !slices.ContainsFunc(values, isNegative):
		return byRelative
	}
	return byAbsolute
}

func isNegative(value float64) bool { return value < 0 }
