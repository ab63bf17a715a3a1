package charts

import (
	"math"
	"slices"
	"strings"
)

const (
	plotHeight = 300
	// widestUpright is the width at which bars would sooner lie on their sides.
	widestUpright = 1100
	thickestBar   = 88
)

// bandFor is the width that each category needs for its longest word.
func (s *scene) bandFor(d data) float64 {
	return min(160, s.widest(textSize, strings.Fields(strings.Join(d.categories, " "))...)) + 12
}

// fitsUpright holds if every label can stand under its bars, in two lines of whole words.
func (s *scene) fitsUpright(d data) bool {
	const beside = 2*margin + 70
	count := float64(len(d.categories))
	band := max(s.bandFor(d), 14*float64(d.barsAbreast()), (s.width-beside)/count)
	if s.narrow && beside+count*band > s.width+1 {
		return false
	}
	return beside+count*band <= widestUpright && !slices.ContainsFunc(d.categories, func(category string) bool {
		lines := s.wrap(category, textSize, band-12)
		return len(lines) > 2 || strings.Join(lines, " ") != category
	})
}

// frame is the plot of an upright chart.
type frame struct {
	x, y func(float64) float64
	// step is the usual distance between neighbouring xs.
	step float64
}

// upright lays out every chart whose x runs along the bottom.
func (s *scene) upright(d data) {
	yTicks, xs := d.yTicks(6), d.xs()
	left, step := margin+s.widestTick(yTicks)+10, 1.0
	needed := float64(len(d.categories)) * max(s.bandFor(d), 14*float64(d.barsAbreast()))
	if d.axis != nil {
		apart := slices.Sorted(slices.Values(gaps(xs)))
		if step = apart[(len(apart)-1)/2]; d.isBars() {
			step = apart[0]
			needed = min(1600, ((xs[len(xs)-1]-xs[0])/step+1)*(4+10*float64(d.barsAbreast())))
		}
		if s.narrow {
			needed = 0
		}
	}
	s.width = math.Ceil(max(s.width, left+needed+margin))
	top := s.header(d) + lineHeight + 4
	bottom := top + plotHeight
	low := yTicks[0].at
	if d.isBars() && low < 0 {
		low -= (yTicks[len(yTicks)-1].at - low) * 0.08 // Room for the labels under negative bars.
	}
	f := frame{y: scale(low, yTicks[len(yTicks)-1].at, bottom, top), step: step}
	for _, t := range yTicks {
		s.line(s.gridColour(t), 1, point{left, f.y(t.at)}, point{s.width - margin, f.y(t.at)})
		s.write(t.lines[0], left-10, f.y(t.at), textSize, endsAt, s.faint)
	}
	if d.axis == nil {
		f.x = s.categoryAxis(d, left, bottom)
	} else {
		f.x = s.scaledAxis(d, step, left, bottom)
	}
	switch {
	case d.isBars():
		s.uprightBars(d, f)
	case d.kind == "line":
		s.lines(d, f)
	default:
		s.dots(d, f)
	}
}

func (s *scene) categoryAxis(d data, left, bottom float64) func(float64) float64 {
	x := scale(-0.5, float64(len(d.categories))-0.5, left, s.width-margin)
	for i, category := range d.categories {
		lines := s.wrap(category, textSize, x(1)-x(0)-8)
		s.writeLines(lines, x(float64(i)), bottom+lineHeight, centred, s.ink)
		s.height = max(s.height, bottom+float64(len(lines))*lineHeight+8+margin)
	}
	return x
}

// scaledAxis takes as many ticks as have room for their labels.
func (s *scene) scaledAxis(d data, step, left, bottom float64) (x func(float64) float64) {
	xs, right := d.xs(), s.width-margin
	_, isNumbers := d.axis.(numberAxis)
	var ticks []tick
	count := 30
	if isNumbers {
		count = 10
	}
	for ; count > 0; count-- {
		ticks = d.axis.ticks(xs, count)
		low, high, width := xs[0], xs[len(xs)-1], s.widestTick(ticks)
		if isNumbers {
			low, high = ticks[0].at, ticks[len(ticks)-1].at
		} else if d.isBars() || low == high {
			low, high = low-step/2, high+step/2
		}
		inset := max(8, width/2-margin+8)
		if x = scale(low, high, left+inset, right-inset); len(ticks) < 2 || x(ticks[1].at)-x(ticks[0].at) >= width+6 {
			break
		}
	}
	for _, t := range ticks {
		s.line(s.faint, 1, point{x(t.at), bottom}, point{x(t.at), bottom + 5})
		s.writeLines(t.lines, x(t.at), bottom+lineHeight, centred, s.faint)
	}
	if s.height = bottom + 2*lineHeight + 8 + margin; isNumbers {
		lines := s.wrap(d.xName, textSize, right-left)
		s.writeLines(lines, (left+right)/2, bottom+2*lineHeight+4, centred, s.ink)
		s.height += float64(len(lines)-1)*lineHeight + 4
	}
	return x
}

func (s *scene) uprightBars(d data, f frame) {
	abreast, bars := float64(d.barsAbreast()), d.bars()
	band := f.x(bars[0].x+f.step) - f.x(bars[0].x)
	thickness := min(thickestBar, band*0.76/abreast)
	room := thickness
	if abreast == 1 {
		room = band - 4
	}
	labelled := !slices.ContainsFunc(bars, func(b bar) bool { return s.widest(valueSize, formatValue(b.to)) > room })
	for _, b := range bars {
		x := f.x(b.x) + (float64(b.place)-abreast/2)*thickness
		s.rectangle(x, f.y(b.from), x+thickness-min(1, thickness/10), f.y(b.to), s.series[b.series])
		if labelled && b.outermost {
			s.write(formatValue(b.to), x+thickness/2, f.y(b.to)-math.Copysign(11, b.to), valueSize, centred, s.ink)
		}
	}
}

// lines breaks a line where a point is missing, rather than invent what lies between.
func (s *scene) lines(d data, f frame) {
	for i, series := range d.series {
		var run []point
		for j, p := range series.points {
			run = append(run, point{f.x(p.x), f.y(p.y)})
			if j+1 < len(series.points) && series.points[j+1].x-p.x <= 1.5*f.step {
				continue
			}
			s.line(s.series[i], 2.5, run...)
			if len(series.points) <= 40 || len(run) == 1 {
				for _, at := range run {
					s.shapes = append(s.shapes, shape{points: []point{at}, colour: s.series[i], radius: 3.5})
				}
			}
			run = nil
		}
	}
}

func (s *scene) dots(d data, f frame) {
	radius := max(2, 5-math.Log10(float64(len(d.xs())))*0.7)
	for i, series := range d.series {
		for _, p := range series.points {
			s.shapes = append(s.shapes, shape{points: []point{{f.x(p.x), f.y(p.y)}}, colour: s.series[i], radius: radius, translucent: true})
		}
	}
}
