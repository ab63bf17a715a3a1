package change

import "math"

const (
	// surgeFactor is by how much the whole must have been multiplied or divided. Noise in a total seldom does that.
	surgeFactor = 1.5
	// leastSurgeShare is the part of the surge that one segment must hold: most of it.
	leastSurgeShare = 0.5
	// timesTheRest is how many times the rest's factor the segment's must be.
	timesTheRest = 3
	// surgeFalseAlarms is the chance allowed that noise alone set that one segment so far apart.
	surgeFalseAlarms = 0.1
	// leastSurgeEvents keeps out a segment of a few sales, which can treble by luck.
	leastSurgeEvents = 100
)

// carriedASurge holds for a segment that made most of a very large rise or fall, and far outran the rest. Such an
// event spills over, so that the rest looks noisy, and the test against every rival would call it broad-based. But
// few segments can hold most of a change, so this one has next to no rivals.
func (s search) carriedASurge(candidate split) bool {
	var all, own moments
	for i, p := range s.points {
		all.addBySize(p)
		if candidate.holds(s.leaves[i]) {
			own.addBySize(p)
		}
	}

	surge := logFactor(all.mean())
	lead := math.Copysign(1, surge) * (logFactor(candidate.in.mean()) - logFactor(candidate.rest.mean()))
	return math.Abs(surge) > math.Log(surgeFactor) &&
		own.sum/all.sum > leastSurgeShare &&
		lead > math.Log(timesTheRest) &&
		own.size > leastSurgeEvents*s.crumbSize() &&
		chanceOf(candidate.t(candidate)) < surgeFalseAlarms
}

// logFactor turns a move into the logarithm of after / before.
func logFactor(move float64) float64 { return 2 * math.Atanh(max(-1, min(move, 1))) }
