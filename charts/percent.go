package charts

import (
	"slices"

	"analyst"
)

// showPercentages rescales an axis all of whose columns are governed rates. A pie has percentages of its own.
func (d *data) showPercentages(spec analyst.ChartSpec, query analyst.Query) {
	arePercent := func(columns []string) bool {
		isOther := func(column string) bool { return !query.IsPercent(column) }
		return d.kind != kindPie && len(columns) > 0 && !slices.ContainsFunc(columns, isOther)
	}

	if arePercent(spec.Y) {
		d.leftSign = "%"
		timesHundred(d.series)
		for i, b := range d.band {
			d.band[i] = bounds{b.x, 100 * b.low, 100 * b.high}
		}
	}
	if arePercent(spec.Y2) {
		d.rightSign = "%"
		timesHundred(d.right)
	}
}

func timesHundred(all []series) {
	for _, s := range all {
		for i := range s.points {
			s.points[i].y *= 100
		}
	}
}

// valueOf is the label at the end of a bar.
func (d data) valueOf(b bar) string { return formatValue(b.to) + d.leftSign }

func signed(ticks []tick, sign string) []tick {
	for _, t := range ticks {
		t.lines[0] += sign
	}
	return ticks
}
