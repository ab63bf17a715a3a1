package causes

import (
	"math"
	"math/bits"

	"analyst"
)

// maxSharedParts bounds the work, which doubles with each part.
const maxSharedParts = 10

// shareOut gives each part its Shapley value: what it adds to the change, on average over every order in which the
// parts could have moved. Those add up to the whole change. It returns the place of the part that matters most.
func shareOut(whole analyst.Change, evaluate func(parts []float64) float64) (chief int) {
	parts := whole.Parts
	if len(parts) == 0 {
		return 0
	}

	size := func(i int) float64 { return math.Abs(parts[i].After/parts[i].Before - 1) }
	if contributions := shapleyValues(whole, evaluate); contributions != nil {
		size = func(i int) float64 { return math.Abs(contributions[i]) }
		for i := range parts {
			parts[i].Contribution = &contributions[i]
		}
	}
	for i := range parts {
		if size(i) > size(chief) || math.IsNaN(size(chief)) {
			chief = i
		}
	}
	return chief
}

// shapleyValues is nil unless the formula gives what the warehouse gave, and has a value all the way between.
func shapleyValues(whole analyst.Change, evaluate func(parts []float64) float64) []float64 {
	count := len(whole.Parts)
	if count > maxSharedParts {
		return nil
	}

	// levels has the metric for each set of parts that have moved, which the bits of its place name.
	levels := make([]float64, 1<<count)
	for moved := range levels {
		values := make([]float64, count)
		for i, part := range whole.Parts {
			values[i] = part.Before
			if moved&(1<<i) != 0 {
				values[i] = part.After
			}
		}
		levels[moved] = evaluate(values)
		if math.IsNaN(levels[moved]) || math.IsInf(levels[moved], 0) {
			return nil
		}
	}
	if !isClose(levels[0], whole.Before) || !isClose(levels[len(levels)-1], whole.After) {
		return nil
	}

	contributions := make([]float64, count)
	for moved, level := range levels {
		earlier := bits.OnesCount(uint(moved))
		for i := range contributions {
			if moved&(1<<i) == 0 {
				shareOfOrders := factorial(earlier) * factorial(count-earlier-1) / factorial(count)
				contributions[i] += shareOfOrders * (levels[moved|1<<i] - level)
			}
		}
	}
	return contributions
}

func factorial(n int) float64 { return math.Gamma(float64(n + 1)) }
