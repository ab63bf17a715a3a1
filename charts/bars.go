package charts

// bar runs from one value to another. Its x is its group's, and its place is among the bars that stand abreast.
type bar struct {
	x, from, to   float64
	series, place int
	// outermost is set where the bar's end is free for a label.
	outermost bool
}

func (d data) barsAbreast() int {
	if d.isStacked() {
		return 1
	}
	return len(d.series)
}

// bars stacks positive values upward from zero, and negative ones downward.
func (d data) bars() (bars []bar) {
	type side struct {
		x        float64
		negative bool
	}
	outermost, mixed := map[side]int{}, false
	for i, s := range d.series {
		for _, p := range s.points {
			b, on := bar{x: p.x, to: p.y, series: i, place: i, outermost: true}, side{p.x, p.y < 0}
			if d.isStacked() {
				if under, stacked := outermost[on]; stacked {
					b.from, b.to, bars[under].outermost = bars[under].to, bars[under].to+p.y, false
				}
				b.place, outermost[on], mixed = 0, len(bars), mixed || p.y < 0
			}
			bars = append(bars, b)
		}
	}
	for i := range bars {
		bars[i].outermost = bars[i].outermost && !mixed // The end of a stack with negative parts is not its total.
	}
	return bars
}
