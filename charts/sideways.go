package charts

// suitsSideways holds for bars whose labels have no room under them. A sequence reads from left to right, so it stays
// upright if turned labels fit; so does a chart with a right axis, whatever its labels.
func (s *scene) suitsSideways(d data) bool {
	if !d.isBars() || d.axis != nil || len(d.right) > 0 || len(d.categories) > maxCategories {
		return false
	}
	if d.sequence && s.hasRoomFor(d, d.leastBand()) {
		return false
	}
	return !s.fitsFlat(d)
}

// sideways lays bars on their sides, where labels of any length and number have room.
func (s *scene) sideways(d data) {
	abreast, bars := float64(d.barsAbreast()), d.bars()
	thickness := 22.0
	if abreast > 1 {
		thickness = 16
	}
	// Each side of the plot leaves room for the values at the ends of its bars.
	var beforeBars, afterBars float64
	for _, b := range bars {
		if width := s.widest(valueSize, d.valueOf(b)) + 6; b.to < 0 {
			beforeBars = max(beforeBars, width)
		} else {
			afterBars = max(afterBars, width)
		}
	}
	s.width = max(s.width, 3*(beforeBars+afterBars)+250)
	top := s.header(d) + 8
	labels, middles := make([][]string, len(d.categories)), make([]float64, len(d.categories))
	labelWidth, bottom := 0.0, top
	for i, category := range d.categories {
		labels[i] = s.wrap(category, textSize, s.width/3)
		band := max(thickness*abreast, float64(len(labels[i]))*lineHeight) + 10
		labelWidth = max(labelWidth, s.widest(textSize, labels[i]...))
		middles[i] = bottom + band/2
		bottom += band
	}
	for i, lines := range labels {
		s.writeLines(lines, margin+labelWidth, middles[i]-float64(len(lines)-1)*lineHeight/2, endsAt, s.ink)
	}

	var ticks []tick
	var x func(float64) float64
	for count := 6; count > 0; count-- {
		ticks = d.leftTicks(count)
		half := s.widestTick(ticks) / 2
		left, right := margin+labelWidth+12+beforeBars, s.width-margin-max(afterBars, half)
		x = scale(ticks[0].at, ticks[len(ticks)-1].at, left, right)
		if x(ticks[1].at)-x(ticks[0].at) >= 2*half+6 {
			break
		}
	}
	for _, t := range ticks {
		s.line(s.gridColour(t), 1, point{x(t.at), top}, point{x(t.at), bottom})
		s.write(t.lines[0], x(t.at), bottom+lineHeight-4, textSize, centred, s.faint)
	}
	for _, b := range bars {
		y := middles[int(b.x)] + (float64(b.place)-abreast/2)*thickness
		s.rectangle(x(b.from), y, x(b.to), y+thickness-1, s.series[b.series])
		if b.outermost && b.to < 0 {
			s.write(d.valueOf(b), x(b.to)-6, y+thickness/2, valueSize, endsAt, s.ink)
		} else if b.outermost {
			s.write(d.valueOf(b), x(b.to)+6, y+thickness/2, valueSize, startsAt, s.ink)
		}
	}
	s.height = bottom + lineHeight + margin
}
