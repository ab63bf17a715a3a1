package charts

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// dimension is a column that places rows along an edge of a chart. Its values are numbered as they first appear.
type dimension struct {
	column
	// ofRow is the value that each row has.
	ofRow  []int
	labels []string
	// axis is set for numbers and dates, unless one of them is NULL or has no place, such as infinity.
	axis axis
	// ranks are the values' places on the axis. Numbered text has them too, and other text has none.
	ranks []float64
}

// readDimension goes by the column's kind, since 200101 and 2009-10 only look like months.
func readDimension(c column) dimension {
	cells, ofRow := c.distinct()
	d := dimension{column: c, ofRow: ofRow}
	for _, cell := range cells {
		d.labels = append(d.labels, label(cell))
	}

	switch {
	case c.holdsDates():
		d.readDates(cells)
	case c.IsNumeric():
		d.readNumbers(cells)
	case isNumbered(d.labels):
		d.rankByLabel()
	}
	return d
}

func (d *dimension) readDates(cells []*string) {
	dates := parseAll(cells, parseDate)
	if dates == nil {
		return
	}

	a := newTimeAxis(dates)
	d.axis = a
	// Peak hours may all fall at 18:00, a day or more apart. They count as days, but their labels keep the hour.
	keepsHour := a.grain <= byDay && !slices.ContainsFunc(dates, isMidnight)
	for i, date := range dates {
		d.ranks = append(d.ranks, a.place(date))
		if keepsHour {
			d.labels[i] = byMinute.fullLabel(date)
		} else {
			d.labels[i] = a.fullLabel(date)
		}
	}
}

func (d *dimension) readNumbers(cells []*string) {
	d.ranks = parseAll(cells, parseNumber)
	if d.ranks != nil {
		d.axis = newNumberAxis(d.ranks)
	}
}

func (d *dimension) rankByLabel() {
	sorted := slices.Sorted(slices.Values(d.labels))
	for _, label := range d.labels {
		rank, _ := slices.BinarySearch(sorted, label)
		d.ranks = append(d.ranks, float64(rank))
	}
}

// isNumbered holds if the labels differ only in their digits, as 2025-W01 and 2025-W02 do.
func isNumbered(labels []string) bool {
	mask := func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}
	pattern := strings.Map(mask, labels[0])
	return !slices.ContainsFunc(labels, func(label string) bool { return strings.Map(mask, label) != pattern })
}

func (d dimension) ascending(a, b int) int { return cmp.Compare(d.ranks[a], d.ranks[b]) }

func (d dimension) descending(a, b int) int { return d.ascending(b, a) }

// isSequence holds if the values only rise or only fall, so that a reader can tell what lies between two labels.
func (d dimension) isSequence(order []int) bool {
	if d.ranks == nil {
		return false
	}
	return slices.IsSortedFunc(order, d.ascending) || slices.IsSortedFunc(order, d.descending)
}

// arrange returns the labels in the given order, and each row's place among them.
func (d dimension) arrange(order []int) (labels []string, places []int) {
	placeOf := make([]int, len(order))
	for place, value := range order {
		placeOf[value] = place
		labels = append(labels, d.labels[value])
	}
	for _, value := range d.ofRow {
		places = append(places, placeOf[value])
	}
	return labels, places
}
