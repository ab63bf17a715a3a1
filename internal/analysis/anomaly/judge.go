package anomaly

import (
	"context"
	"math"
	"slices"
	"time"

	"analyst"
)

const (
	// hardlyAny is the share of the usual rows below which a period's data is taken to be missing.
	hardlyAny = 0.05
	// recentPeriods decide the scale, and the usual base.
	recentPeriods = 56
	// mostAwaited is how many periods after a series' last row are reported as missing. A series that ended longer ago
	// than that is simply over, unless the scan names an end.
	mostAwaited = 7
)

// Window is the time to judge. Either end may be zero. A period that is not over by Today is never judged.
type Window struct{ First, Last, Today time.Time }

// Verdict is a period with the band that was expected of it.
type Verdict struct {
	Point
	Expected, Low, High float64
	// Kind is empty if it lies within the band.
	Kind analyst.AnomalyKind
	// Since is the start of its run of anomalies.
	Since time.Time
}

// Judge returns a verdict on each period of the window that has history enough, and is not one that is always empty.
func Judge(ctx context.Context, series Series, window Window) ([]Verdict, error) {
	series = series.until(window)
	j := &judge{rhythm: rhythms[series.Grain], hasBase: slices.ContainsFunc(series.Points, func(p Point) bool { return p.Base > 0 })}
	for _, s := range scales {
		j.tracks = append(j.tracks, newTrack(s, j.rhythm))
	}

	var verdicts []Verdict
	for _, point := range series.Points {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		verdict, isJudged := j.next(point)
		if isJudged && series.Grain.Add(point.Date, 1).After(window.First) {
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts, nil
}

// until ends it with the window's last complete period.
func (s Series) until(window Window) Series {
	s.Points = slices.Clone(s.Points)
	if len(s.Points) == 0 {
		return s
	}

	awaited := s.Grain.Add(s.next(), mostAwaited)
	if !window.Last.IsZero() || !awaited.Before(window.Today) {
		s.fillUntil(awaited)
	}
	s.Points = slices.DeleteFunc(s.Points, func(p Point) bool {
		return s.Grain.Add(p.Date, 1).After(window.Today) || !window.Last.IsZero() && p.Date.After(window.Last)
	})
	return s
}

type judge struct {
	rhythm
	hasBase bool
	tracks  []*track
	// earlier has every period, and open the values and bases of those that are not usually empty.
	earlier     []Point
	open, bases []float64
	// latest is the last anomaly, which was periodsAgo.
	latest     Verdict
	periodsAgo int
}

func (j *judge) next(point Point) (verdict Verdict, isJudged bool) {
	isEmpty := math.IsNaN(point.Value) || point.Value == 0 && !j.hasBase
	chosen := scaleFor(last(j.open, recentPeriods))
	if j.hasBase && chosen == byCounting {
		chosen = byAbsolute
	}
	isClosed := j.isUsuallyEmpty()
	usualBase := median(last(j.bases, recentPeriods))
	unsure := 1.0
	if point.Base > 0 {
		unsure = math.Sqrt(max(1, usualBase/point.Base))
	}

	forecasts := make([]forecast, len(j.tracks))
	for i, t := range j.tracks {
		f := t.forecast(unsure)
		value := j.valueIn(i, point)
		if i == chosen && f.isSure && !isClosed {
			verdict = Verdict{Point: point, Expected: t.from(f.expected), Low: t.from(f.low), High: t.from(f.high)}
			verdict.Kind, isJudged = j.kindOf(verdict, value, chosen, usualBase)
		}
		forecasts[i] = f
	}

	// What is missing or closed says nothing of the level.
	isUnknown := verdict.Kind == analyst.AnomalyMissing || isClosed && isEmpty
	for i, t := range j.tracks {
		if isUnknown {
			t.learn(math.NaN(), forecasts[i])
		} else {
			t.learn(j.valueIn(i, point), forecasts[i])
		}
	}

	j.earlier = append(last(j.earlier, j.memory), point)
	if !isClosed && !isUnknown && (!j.hasBase || !isEmpty) {
		j.open = append(last(j.open, recentPeriods), orZero(point.Value))
	}
	if point.Base > 0 {
		j.bases = append(last(j.bases, recentPeriods), point.Base)
	}
	j.joinRun(&verdict)
	return verdict, isJudged
}

// valueIn takes no row for a count of 0, as GROUP BY leaves it out.
func (j *judge) valueIn(scale int, point Point) float64 {
	if scale == byCounting && !j.hasBase {
		return orZero(point.Value)
	}
	return point.Value
}

// isUsuallyEmpty holds for such a day as a Sunday in a series of working days, whose other days are not sparse.
func (j *judge) isUsuallyEmpty() bool {
	const cycles = 8
	var same, others, sameEmpty, othersEmpty float64
	recent := last(j.earlier, cycles*j.cycle)
	for i, point := range recent {
		empty := 0.0
		if math.IsNaN(point.Value) || point.Value == 0 {
			empty = 1
		}
		if placeInCycle(i, len(recent), j.cycle) == 0 {
			same, sameEmpty = same+1, sameEmpty+empty
		} else {
			others, othersEmpty = others+1, othersEmpty+empty
		}
	}
	const nearlyAlways, seldom = 0.75, 0.4
	return same > 0 && sameEmpty >= nearlyAlways*same && othersEmpty < seldom*others
}

func (j *judge) kindOf(v Verdict, value float64, scale int, usualBase float64) (_ analyst.AnomalyKind, isJudged bool) {
	hasHardlyAny := !j.hasBase && scale == byRelative && value >= 0 && value < hardlyAny*v.Expected ||
		j.hasBase && v.Base < hardlyAny*usualBase && usualBase >= smallCount
	switch {
	case hasHardlyAny, math.IsNaN(v.Value) && value < v.Low:
		return analyst.AnomalyMissing, true
	case math.IsNaN(value) && j.hasHadGaps():
		return "", false
	case math.IsNaN(value):
		return analyst.AnomalyMissing, true
	case value < v.Low:
		return analyst.AnomalyFall, true
	case value > v.High:
		return analyst.AnomalyRise, true
	}
	return "", true
}

// hasHadGaps holds if periods without a value are no rarity.
func (j *judge) hasHadGaps() bool {
	if j.hasBase {
		return median(j.bases) < smallCount
	}
	gaps := len(slices.DeleteFunc(slices.Clone(j.open), func(value float64) bool { return value != 0 }))
	return float64(gaps) > (1-mostlyPositive)*float64(len(j.open))
}

func (j *judge) joinRun(verdict *Verdict) {
	j.periodsAgo++
	if verdict.Kind == "" {
		return
	}
	verdict.Since = verdict.Date
	if verdict.Kind == j.latest.Kind && j.periodsAgo <= runGap+1 {
		verdict.Since = j.latest.Since
	}
	j.latest, j.periodsAgo = *verdict, 0
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}
