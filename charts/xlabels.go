package charts

import (
	"math"
	"slices"
	"strings"
)

const (
	// yAxisRoom is about what a y axis takes of the width.
	yAxisRoom = 60
	// widestLabel is where a label under the plot wraps, and mostFlatLines how often it may.
	widestLabel   = 160
	mostFlatLines = 2
	// flatPadding is the room around a flat label.
	flatPadding = 12
	// thinnestBar is the width, with its gap, that a chart widens to give each bar, as far as widestBars.
	thinnestBar = 14
	widestBars  = 1600
	// fewBars is how many periods each have a label whatever it takes: a fortnight, or a year and a month or two.
	fewBars = 14
)

// xLabels is a way to label the bottom of a plot.
type xLabels int

const (
	// flatLabels and turnedLabels give every category, or every period, its own.
	flatLabels xLabels = iota
	turnedLabels
	// thinnedLabels are as many ticks as have room.
	thinnedLabels
)

func (s *scene) chooseXLabels(d data) xLabels {
	fewPeriods := d.axis != nil && d.isBars() && len(d.xs()) <= fewBars
	switch {
	case fewPeriods && s.fitsEveryPeriod(d):
		return flatLabels
	case fewPeriods:
		return turnedLabels
	case d.axis != nil || len(d.categories) > maxCategories:
		return thinnedLabels
	case s.fitsFlat(d):
		return flatLabels
	case d.sequence && !d.isBars():
		return thinnedLabels
	}
	return turnedLabels
}

// plotWidth is the least width that the bars and their labels need.
func (s *scene) plotWidth(d data, labels xLabels) float64 {
	slots := float64(d.slots())
	switch {
	case labels == flatLabels && d.axis != nil:
		return slots * s.periodBand(d)
	case labels == flatLabels:
		return slots * s.flatBand(d)
	case labels == turnedLabels && s.narrow:
		return slots * turnedBand
	case labels == turnedLabels:
		return slots * d.leastBand()
	case !d.isBars() || s.narrow:
		return 0
	}
	return min(widestBars, slots*thinnestBar*float64(d.barsAbreast()))
}

// leastBand is the width that a slot needs for its bars and a turned label.
func (d data) leastBand() float64 {
	if !d.isBars() {
		return turnedBand
	}
	return max(turnedBand, thinnestBar*float64(d.barsAbreast()))
}

// flatBand is the width that each category needs, for its bars and for the longest word.
func (s *scene) flatBand(d data) float64 {
	words := strings.Fields(strings.Join(d.categories, " "))
	return max(d.leastBand(), min(widestLabel, s.widest(textSize, words...))+flatPadding)
}

// fitsFlat holds if every label can stand under its place, in two lines of whole words.
func (s *scene) fitsFlat(d data) bool {
	if !s.hasRoomFor(d, s.flatBand(d)) {
		return false
	}

	band := max(s.flatBand(d), (s.width-d.besidePlot())/float64(d.slots()))
	return !slices.ContainsFunc(d.categories, func(category string) bool {
		lines := s.wrap(category, textSize, band-flatPadding)
		return len(lines) > mostFlatLines || strings.Join(lines, " ") != category
	})
}

// besidePlot is about what the margins and the y axes take of the width.
func (d data) besidePlot() float64 {
	if len(d.right) > 0 {
		return 2*margin + 2*yAxisRoom
	}
	return 2*margin + yAxisRoom
}

// periodBand is the width that each period needs for a flat label. The year or day under one may reach past it.
func (s *scene) periodBand(d data) float64 {
	band := (s.width - d.besidePlot()) / float64(d.slots())
	if !s.narrow {
		band = max(band, d.leastBand())
	}
	for _, t := range d.axis.ticks(d.slots()) {
		band = max(band, s.widest(textSize, t.lines[0])+labelGap)
	}
	return band
}

func (s *scene) fitsEveryPeriod(d data) bool {
	band, ticks := s.periodBand(d), d.axis.ticks(d.slots())
	x := scale(ticks[0].at, ticks[0].at+d.step(), 0, band)
	return s.hasRoomFor(d, band) && s.standClear(ticks, x)
}

// hasRoomFor holds if the chart is, or may become, wide enough to give every slot a band.
func (s *scene) hasRoomFor(d data, band float64) bool {
	return math.Round(d.besidePlot()+float64(d.slots())*band) <= s.widthLimit()
}
