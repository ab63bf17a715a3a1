package change

import (
	"math"
	"slices"
)

// measure is what is compared between the periods.
type measure func(amount) (before, after float64)

func (m measure) point(a amount) point {
	was, is := m(a)
	size := math.Abs(was) + math.Abs(is)
	if size == 0 {
		return point{}
	}
	return point{move: (is - was) / size, size: size}
}

// values measures a sum, which the periods' lengths alone would multiply by stretch, or a ratio's own rate.
func (in *input) values(stretch float64) measure {
	if !in.ratio {
		return func(a amount) (float64, float64) { return a.value[before] * stretch, a.value[after] }
	}
	if in.isShare() {
		return odds
	}
	return atEqualBase
}

// isShare holds for a ratio that counts a part of its base.
func (in *input) isShare() bool {
	return in.ratio && !slices.ContainsFunc(in.leaves, func(l leaf) bool {
		rest := min(l.base[before]-l.value[before], l.base[after]-l.value[after])
		return min(l.value[before], l.value[after], rest) < 0
	})
}

func bases(stretch float64) measure {
	return func(a amount) (float64, float64) { return a.base[before] * stretch, a.base[after] }
}

// atEqualBase rescales values to one base, with Mantel and Haenszel's weights, which small counts do not bias.
func atEqualBase(a amount) (was, is float64) {
	if a.base[before] == 0 || a.base[after] == 0 {
		return 0, 0
	}
	both := a.base[before] + a.base[after]
	return a.value[before] * a.base[after] / both, a.value[after] * a.base[before] / both
}

// odds is Mantel and Haenszel's odds ratio. A share has less room to move the nearer it is to 1, and by its odds a
// fall from 99% to 95% is as large as a rise from 1% to 5%.
func odds(a amount) (was, is float64) {
	both := a.base[before] + a.base[after]
	if both == 0 {
		return 0, 0
	}
	was = a.value[before] * (a.base[after] - a.value[after]) / both
	is = a.value[after] * (a.base[before] - a.value[before]) / both
	return was, is
}

// keptPace holds for a segment whose share changed by the same factor as the rest's. That is no departure, though
// the odds of a high share then move further than those of a low one.
func (in *input) keptPace(s segment) bool {
	if !in.isShare() {
		return false
	}
	parts, rest := in.parts([]segment{s})
	own, other := measure(atEqualBase).point(parts[0]).move, measure(atEqualBase).point(rest).move
	return math.Abs(own-other) < leastOwnShare*math.Abs(own)
}
