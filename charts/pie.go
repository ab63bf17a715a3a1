package charts

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	maxSlices = 7
	// thinnestSlice is the share below which slices are folded together.
	thinnestSlice = 0.02
	pieRadius     = 140
)

type slice struct {
	name   string
	value  float64
	colour colour
}

// slices puts the largest first, and folds the tail into one.
func (s *scene) slices(d data) (kept []slice, total float64) {
	var tail []slice
	for _, p := range d.series[0].points {
		if one := (slice{name: d.categories[int(p.x)], value: p.y}); strings.EqualFold(one.name, "other") {
			tail = append(tail, one)
		} else {
			kept = append(kept, one)
		}
		total += p.y
	}
	slices.SortStableFunc(kept, func(a, b slice) int { return cmp.Compare(b.value, a.value) })
	count := min(len(kept), maxSlices)
	for count > 3 && kept[count-1].value < thinnestSlice*total {
		count--
	}
	if count == len(kept)-1 && len(tail) == 0 {
		count++ // One slice is no tail.
	}
	kept, tail = kept[:count:count], append(tail, kept[count:]...)
	for i := range kept {
		kept[i].colour = s.series[i]
	}
	if len(tail) > 0 {
		other := slice{name: "Other", colour: s.other}
		for _, one := range tail {
			other.value += one.value
		}
		if len(tail) > 1 {
			other.name = fmt.Sprintf("Other (%d)", len(tail))
		}
		kept = append(kept, other)
	}
	return kept, total
}

// pie names its slices in a table beside or below it, where no label can collide with another.
func (s *scene) pie(d data) {
	kept, total := s.slices(d)
	top := s.writeTitle() + 20
	centre := point{margin + 8 + pieRadius, top + pieRadius}
	around := func(share, radius float64) point {
		return point{centre.x + radius*math.Sin(2*math.Pi*share), centre.y - radius*math.Cos(2*math.Pi*share)}
	}
	const shareWidth = 64
	left := float64(margin + 2*pieRadius + 48)
	if s.narrow {
		left, centre.x = margin, s.width/2
	}
	valueWidth, tableHeight := 0.0, 0.0
	for _, one := range kept {
		valueWidth = max(valueWidth, s.widest(textSize, formatValue(one.value)))
	}
	right := s.width - margin
	names := make([][]string, len(kept))
	for i, one := range kept {
		names[i] = s.wrap(one.name, textSize, right-shareWidth-valueWidth-left-32)
		tableHeight += float64(len(names[i]))*lineHeight + 12
	}

	y, from := top+max(0, pieRadius-tableHeight/2)+15, 0.0
	if s.narrow {
		y = top + 2*pieRadius + 30
	}
	var edges []point
	for i, one := range kept {
		share := one.value / total
		wedge := []point{centre}
		for step, steps := 0.0, math.Ceil(share*180)+1; step <= steps; step++ {
			wedge = append(wedge, around(from+share*step/steps, pieRadius))
		}
		s.shapes = append(s.shapes, shape{points: wedge, colour: one.colour})
		edges = append(edges, around(from, pieRadius+1))
		if at := around(from+share/2, pieRadius*0.7); share >= 0.07 {
			s.write(fmt.Sprintf("%.0f%%", 100*share), at.x, at.y, textSize, centred, one.colour.contrast())
		}
		s.rectangle(left, y-6, left+12, y+6, one.colour)
		s.writeLines(names[i], left+20, y, startsAt, s.ink)
		s.write(formatValue(one.value), right-shareWidth, y, textSize, endsAt, s.ink)
		s.write(fmt.Sprintf("%.1f%%", 100*share), right, y, textSize, endsAt, s.faint)
		y, from = y+float64(len(names[i]))*lineHeight+12, from+share
	}
	for _, edge := range edges {
		if len(kept) > 1 {
			s.line(s.paper, 2, centre, edge)
		}
	}
	s.height = max(top+2*pieRadius, y-lineHeight) + margin + 8
}
