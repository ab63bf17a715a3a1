package charts

const (
	legendWidth  = 240
	legendHeight = 10
	// legendSteps is enough for the strip to look smooth.
	legendSteps = 48
)

// colourScale gives the values from low to high the colours of a ramp.
type colourScale struct {
	ramp      ramp
	low, high float64
}

// colourScale diverges if the values have both signs. Then it reaches as far each way, so equal sizes look alike.
func (s *scene) colourScale(g grid) colourScale {
	low, high := g.valueRange()
	if low < 0 && high > 0 {
		reach := max(-low, high)
		return colourScale{s.diverging, -reach, reach}
	}
	return colourScale{s.sequential, low, high}
}

func (c colourScale) of(value float64) colour {
	if c.low == c.high {
		return c.ramp.at(0.5)
	}
	return c.ramp.at((value - c.low) / (c.high - c.low))
}

// colourLegend draws the scale as a strip with its ends labelled, and returns the y below it.
func (s *scene) colourLegend(c colourScale, top float64) float64 {
	x := scale(0, legendSteps, margin, margin+legendWidth)
	value := scale(0, legendSteps-1, c.low, c.high)
	for step := 0.0; step < legendSteps; step++ {
		// Each step runs under the next, so that no seam shows between them.
		s.rectangle(x(step), top, x(min(legendSteps, step+2)), top+legendHeight, c.of(value(step)))
	}

	y := top + legendHeight + lineHeight/2 + 2
	s.write(formatValue(c.low), margin, y, valueSize, startsAt, s.faint)
	s.write(formatValue(c.high), margin+legendWidth, y, valueSize, endsAt, s.faint)
	if c.low < 0 && c.high > 0 {
		s.write("0", margin+legendWidth/2, y, valueSize, centred, s.faint)
	}
	return y + lineHeight/2
}
