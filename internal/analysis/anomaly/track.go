package anomaly

import (
	"math"
	"slices"
)

const (
	// alarm is the width of the band, in standard deviations. Normal noise passes it once in 500 periods.
	alarm = 3.1
	// A period that leans the same way as those before it, up to leaningPeriods, is judged with them, against runAlarm.
	// Its own band never narrows below leastAlarm.
	runAlarm, leastAlarm = 3.5, 2.0
	leaningPeriods       = 5
	// mostError caps what one period adds to the noise, so that an anomaly does not hide the next.
	mostError = 3.0
	// Errors of the last recordLength periods weigh the smoothers, whose evidence is taken at this share.
	recordLength, recordShare = 42, 0.5
	// runGap is how many periods within the band a run of anomalies outlasts.
	runGap = 2
	// returnLengths is how many times the length of a run its end is waited for, once it has become the new level.
	returnLengths = 3
)

// track follows a series in one scale.
type track struct {
	scale
	rhythm
	// seen has NaN where a period had no value. cleaned has what was expected there, and in place of an anomaly.
	seen, cleaned []float64
	// periods counts all that have been seen.
	periods int
	// errors are those of the forecasts, capped, and records those of each smoother.
	errors  []miss
	records [][]float64
	// leans are the last periods' errors, in standard deviations.
	leans []float64
	run   run
	// moved is how far the level was last moved for a run. A return from that is no anomaly for returnsWithin periods.
	moved         float64
	returnsWithin int
}

// run is some anomalies in one direction.
type run struct {
	direction float64
	// errors are those of its anomalies. length counts all its periods, and quiet those since the last anomaly.
	errors        []float64
	length, quiet int
}

// forecast is what a track expects of the next period, in its own scale.
type forecast struct {
	expected, low, high float64
	// noise is the usual error, and doubt how many times that is to be allowed here.
	noise, doubt float64
	// weight is the share of the error that the level takes in.
	weight float64
	each   []float64
	// isMade is false during the warm-up, and isSure until there are errors enough for a verdict.
	isMade, isSure bool
}

func newTrack(s scale, r rhythm) *track {
	return &track{scale: s, rhythm: r, records: make([][]float64, len(smoothers))}
}

// forecast takes how many times less sure than usual the next value will be.
func (t *track) forecast(unsure float64) (f forecast) {
	if len(t.cleaned) < t.warmUp {
		return f
	}

	seen, cleaned := last(t.seen, t.memory), last(t.cleaned, t.memory)
	offsets := cycleOffsets(seen, cleaned, t.cycle, sizeOf(t.errors))
	levels := make([]float64, len(cleaned))
	for i, value := range cleaned {
		levels[i] = value - offsets[placeInCycle(i, len(cleaned), t.cycle)]
	}

	for i, weight := range t.weights() {
		f.each = append(f.each, smoothers[i].next(levels)+offsets[0])
		f.expected += weight * f.each[i]
	}

	// A short history makes every part of a forecast less sure, the cycle most.
	const lineCost = 4
	f.doubt = unsure * math.Sqrt(1+(float64(min(t.cycle, len(cleaned)/2))+lineCost)/float64(len(cleaned)))
	f.isMade, f.isSure = true, len(t.errors) >= t.leastErrors
	own := noiseAt(t.periods, t.cycle, t.errors)
	f.noise, f.weight = max(own.size, t.leastNoise(own.size, f.expected)/f.doubt*unsure), own.weight

	spread := f.noise * f.doubt * studentFactor(own.knownFrom)
	f.low, f.high = f.expected-t.threshold(-1)*spread, f.expected+t.threshold(1)*spread
	if t.returnsWithin > 0 {
		f.low, f.high = min(f.low, f.low-t.moved), max(f.high, f.high-t.moved)
	}
	return f
}

// weights are the smoothers' likelihoods, which add up to 1.
func (t *track) weights() []float64 {
	noises := make([]float64, len(smoothers))
	for i, record := range t.records {
		noises[i] = max(rootMeanSquare(record), math.SmallestNonzeroFloat64)
	}

	weights, best := make([]float64, len(smoothers)), slices.Min(noises)
	for i, noise := range noises {
		weights[i] = math.Pow(best/noise, recordShare*float64(len(t.records[i])))
	}
	total := mean(weights) * float64(len(weights))
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// threshold is how many standard deviations the next period may lie in a direction.
func (t *track) threshold(direction float64) float64 {
	threshold, earlier := alarm, 0.0
	for i, lean := range slices.Backward(t.leans) {
		earlier += direction * lean
		together := float64(len(t.leans) - i + 1)
		threshold = min(threshold, runAlarm*math.Sqrt(together)-earlier)
	}
	return max(threshold, leastAlarm)
}

func rootMeanSquare(values []float64) (sum float64) {
	for _, value := range values {
		sum += value * value
	}
	return math.Sqrt(sum / float64(max(1, len(values))))
}

// learn takes in the value that was forecast, which is NaN if there was none.
func (t *track) learn(value float64, f forecast) {
	scaled := t.to(value)
	isUsable := !math.IsNaN(scaled) && !math.IsInf(scaled, 0)
	switch {
	case !isUsable && f.isMade:
		t.append(math.NaN(), f.expected)
	case !isUsable && len(t.cleaned) > 0:
		t.append(math.NaN(), median(t.cleaned))
	case !isUsable:
	case !f.isMade:
		t.append(scaled, scaled)
	default:
		t.learnError(scaled, f)
	}
}

func (t *track) append(seen, cleaned float64) {
	t.periods++
	t.seen, t.cleaned = append(last(t.seen, t.memory), seen), append(last(t.cleaned, t.memory), cleaned)
}

func (t *track) learnError(scaled float64, f forecast) {
	missed := scaled - f.expected
	t.returnsWithin--
	isNearerOldLevel := math.Abs(missed+t.moved) < math.Abs(missed) && math.Abs(missed) > leastAlarm*f.noise
	if t.returnsWithin >= 0 && isNearerOldLevel {
		t.moveLevel(len(t.cleaned), -t.moved)
		t.returnsWithin = 0
		t.append(scaled, scaled)
		return
	}

	capped := func(missed float64) float64 {
		if !f.isSure {
			return missed / f.doubt
		}
		return min(max(missed/f.doubt, -mostError*f.noise), mostError*f.noise)
	}
	t.errors = append(last(t.errors, t.memory), miss{t.periods, capped(missed)})
	for i, own := range f.each {
		t.records[i] = append(last(t.records[i], recordLength), capped(scaled-own))
	}
	if f.isSure && f.noise > 0 {
		t.leans = append(last(t.leans, leaningPeriods-1), capped(missed)/f.noise)
	}

	isAnomaly := f.isSure && (scaled < f.low || scaled > f.high)
	if isAnomaly {
		t.append(scaled, f.expected)
	} else {
		t.append(scaled, f.expected+f.weight*missed)
	}
	t.followRun(missed, isAnomaly)
}

// followRun takes a run that has lasted for the new level, and moves what came before to meet it.
func (t *track) followRun(missed float64, isAnomaly bool) {
	direction := math.Copysign(1, missed)
	t.run.length++
	t.run.quiet++
	switch {
	case isAnomaly && (direction != t.run.direction || t.run.quiet > runGap+1):
		t.run = run{direction: direction, errors: []float64{missed}, length: 1}
	case isAnomaly:
		t.run.errors, t.run.quiet = append(t.run.errors, missed), 0
	}
	if len(t.run.errors) < t.newNormal {
		return
	}

	before := max(0, len(t.cleaned)-t.run.length)
	t.moved, t.returnsWithin = median(t.run.errors), returnLengths*t.newNormal
	t.moveLevel(before, t.moved)
	reach := mostError * sizeOf(t.errors)
	for i := before; i < len(t.cleaned); i++ {
		// A holiday within the run is still an anomaly.
		level := t.cleaned[i] + t.moved
		t.cleaned[i] = level
		if !math.IsNaN(t.seen[i]) {
			t.cleaned[i] = min(max(t.seen[i], level-reach), level+reach)
		}
	}
	t.run, t.leans = run{}, nil
}

func (t *track) moveLevel(periods int, by float64) {
	for i := range periods {
		t.seen[i] += by
		t.cleaned[i] += by
	}
}
