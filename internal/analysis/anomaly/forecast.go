package anomaly

import (
	"math"
	"slices"
)

// rhythm is what a grain's series are taken to be like. Its lengths are in periods.
type rhythm struct {
	// cycle is the length of what repeats, or 1.
	cycle int
	// warmUp comes before the first forecast, and leastErrors forecasts before the first verdict.
	warmUp, leastErrors int
	// memory is how far back anything counts.
	memory int
	// newNormal is how many anomalies in a run make a new level.
	newNormal int
}

var rhythms = map[Grain]rhythm{
	Day:   {cycle: 7, warmUp: 14, leastErrors: 7, memory: 140, newNormal: 7},
	Week:  {cycle: 1, warmUp: 4, leastErrors: 4, memory: 52, newNormal: 3},
	Month: {cycle: 12, warmUp: 4, leastErrors: 4, memory: 48, newNormal: 3},
}

// History is how many earlier periods a verdict draws on.
func (g Grain) History() int { return rhythms[g].memory }

// LeastHistory is how many earlier periods a verdict needs.
func (g Grain) LeastHistory() int { return rhythms[g].warmUp + rhythms[g].leastErrors }

// smoother is one guess at how fast a series' level moves.
type smoother struct {
	// halfLife is the age, in periods, at which a value counts half.
	halfLife float64
	hasTrend bool
}

// smoothers run from a steady trend to a level that wanders from day to day. Their record decides among them.
var smoothers = []smoother{{60, true}, {14, true}, {14, false}, {4, false}, {1.5, false}, {0.6, false}}

// next fits a level, or a line, to values that are free of the cycle, and takes it one period further.
func (s smoother) next(values []float64) float64 {
	var weights, ages, squares, sum, products float64
	weight, decay := 1.0, math.Pow(0.5, 1/s.halfLife)
	for i, value := range slices.Backward(values) {
		age := float64(len(values) - i)
		weights, ages, squares = weights+weight, ages+weight*age, squares+weight*age*age
		sum, products = sum+weight*value, products+weight*age*value
		weight *= decay
	}

	if !s.hasTrend {
		return sum / weights
	}
	slope := (weights*products - ages*sum) / (weights*squares - ages*ages)
	return (sum - slope*ages) / weights
}

// cycleOffsets gives how far each place in the cycle lies from the level around it. The next period's comes first, and
// it is that of the values a whole number of cycles before it.
//
// They are taken from the values as they were seen, so that a lasting change of habit is learnt in the end.
func cycleOffsets(seen, cleaned []float64, cycle int, noise float64) []float64 {
	offsets := make([]float64, cycle)
	if cycle == 1 || len(seen) < 2*cycle {
		return offsets
	}

	departures := make([][]float64, cycle)
	for i, value := range seen {
		first := min(max(0, i-cycle/2), len(seen)-cycle)
		if place := placeInCycle(i, len(seen), cycle); !math.IsNaN(value) && !math.IsInf(value, 0) {
			departures[place] = append(departures[place], value-mean(cleaned[first:first+cycle]))
		}
	}
	for place, found := range departures {
		offsets[place] = meanNearMedian(found, outlying*noise)
	}
	return offsets
}

// outlying is how many times the noise a departure may lie from the usual one, and still count towards it.
const outlying = 3

func placeInCycle(i, next, cycle int) int { return ((i-next)%cycle + cycle) % cycle }

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(max(1, len(values)))
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// meanNearMedian is as sure as a mean where nothing is out of line, and is the median where all is.
func meanNearMedian(values []float64, reach float64) float64 {
	middle := median(values)
	near := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return math.Abs(value-middle) > reach })
	if len(near) == 0 {
		return middle
	}
	return mean(near)
}

func last[T any](values []T, count int) []T { return values[max(0, len(values)-count):] }
