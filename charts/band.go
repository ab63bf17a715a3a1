package charts

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"analyst"
)

const (
	// bandTint is how much of the line's colour its band has.
	bandTint = 0.22
	// A point outside the band has a larger mark, in the vermilion of the series' colours.
	outsideRadius = 5
	outsideColour = 5
)

// bounds are the band at one x.
type bounds struct{ x, low, high float64 }

// addBand comes while the points are still in the order of the rows.
func (d *data) addBand(spec analyst.ChartSpec, query analyst.Query, xs []float64) error {
	if len(spec.Band) == 0 {
		return nil
	}
	if spec.Kind != kindLine || len(spec.Band) != 2 || len(d.series) != 1 {
		return errors.New("band takes two columns, low and high, and goes with one line")
	}

	var edges [2][]float64
	for i, name := range spec.Band {
		edge, err := findColumn(query, name)
		if err == nil {
			edges[i], err = edge.numbers()
		}
		if err != nil {
			return err
		}
	}
	for row, x := range xs {
		low, high := min(edges[0][row], edges[1][row]), max(edges[0][row], edges[1][row])
		hasPoint := !d.series[0].points[row].isNull() // The axis spans the line's points, and no further.
		if hasPoint && !math.IsNaN(low) {
			d.band = append(d.band, bounds{x, low, high})
		}
	}
	slices.SortFunc(d.band, func(a, b bounds) int { return cmp.Compare(a.x, b.x) })
	return nil
}

// band goes behind the line, and breaks where that does.
func (s *scene) band(d data, f frame) {
	var lows, highs series
	for _, b := range d.band {
		lows.points = append(lows.points, point{b.x, b.low})
		highs.points = append(highs.points, point{b.x, b.high})
	}

	tint := ramp{s.paper, s.series[0]}.at(bandTint)
	upper := f.runs(highs, f.y)
	for i, lower := range f.runs(lows, f.y) {
		if len(lower) == 1 {
			s.line(tint, 2*outsideRadius, lower[0], upper[i][0])
			continue
		}
		slices.Reverse(lower)
		s.shapes = append(s.shapes, shape{points: slices.Concat(upper[i], lower), colour: tint})
	}
}

func (s *scene) marksOutsideBand(d data, f frame) {
	for _, b := range d.band {
		line := d.series[0].points
		i, _ := slices.BinarySearchFunc(line, point{x: b.x}, byX)
		if line[i].y < b.low || line[i].y > b.high {
			at := point{f.x(b.x), f.y(line[i].y)}
			s.dot(s.paper, outsideRadius+outline, at)
			s.dot(s.series[outsideColour], outsideRadius, at)
		}
	}
}
