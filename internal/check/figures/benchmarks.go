package figures

import (
	"slices"

	"analyst/internal/check/prose"
)

// deriveFromBenchmark sets a part against its column's average, or against a target that the user gave.
func (c *checker) deriveFromBenchmark(f *figure, p part) bool {
	var benchmarks []term
	if f.isChange() && len(p.rows()) == 1 && aboveAverageCue.IsIn(f.around) {
		benchmarks = append(benchmarks, p.of(nil).mean())
	}
	own := p.sum()
	if c.speaksOfTarget(f) {
		for _, target := range c.targetsNear(own.value) {
			if f.Percent && f.isLevel() && f.take(own.over(target)) {
				return true
			}
			benchmarks = append(benchmarks, target)
		}
	}
	return slices.ContainsFunc(benchmarks, func(base term) bool {
		if f.takeChange(own, base) {
			return true
		}
		return !f.Percent && f.isChange() && f.take(own.minus(base))
	})
}

var aboveAverageCue = prose.NewCue(`average mean *schnitt* moyenne media promedio`)

func (c *checker) speaksOfTarget(f *figure) bool {
	if f.says(targetCue) {
		return true
	}
	if f.isInTable || f.isShort() {
		return false
	}
	return targetCue.IsIn(prose.TextOf(c.wordsAt(prose.Between(f.block.Start, f.Start))))
}

// targetsNear returns the user's numbers that a value may be measured against.
func (c *checker) targetsNear(value float64) (targets []term) {
	const leastTarget, widestMiss = 100, 25
	for _, n := range atMost(mostSubjects, c.given.asked()) {
		target := slices.MaxFunc(n.Readings, prose.BySize).Value
		isNear := target < widestMiss*value && value < widestMiss*target
		if isNear && !n.Percent && target >= leastTarget {
			targets = append(targets, constant(target))
		}
	}
	return targets
}
