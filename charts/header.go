package charts

const (
	titleLineHeight = titleSize + 6
	// A legend's entry has a swatch, then its name from swatchRoom on, then entryGap.
	swatchSize = 12
	swatchRoom = 20
	entryGap   = 14
	// headerGap parts the blocks of a header.
	headerGap = 8
)

// header writes the title, the units and the legend, and returns the y below them. The width must be settled.
func (s *scene) header(d data) (y float64) {
	y = s.writeTitle()
	room := s.width - 2*margin
	if len(d.right) > 0 {
		y = s.legend(d, y+headerGap)
		half := (room - entryGap) / 2
		belowLeft := s.writeNote(d.yName, margin, y, half, startsAt)
		belowRight := s.writeNote(d.y2Name, s.width-margin, y, half, endsAt)
		return max(belowLeft, belowRight)
	}

	y = s.writeNote(d.yName, margin, y, room, startsAt) + headerGap
	if d.hasLegend {
		return s.legend(d, y)
	}
	return y
}

// writeTitle returns the y below the title.
func (s *scene) writeTitle() (y float64) {
	y = margin
	for _, line := range s.wrap(s.title, titleSize, s.width-2*margin) {
		s.write(line, margin, y+titleSize/2, titleSize, startsAt, s.ink)
		y += titleLineHeight
	}
	return y
}

// writeNote writes a unit or the name of an axis, if there is one, and returns the y below it.
func (s *scene) writeNote(words string, x, top, width, anchor float64) float64 {
	if words == "" {
		return top
	}
	lines := s.wrap(words, textSize, width)
	s.writeLines(lines, x, top+lineHeight/2, anchor, s.faint)
	return top + float64(len(lines))*lineHeight
}

// legendNames are in the order of the colours. With two axes, each says which it is read against.
func (d data) legendNames() (names []string) {
	side := ""
	if len(d.right) > 0 {
		side = " (left)"
	}
	for _, s := range d.series {
		names = append(names, s.name+side)
	}
	for _, s := range d.right {
		names = append(names, s.name+" (right)")
	}
	return names
}

// legend returns the y below it.
func (s *scene) legend(d data, y float64) float64 {
	x, rowHeight := float64(margin), 0.0
	for i, name := range d.legendNames() {
		lines := s.wrap(name, textSize, s.width-2*margin-swatchRoom)
		width := swatchRoom + s.widest(textSize, lines...)
		if x+width > s.width-margin {
			x, y, rowHeight = margin, y+rowHeight, 0
		}

		middle := y + lineHeight/2
		if i < len(d.series) {
			s.rectangle(x, middle-swatchSize/2, x+swatchSize, middle+swatchSize/2, s.series[i])
		} else {
			s.line(s.series[i], lineThickness, point{x - 1, middle}, point{x + swatchSize + 1, middle})
			s.dot(s.series[i], markRadius, point{x + swatchSize/2, middle})
		}
		s.writeLines(lines, x+swatchRoom-2, middle, startsAt, s.ink)

		x += width + entryGap
		rowHeight = max(rowHeight, float64(len(lines))*lineHeight+headerGap/2)
	}
	return y + rowHeight + headerGap/2
}
