package figures

import "slices"

// deriveFromBenchmark sets a part against its column's average, or against a target that the user gave.
func (c *checker) deriveFromBenchmark(f *figure, p part) bool {
	var benchmarks []term
	if f.isChange() && len(p.rows()) == 1 && aboveAverageCue.isIn(f.around) {
		benchmarks = append(benchmarks, p.of(nil).mean())
	}
	own := p.sum()
	if c.speaksOfTarget(f) {
		for _, target := range c.targetsNear(own.value) {
			if f.percent && f.isLevel() && f.take(own.over(target)) {
				return true
			}
			benchmarks = append(benchmarks, target)
		}
	}
	return slices.ContainsFunc(benchmarks, func(base term) bool {
		if f.takeChange(own, base) {
			return true
		}
		return !f.percent && f.isChange() && f.take(own.minus(base))
	})
}

var aboveAverageCue = newCue(`average mean *schnitt* moyenne media promedio`)

func (c *checker) speaksOfTarget(f *figure) bool {
	if f.says(targetCue) {
		return true
	}
	if f.isInTable || f.isShort() {
		return false
	}
	return targetCue.isIn(textOf(c.wordsAt(span{f.block.start, f.start})))
}

// targetsNear returns the user's numbers that a value may be measured against.
func (c *checker) targetsNear(value float64) (targets []term) {
	const leastTarget, widestMiss = 100, 25
	for _, n := range atMost(mostSubjects, c.given.asked) {
		target := slices.MaxFunc(n.readings, bySize).value
		isNear := target < widestMiss*value && value < widestMiss*target
		if isNear && !n.percent && target >= leastTarget {
			targets = append(targets, constant(target))
		}
	}
	return targets
}
