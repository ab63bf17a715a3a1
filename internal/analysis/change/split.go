package change

import "math"

const (
	// A handful of leaves say little about their own noise, so one more is assumed that is 5% off.
	priorLeaves  = 1
	priorScatter = priorLeaves * 0.025 * 0.025
	// drift is the noise, of about 1% of the metric, that even the largest segment has.
	drift = 0.005
	// stillShare is the part of the rest's move below which a segment counts as having stayed where it was.
	stillShare = 0.25
)

// split is a segment, set against the other leaves that no driver has taken.
type split struct {
	segment
	in, rest moments
	penalty  float64
	// overlaps is set if a driver has taken some of its leaves, which then count for nothing.
	overlaps bool
}

// heldStill holds for a segment that departs only because the rest moved. It drove nothing.
func (s split) heldStill() bool { return math.Abs(s.in.mean()) < stillShare*math.Abs(s.rest.mean()) }

func mayDrive(s split) bool { return !s.overlaps && !s.heldStill() }

func (s split) departure() float64 { return s.in.mean() - s.rest.mean() }

// scatter is what the split leaves unexplained.
func (s split) scatter() float64 { return s.in.scatter() + s.rest.scatter() + priorScatter }

// t is the departure in standard errors, by the noise that another split leaves. Where the rest is enough to go by,
// the segment's own scatter is left out: a cause hits its leaves unequally, and that is not noise.
func (s split) t(noise split) (t, freedom float64) {
	scatter, freedom := noise.scatter(), noise.in.count+noise.rest.count-2+priorLeaves
	if noise.rest.count >= fewLeaves {
		scatter, freedom = noise.rest.scatter()+priorScatter, noise.rest.count-1+priorLeaves
	}
	variance := scatter / freedom * (1/s.in.weight + 1/s.rest.weight)
	return s.departure() / math.Sqrt(variance+drift*drift), freedom
}

// score is twice the log likelihood that the split gains over one mean for all, with its prior and penalty.
func (s split) score(all moments, segments int, log func(float64) float64) float64 {
	// The two values of one dimension split the leaves alike. Then the one that moved more is the driver.
	const tieBreak = 1e-3
	gain := (all.scatter() + priorScatter) / s.scatter()
	return all.count*log(gain) + 2*log(s.prior(segments)) - s.penalty + tieBreak*math.Abs(s.in.mean())
}

// aboveLog is never below the logarithm, and is close to it near 1.
func aboveLog(x float64) float64 { return x - 1 }

// prior is how much likelier than most of a cuboid's segments this one is to be a cause, before looking at its move.
// What is noticed in a total is more often large than small, but a small segment keeps half its chance.
func (s split) prior(segments int) float64 {
	share := s.in.size / (s.in.size + s.rest.size)
	return (1 + share*float64(segments)) / 2
}
