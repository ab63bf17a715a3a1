package charts

import "math"

const (
	tickLength = 5
	// The most ticks that are tried. Numbers and names need fewer than dates, to be read at a glance.
	mostDateTicks  = 31
	mostOtherTicks = 12
	// leastInset keeps the first and the last point off the plot's edges.
	leastInset = 8
	// longestTurned is where a turned label wraps, if its slot has room for more lines.
	longestTurned = 140
)

// xAxis labels the bottom of the plot, settles the scene's height, and returns the scale.
func (s *scene) xAxis(d data, f frame, labels xLabels) func(float64) float64 {
	if labels == thinnedLabels {
		return s.thinnedAxis(d, f)
	}

	low, high := d.xRange(f.step)
	x := scale(low, high, f.left, f.right)
	band := x(low+f.step) - x(low)
	switch {
	case labels == turnedLabels:
		s.writeTurnedLabels(d.fullLabels(), x, band, f.bottom)
	case d.axis != nil:
		s.writeTicks(d.axis.ticks(d.slots()), x, f.bottom)
	default:
		s.writeFlatLabels(d.categories, x, band, f.bottom)
	}
	return x
}

// xRange leaves half a step at each end for categories and bars, and around a lone point.
func (d data) xRange(step float64) (low, high float64) {
	switch a := d.axis.(type) {
	case timeAxis:
		low, high = a.first, a.last
	case numberAxis:
		low, high = a.low, a.high
	default:
		low, high = 0, float64(len(d.categories)-1)
	}

	if d.axis == nil || d.isBars() || low == high {
		return low - step/2, high + step/2
	}
	return low, high
}

// fullLabels has a tick of one line for every category or period.
func (d data) fullLabels() (ticks []tick) {
	for i, category := range d.categories {
		ticks = append(ticks, tick{float64(i), []string{category}})
	}
	if periods, isTime := d.axis.(timeAxis); isTime {
		for _, t := range periods.ticks(periods.slots()) {
			ticks = append(ticks, tick{t.at, []string{periods.fullLabel(periods.date(t.at))}})
		}
	}
	return ticks
}

func (s *scene) writeFlatLabels(categories []string, x func(float64) float64, band, bottom float64) {
	for i, category := range categories {
		lines := s.wrap(category, textSize, band-labelGap)
		s.writeLines(lines, x(float64(i)), bottom+lineHeight, centred, s.ink)
		s.reach(bottom + float64(len(lines))*lineHeight)
	}
}

func (s *scene) writeTurnedLabels(ticks []tick, x func(float64) float64, band, bottom float64) {
	for _, t := range ticks {
		lines := s.wrapTurned(t.lines[0], band)
		s.writeTurned(lines, x(t.at), bottom+labelGap, endsAt, s.ink)
		s.reach(bottom + s.widest(textSize, lines...)/spare + labelGap)
	}
}

// wrapTurned breaks a label into no more lines than stand side by side in a band.
func (s *scene) wrapTurned(label string, band float64) []string {
	most := max(1, int((band-labelGap)/lineHeight))
	for length := float64(longestTurned); ; length *= 2 {
		if lines := s.wrap(label, textSize, length); len(lines) <= most {
			return lines
		}
	}
}

func (s *scene) writeTicks(ticks []tick, x func(float64) float64, bottom float64) {
	for _, t := range ticks {
		s.line(s.faint, 1, point{x(t.at), bottom}, point{x(t.at), bottom + tickLength})
		s.writeLines(t.lines, x(t.at), bottom+lineHeight, centred, s.faint)
		s.reach(bottom + float64(len(t.lines))*lineHeight)
	}
}

// reach makes the scene tall enough for text that ends near y.
func (s *scene) reach(y float64) { s.height = max(s.height, math.Ceil(y+labelGap+margin)) }

// thinnedAxis takes as many ticks as have room for their labels.
func (s *scene) thinnedAxis(d data, f frame) (x func(float64) float64) {
	_, isNumbers := d.axis.(numberAxis)
	count := mostOtherTicks
	if _, isTime := d.axis.(timeAxis); isTime {
		count = mostDateTicks
	}

	var ticks []tick
	for ; count > 0; count-- {
		ticks = s.xTicks(d, count)
		low, high := d.xRange(f.step)
		if isNumbers {
			low, high = ticks[0].at, ticks[len(ticks)-1].at
		}
		inset := leastInset + max(0, s.widestTick(ticks)/2-margin)
		x = scale(low, high, f.left+inset, f.right-inset)
		if s.standClear(ticks, x) {
			break
		}
	}
	if count == 0 {
		ticks = ticks[:1] // Even the fewest can collide, where the offset changes from row to row.
	}
	s.writeTicks(ticks, x, f.bottom)

	if isNumbers {
		top := f.bottom + 2*lineHeight - tickLength
		bottom := s.writeNote(heading(d.x.Name), (f.left+f.right)/2, top, f.right-f.left, centred)
		s.height = bottom + margin
	}
	return x
}

// xTicks returns no more than about count of them. Categories are labelled from the first, at even distances.
func (s *scene) xTicks(d data, count int) (ticks []tick) {
	if d.axis != nil {
		return d.axis.ticks(count)
	}

	step := (len(d.categories) + count - 1) / count
	for i := 0; i < len(d.categories); i += step {
		ticks = append(ticks, tick{float64(i), s.wrap(d.categories[i], textSize, widestLabel)})
	}
	return ticks
}

// standClear holds if no line of a label comes near the same line of another.
func (s *scene) standClear(ticks []tick, x func(float64) float64) bool {
	const rounding = 0.01
	ends := map[int]float64{}
	for _, t := range ticks {
		for row, line := range t.lines {
			half := s.widest(textSize, line) / 2
			if end, taken := ends[row]; taken && x(t.at)-half < end+labelGap-rounding {
				return false
			}
			ends[row] = x(t.at) + half
		}
	}
	return true
}
