package charts

import "math"

const (
	lineThickness = 2.5
	markRadius    = 3.5
	// mostMarks is how many points a line marks before the marks run together.
	mostMarks = 40
	// longestJoin, in steps, lies between the next point and the one after a missing point.
	longestJoin = 1.5
	// outline is the paper's colour around a line, which sets it off from the bars behind it.
	outline = 1.25

	// A scatter's dots shrink by dotShrink with every tenfold of their number.
	largestDot  = 5
	smallestDot = 2
	dotShrink   = 0.7
)

// runs breaks a line where a point is missing, rather than invent what lies between.
func (f frame) runs(line series, y func(float64) float64) (runs [][]point) {
	for i, p := range line.points {
		if i == 0 || p.x-line.points[i-1].x > longestJoin*f.step {
			runs = append(runs, nil)
		}
		last := len(runs) - 1
		runs[last] = append(runs[last], point{f.x(p.x), y(p.y)})
	}
	return runs
}

func (s *scene) leftLines(d data, f frame) {
	for i, line := range d.series {
		s.stroke(f.runs(line, f.y), len(line.points) <= mostMarks, s.series[i], 0)
	}
}

func (s *scene) rightLines(d data, f frame) {
	for i, line := range d.right {
		runs, marked := f.runs(line, f.y2), len(line.points) <= mostMarks
		if d.isBars() {
			s.stroke(runs, marked, s.paper, outline)
		}
		s.stroke(runs, marked, s.series[len(d.series)+i], 0)
	}
}

// stroke draws the runs of a line, wider by extra on each side. A lone point is always marked, or it would not show.
func (s *scene) stroke(runs [][]point, marked bool, c colour, extra float64) {
	for _, run := range runs {
		s.line(c, lineThickness+2*extra, run...)
		if !marked && len(run) > 1 {
			continue
		}
		for _, at := range run {
			s.dot(c, markRadius+extra, at)
		}
	}
}

func (s *scene) dots(d data, f frame) {
	radius := max(smallestDot, largestDot-math.Log10(float64(len(d.xs())))*dotShrink)
	for i, series := range d.series {
		for _, p := range series.points {
			at := []point{{f.x(p.x), f.y(p.y)}}
			s.shapes = append(s.shapes, shape{points: at, colour: s.series[i], radius: radius, translucent: true})
		}
	}
}
