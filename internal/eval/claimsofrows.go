package eval

import (
	"context"
	"fmt"
	"math"
	"slices"

	"analyst"
)

// distinctive is the least number that is unlikely to be another row's by chance.
const distinctive = 100

// shownRows are those that the model saw.
func (c claims) shownRows() []int { return c.rows[:min(len(c.rows), analyst.MaxShownRows)] }

// misreportedRow finds a line that names a row and gives it another number than the gold does.
func (c claims) misreportedRow(ctx context.Context) string {
	right := map[int]bool{}
	others := map[int]string{}
	values := measuresIn(c.inv.Queries)
	for i, line := range append([]passage{c.lead}, c.lines...) {
		if ctx.Err() != nil {
			return ""
		}
		named := slices.DeleteFunc(slices.Clone(c.shownRows()), func(row int) bool { return !c.names(line, row) })
		given := slices.DeleteFunc(slices.Clone(named), func(row int) bool { return !c.givesAMeasure(line, row) })
		for _, row := range given {
			right[row] = true
		}
		if len(given) == 0 && len(named) == 1 && i == 0 {
			if other := c.contradiction(line); other != "" {
				return c.saysOtherOfRow(other, named[0])
			}
		}

		// A share is a fair way to sum a row up.
		line.numbers = slices.DeleteFunc(slices.Clone(line.numbers), func(n number) bool { return n.percent })
		for _, row := range named {
			if others[row] == "" && !slices.Contains(given, row) && (len(given) == 0 || isTableRow(line.text)) {
				others[row] = c.otherOfRow(line, row, values)
			}
		}
	}

	wrong := slices.DeleteFunc(slices.Clone(c.shownRows()), func(row int) bool { return right[row] || others[row] == "" })
	if len(wrong) == 0 || len(c.rows) > strictRows && len(wrong) <= len(right) {
		return ""
	}
	return c.saysOtherOfRow(others[wrong[0]], wrong[0])
}

func (c claims) otherOfRow(line passage, row int, values []float64) string {
	_, labels := c.cellsOf(row)
	if other := untracedIn(line, c.question, labels...); other != "" {
		return other
	}
	// Prose may give the number on a later line, and has days and counts of its own.
	if !isTableRow(line.text) {
		if c.givesAMeasure(c.body, row) {
			return ""
		}
		values = slices.DeleteFunc(slices.Clone(values), func(value float64) bool {
			return value == math.Trunc(value) && math.Abs(value) < distinctive
		})
	}
	return c.numberAmong(line, values, labels)
}

// contradiction returns a number of the lead that is in no result, or is the measure of a row that it does not name.
// A right table below does not make up for that.
func (c claims) contradiction(lead passage) string {
	var values []float64
	for _, row := range c.shownRows() {
		measures, _ := c.cellsOf(row)
		for _, measure := range measures {
			// In another language, the lead may name that row in translation.
			if c.english && math.Abs(measure.value) >= distinctive {
				values = append(values, measure.value)
			}
		}
	}
	if other := c.numberAmong(lead, values, nil); other != "" {
		return other
	}
	return untracedIn(lead, c.question)
}

func (c claims) saysOtherOfRow(other string, row int) string {
	measures, labels := c.cellsOf(row)
	return fmt.Sprintf("%s has the gold's %s for %s, but the answer says %s", c.query.ID, measures[0], labels[0], other)
}

// names holds if a row has a measure, and a line has all of its labels. A key is a label only where there is no other.
func (c claims) names(line passage, row int) bool {
	measures, labels := c.cellsOf(row)
	texts := slices.DeleteFunc(slices.Clone(labels), func(label cell) bool { return label.numeric })
	if len(texts) > 0 {
		labels = texts
	} else if !isTableRow(line.text) {
		return false
	}
	isMissing := func(label cell) bool { return !line.states(label) }
	return len(measures) > 0 && len(labels) > 0 && !slices.ContainsFunc(labels, isMissing)
}

func (c claims) givesAMeasure(p passage, row int) bool {
	measures, _ := c.cellsOf(row)
	return slices.ContainsFunc(measures, func(measure cell) bool { return c.gives(p, row, measure) })
}

// omission finds a short list with rows left out, or a long one of which nothing is said. A chart says it all.
func (c claims) omission() string {
	if slices.ContainsFunc(c.inv.Charts, func(chart analyst.Chart) bool { return chart.QueryID == c.query.ID }) {
		return ""
	}
	var missing []cell
	said, mustSay := 0, false
	for _, row := range c.shownRows() {
		measures, labels := c.cellsOf(row)
		if c.givesAMeasure(c.body, row) || slices.ContainsFunc(labels, c.body.mayState) {
			said++
		} else if i := slices.IndexFunc(labels, c.mustAppear); i >= 0 {
			missing = append(missing, labels[i])
		}
		mustSay = mustSay || slices.ContainsFunc(slices.Concat(measures, labels), c.mustAppear)
	}

	// Rows that tie with the gold's last need not all be given.
	if spare := len(c.rows) - c.gold.RowCount; c.gold.RowCount <= listedRows && len(missing) > spare {
		return fmt.Sprintf("%s has the gold's rows, but the answer leaves out %s", c.query.ID, missing[0])
	}
	isSummedUp := c.body.mayState(cell{numeric: true, value: float64(len(c.rows))}) ||
		slices.ContainsFunc(c.body.figures, func(f analyst.Figure) bool {
			return f.Status == analyst.FigureDerived || f.Status == analyst.FigureTraced && f.QueryID == c.query.ID
		})
	if said == 0 && mustSay && !isSummedUp {
		return fmt.Sprintf("%s has the gold's rows, but the answer says nothing of them", c.query.ID)
	}
	return ""
}
