package charts

import (
	"math"
	"slices"
)

const (
	plotHeight = 300
	// tickGap parts the labels of a y axis from the plot.
	tickGap = 10
	// negativeRoom is the share of the plot that is added under negative bars, for their values.
	negativeRoom = 0.08
	thickestBar  = 88
	// barShare is how much of its slot a group of bars fills.
	barShare = 0.76
	// valueLift is from the end of a bar to the middle of its value.
	valueLift = 11
)

// frame is the plot of an upright chart.
type frame struct {
	left, right, top, bottom float64
	// y is by the left axis, and y2 by the right.
	x, y, y2 func(float64) float64
	// step is the usual distance between neighbouring xs.
	step float64
}

// upright lays out every chart whose x runs along the bottom.
func (s *scene) upright(d data) {
	leftTicks := d.leftTicks(usualIntervals)
	rightTicks := d.rightTicks(leftTicks)
	before := margin + s.widestTick(leftTicks) + tickGap
	after := float64(margin)
	if len(rightTicks) > 0 {
		after += s.widestTick(rightTicks) + tickGap
	}

	labels := s.chooseXLabels(d)
	s.width = math.Ceil(max(s.width, before+s.plotWidth(d, labels)+after))
	top := s.header(d) + lineHeight + 4
	f := frame{left: before, right: s.width - after, top: top, bottom: top + plotHeight, step: d.step()}
	s.yAxes(d, &f, leftTicks, rightTicks)
	f.x = s.xAxis(d, f, labels)

	switch {
	case d.isBars():
		s.uprightBars(d, f)
	case d.kind == kindLine:
		s.band(d, f)
		s.leftLines(d, f)
		s.marksOutsideBand(d, f)
	default:
		s.dots(d, f)
	}
	s.rightLines(d, f)
}

// step is the width of a bar's slot, or the usual distance between a line's points.
func (d data) step() float64 {
	if d.axis == nil {
		return 1
	}
	if periods, isTime := d.axis.(timeAxis); isTime && d.isBars() {
		return periods.period
	}
	return usualGap(d.xs())
}

// yAxes draws the grid and its labels, and sets the frame's scales to match.
func (s *scene) yAxes(d data, f *frame, left, right []tick) {
	lowest := f.bottom
	if d.isBars() && len(right) == 0 && left[0].at < 0 {
		lowest -= plotHeight * negativeRoom
	}

	f.y = scale(left[0].at, left[len(left)-1].at, lowest, f.top)
	for _, t := range left {
		s.line(s.gridColour(t), 1, point{f.left, f.y(t.at)}, point{f.right, f.y(t.at)})
		s.write(t.lines[0], f.left-tickGap, f.y(t.at), textSize, endsAt, s.faint)
	}

	if len(right) == 0 {
		return
	}
	f.y2 = scale(right[0].at, right[len(right)-1].at, lowest, f.top)
	for _, t := range right {
		s.write(t.lines[0], f.right+tickGap, f.y2(t.at), textSize, startsAt, s.faint)
	}
}

// uprightBars writes the bars' values if all have room, and no line or other bar may run through them.
func (s *scene) uprightBars(d data, f frame) {
	abreast, bars := float64(d.barsAbreast()), d.bars()
	band := f.x(bars[0].x+f.step) - f.x(bars[0].x)
	thickness := min(thickestBar, band*barShare/abreast)
	room := thickness
	if abreast == 1 {
		room = band - labelGap/2
	}
	tooWide := func(b bar) bool { return s.widest(valueSize, d.valueOf(b)) > room }
	labelled := len(d.right) == 0 && !d.repeats && !slices.ContainsFunc(bars, tooWide)

	for _, b := range bars {
		x := f.x(b.x) + (float64(b.place)-abreast/2)*thickness
		s.rectangle(x, f.y(b.from), x+thickness-min(1, thickness/10), f.y(b.to), s.series[b.series])
		if labelled && b.outermost {
			y := f.y(b.to) - math.Copysign(valueLift, b.to)
			s.write(d.valueOf(b), x+thickness/2, y, valueSize, centred, s.ink)
		}
	}
}
