package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"analyst"
)

// distinctive is the least number that is unlikely to be another row's by chance.
const distinctive = 100

// shownRows are those that the model saw.
func (c claims) shownRows() []int { return c.rows[:min(len(c.rows), analyst.MaxShownRows)] }

// misreportedLead finds a sentence of the lead that gives a row another's number, or one that is in no result. A right
// table below does not make up for that.
func (c claims) misreportedLead(ctx context.Context) string {
	for i, sentence := range c.sentences {
		if ctx.Err() != nil {
			return ""
		}
		named := c.rowsNamed(sentence.withoutDateRanges())
		if len(named) == 0 {
			if other := c.inventedIn(sentence, c.shownRows()); other != "" && i == 0 {
				return fmt.Sprintf("%s has the gold's rows, but the answer says %s, which they do not bear out",
					c.query.ID, other)
			}
			continue
		}

		for place, row := range named {
			for _, m := range c.measuresLacking(sentence, row) {
				other := c.inventedIn(c.withoutCounts(sentence, row, m), named)
				// Later rows are often named with no number. In another language, a row may be named in translation.
				if other == "" && place == 0 && c.english && !c.givesAMeasure(sentence, row) {
					other = c.ofAnotherRow(c.withoutOtherSources(c.clauseNaming(sentence, row)), named, m)
				}
				if other != "" {
					return c.saysOtherOfRow(other, row, m)
				}
			}
		}
	}
	return ""
}

// misreportedRow finds a line that names a row and gives it another number than the gold does.
func (c claims) misreportedRow(ctx context.Context) string {
	right := map[int]bool{}
	faults := map[int]string{}
	values := measuresIn(c.inv.Queries)
	for _, line := range c.lines {
		if ctx.Err() != nil {
			return ""
		}
		named := c.rowsNamed(line)
		givesAny := slices.ContainsFunc(named, func(row int) bool { return c.givesAMeasure(line, row) })
		for _, row := range named {
			lacking := c.measuresLacking(line, row)
			switch {
			case isTableRow(line.text) && len(lacking) == 0:
				right[row] = true
			case faults[row] != "":
			case isTableRow(line.text):
				faults[row] = c.faultOfTableRow(line, named, row, lacking, values)
			case !givesAny:
				faults[row] = c.faultOfProse(line, row, values)
			}
		}
	}

	wrong := slices.DeleteFunc(slices.Clone(c.shownRows()), func(row int) bool { return right[row] || faults[row] == "" })
	if len(wrong) == 0 || len(c.rows) > strictRows && len(wrong) <= len(right) {
		return ""
	}
	return faults[wrong[0]]
}

func (c claims) faultOfTableRow(line passage, named []int, row int, lacking []int, values []float64) string {
	// A share is a fair way to sum a row up, and the first cell may be a rank.
	firstCellEnds := 1 + strings.Index(line.text[1:], "|")
	line = line.keeping(func(n number) bool { return !n.percent && n.at > firstCellEnds })
	for _, m := range lacking {
		if other := cmp.Or(c.ofAnotherRow(line, named, m), c.inventedIn(line, named)); other != "" {
			return c.saysOtherOfRow(other, row, m)
		}
	}

	// A table of other measures is no fault if the gold's is given elsewhere.
	if c.givesAMeasure(line, row) || c.givesAMeasure(c.body, row) {
		return ""
	}
	_, labels := c.cellsOf(row)
	if other := c.numberAmong(line, values, labels); other != "" {
		return c.saysOtherOfRow(other, row, lacking[0])
	}
	return ""
}

// faultOfProse is wary, since prose may give the number on a later line, and has days and counts of its own.
func (c claims) faultOfProse(line passage, row int, values []float64) string {
	if c.givesAMeasure(c.body, row) {
		return ""
	}
	values = slices.DeleteFunc(slices.Clone(values), func(value float64) bool {
		return value == math.Trunc(value) && math.Abs(value) < distinctive
	})
	line = line.keeping(func(n number) bool { return !n.percent })
	_, labels := c.cellsOf(row)
	if other := cmp.Or(c.inventedIn(line, []int{row}), c.numberAmong(line, values, labels)); other != "" {
		return c.saysOtherOfRow(other, row, 0)
	}
	return ""
}

// measuresLacking returns the places, among a row's measures, of those that a passage does not give.
func (c claims) measuresLacking(p passage, row int) (places []int) {
	measures, _ := c.cellsOf(row)
	for i, measure := range measures {
		if !c.gives(p, row, measure) {
			places = append(places, i)
		}
	}
	return places
}

// ofAnotherRow returns a number of a passage that is a measure of some row, and belongs to none that it names.
func (c claims) ofAnotherRow(p passage, named []int, measure int) string {
	var values []float64
	for _, row := range c.shownRows() {
		if measures, _ := c.cellsOf(row); measure < len(measures) {
			values = append(values, measures[measure].value)
		}
	}
	return c.numberAmong(p, values, c.cellsAbout(named))
}

// clauseEnd is where a sentence goes on to another row or time, which it may name in words that no label has.
var clauseEnd = regexp.MustCompile(`,? (?:then|before|after|while|whereas|but) |, (?:and|up from|down from) `)

// clauseNaming keeps the numbers of the first clause that names a row.
func (c claims) clauseNaming(sentence passage, row int) passage {
	start := 0
	for _, end := range clauseEnd.FindAllStringIndex(sentence.text, -1) {
		if c.names(newPassage(sentence.text[start:end[0]], 0, nil), row) {
			return sentence.keeping(func(n number) bool { return start <= n.at && n.at < end[0] })
		}
		start = end[1]
	}
	if !c.names(newPassage(sentence.text[start:], 0, nil), row) {
		return sentence
	}
	return sentence.keeping(func(n number) bool { return n.at >= start })
}

// withoutCounts drops small whole numbers beside a large measure: the 4 of "4 months" is no claim about revenue.
func (c claims) withoutCounts(p passage, row, measure int) passage {
	const large = 1_000
	if measures, _ := c.cellsOf(row); math.Abs(measures[measure].value) >= large {
		p.figures = slices.DeleteFunc(slices.Clone(p.figures), func(f analyst.Figure) bool {
			count, err := strconv.Atoi(f.Text)
			return err == nil && count < distinctive
		})
	}
	return p
}

// withoutOtherSources drops the numbers that are known to be no cell of the query, such as a count of its rows.
func (c claims) withoutOtherSources(p passage) passage {
	return p.keeping(func(n number) bool {
		return !slices.ContainsFunc(p.figures, func(f analyst.Figure) bool {
			isCell := f.Status == analyst.FigureTraced && f.QueryID == c.query.ID && f.Row != nil
			return isFigureOf(f, n) && f.Status != analyst.FigureUntraced && !isCell
		})
	})
}

// inventedIn returns an untraced figure of a passage that none of some rows has.
func (c claims) inventedIn(p passage, rows []int) string {
	return untracedIn(p, c.question, append(c.cellsAbout(rows), cell{numeric: true, value: float64(len(c.rows))})...)
}

// cellsAbout returns all that the query has of some rows, with the numbers in their labels, as of "Store 2" or a date.
func (c claims) cellsAbout(rows []int) (cells []cell) {
	for _, column := range c.columns {
		for _, row := range rows {
			if cells = append(cells, column[row]); column[row].numeric {
				continue
			}
			for _, n := range numbersIn(analyst.Clip(column[row].text, longestLabel)) {
				for _, r := range n.readings {
					cells = append(cells, cell{numeric: true, value: r.value})
				}
			}
		}
	}
	return cells
}

func (c claims) saysOtherOfRow(other string, row, measure int) string {
	measures, labels := c.cellsOf(row)
	return fmt.Sprintf("%s has the gold's %s for %s, but the answer says %s",
		c.query.ID, measures[measure], labels[0], other)
}

// rowsNamed returns them in the order in which a passage names them.
func (c claims) rowsNamed(p passage) []int {
	named := slices.DeleteFunc(slices.Clone(c.shownRows()), func(row int) bool { return !c.names(p, row) })
	place := func(row int) int {
		_, labels := c.cellsOf(row)
		return p.find(labels[max(0, slices.IndexFunc(labels, func(label cell) bool { return !label.numeric }))])
	}
	slices.SortStableFunc(named, func(a, b int) int { return place(a) - place(b) })
	return named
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
			return f.QueryID == c.query.ID
		})
	if said == 0 && mustSay && !isSummedUp {
		return fmt.Sprintf("%s has the gold's rows, but the answer says nothing of them", c.query.ID)
	}
	return ""
}
