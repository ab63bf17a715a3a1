package charts

import (
	"math"
	"slices"
	"strings"
)

const (
	cellHeight = 26
	// widestCell keeps a grid of a few columns from reading as bars.
	widestCell = 120
	// cellGap is the paper that shows between cells, and cellPadding the room around a value.
	cellGap     = 1
	cellPadding = 4
	// smallValueSize is the least that can be read, for cells too tight for valueSize.
	smallValueSize = 11
	// rowLabelShare is how much of the width the rows' labels may take.
	rowLabelShare = 0.3
)

// heatmap lays a grid out as a table, with the labels of its columns on top.
func (s *scene) heatmap(g grid) {
	rows := make([][]string, len(g.down))
	for i, label := range g.down {
		rows[i] = s.wrap(label, textSize, s.width*rowLabelShare)
	}
	corner := s.wrap(g.downName, textSize, s.width*rowLabelShare)
	left := margin + max(s.widest(textSize, corner...), s.widest(textSize, slices.Concat(rows...)...)) + labelGap

	values := make([]string, len(g.cells))
	for i, c := range g.cells {
		values[i] = formatValue(c.value)
	}
	width := s.cellWidth(g, values, left)
	s.width = max(s.width, math.Round(left+width*float64(len(g.across))+margin))

	colours := s.colourScale(g)
	y := s.writeNote(g.valueName, margin, s.writeTitle(), s.width-2*margin, startsAt)
	y = s.colourLegend(colours, y+headerGap) + headerGap
	y = s.writeNote(g.acrossName, left, y, s.width-margin-left, startsAt) + cellPadding
	y += float64(len(corner)-1) * lineHeight
	y = s.columnLabels(g.across, left, y, width)
	cornerTop := y - cellPadding - float64(len(corner))*lineHeight
	s.writeLines(corner, left-labelGap, cornerTop+lineHeight/2, endsAt, s.faint)
	edges := s.rowLabels(rows, left, y)
	s.height = edges[len(rows)] + margin

	size := s.valueSizeWithin(values, width)
	for i, c := range g.cells {
		x, top, bottom := left+float64(c.across)*width, edges[c.down], edges[c.down+1]
		fill := colours.of(c.value)
		s.rectangle(x, top, x+width-cellGap, bottom-cellGap, fill)
		if size > 0 {
			s.write(values[i], x+(width-cellGap)/2, (top+bottom-cellGap)/2, size, centred, fill.contrast())
		}
	}
}

// cellWidth shares the width out. It widens the chart if values or flat labels then fit, and as turned labels need.
func (s *scene) cellWidth(g grid, values []string, left float64) float64 {
	count := float64(len(g.across))
	width := max(turnedBand, min(widestCell, (s.width-margin-left)/count))
	for _, wanted := range []float64{
		s.widest(valueSize, values...),
		s.widest(smallValueSize, values...),
		s.widest(textSize, strings.Fields(strings.Join(g.across, " "))...),
	} {
		if left+(wanted+cellPadding)*count+margin <= s.widthLimit() {
			width = max(width, wanted+cellPadding)
		}
	}
	return width
}

// valueSizeWithin is the size at which every value fits a cell, or 0.
func (s *scene) valueSizeWithin(values []string, width float64) float64 {
	for _, size := range []float64{valueSize, smallValueSize} {
		if s.widest(size, values...)+cellPadding <= width {
			return size
		}
	}
	return 0
}

// columnLabels writes them flat if all have room, and otherwise turned. It returns the y below them.
func (s *scene) columnLabels(labels []string, left, top, width float64) float64 {
	wrapped := make([][]string, len(labels))
	flat, height := true, 0.0
	for i, label := range labels {
		wrapped[i] = s.wrap(label, textSize, width-cellPadding)
		flat = flat && len(wrapped[i]) <= mostFlatLines && strings.Join(wrapped[i], " ") == label
		height = max(height, float64(len(wrapped[i]))*lineHeight)
	}
	if !flat {
		return s.turnedColumnLabels(labels, left, top, width)
	}

	for i, lines := range wrapped {
		y := top + height - (float64(len(lines))-0.5)*lineHeight
		s.writeLines(lines, left+(float64(i)+0.5)*width, y, centred, s.ink)
	}
	return top + height + cellPadding
}

func (s *scene) turnedColumnLabels(labels []string, left, top, width float64) float64 {
	wrapped := make([][]string, len(labels))
	for i, label := range labels {
		wrapped[i] = s.wrapTurned(label, width)
	}

	bottom := top + max(lineHeight, s.widest(textSize, slices.Concat(wrapped...)...))
	for i, lines := range wrapped {
		s.writeTurned(lines, left+(float64(i)+0.5)*width, bottom, startsAt, s.ink)
	}
	return bottom + labelGap
}

// rowLabels returns the top of each row, and then the bottom of the last.
func (s *scene) rowLabels(rows [][]string, left, top float64) (edges []float64) {
	edges = append(edges, top)
	for _, lines := range rows {
		s.writeLines(lines, left-labelGap, top+cellHeight/2, endsAt, s.ink)
		top += cellHeight + float64(len(lines)-1)*lineHeight
		edges = append(edges, top)
	}
	return edges
}
