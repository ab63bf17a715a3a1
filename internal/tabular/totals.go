package tabular

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// label is how surely a row's words make it a total.
type label int

const (
	noLabel label = iota
	// weakLabel has the word among others: "North total", but also "Total Wine".
	weakLabel
	// summaryLabel names something other than a sum, such as an average.
	summaryLabel
	sureLabel
)

const (
	longestLabel = 60
	// reach is how many odd rows away the parts of a total may start or end.
	reach = 100
	// roundingShare bounds by how much rounded parts may miss their total.
	roundingShare = 0.001
)

const totalWords = `(?:grand |sub[- ]?|sous[- ]|overall )?totals?|totaal|totale|totales|totalt|totaux|sum|summe|` +
	`gesamt(?:summe|ergebnis|betrag)?|zwischensumme|insgesamt|ergebnis|suma|summa|somme|soma|razem|celkem|toplam|` +
	`yhteensä|i alt|итого|всего|[合总總小][计計]|総計|합계|총계|소계`

var (
	sureTotal = regexp.MustCompile(`(?i)^[^\pL\d]*(?:` + totalWords + `)(?: g[eé]n[eé]?ral| geral)?[^\pL\d]*$`)
	weakTotal = regexp.MustCompile(`(?i)^(?:` + totalWords + `)[^\pL\d]|[^\pL\d](?:` + totalWords + `)[ :)]*$`)
	summary   = regexp.MustCompile(
		`(?i)^(?:all|overall|average|avg|mean|median|count|min|max|minimum|maximum|durchschnitt|mittelwert)[.:]?$`)
	// totalParts are in each of those words but for their case, and are far quicker to look for.
	totalParts = strings.Fields("tot sum som gesamt ergebnis razem celkem toplam yhteen alt итого всего 计 計 계")
)

func labelOf(c cell) label {
	const longestSummary = len("durchschnitt:")
	if c.Text == "" || len(c.Text) > longestLabel || isDigit(rune(c.Text[len(c.Text)-1])) && isDigit(rune(c.Text[0])) {
		return noLabel
	}
	lower := strings.ToLower(c.Text)
	hasPart := slices.ContainsFunc(totalParts, func(part string) bool { return strings.Contains(lower, part) })
	switch {
	case hasPart && sureTotal.MatchString(lower):
		return sureLabel
	case hasPart && weakTotal.MatchString(lower):
		return weakLabel
	case len(lower) <= longestSummary && summary.MatchString(lower):
		return summaryLabel
	}
	return noLabel
}

// totalAt is the place of a row's label, or -1.
func totalAt(r row) int {
	return slices.IndexFunc(r.Cells, func(c cell) bool { return labelOf(c) != noLabel })
}

func totalLabel(r row) label {
	if len(r.SumsColumns) > 0 {
		return sureLabel
	}
	found := noLabel
	for column, c := range r.Cells {
		// Such a word is an ordinary value in any cell but a row's first.
		if l := labelOf(c); l != summaryLabel || column == r.first() {
			found = max(found, l)
		}
	}
	return found
}

// mark is the sums of each column's numbers down to some place.
type mark struct {
	rows int
	sums [][conventions]float64
}

func (t *study) mark() mark {
	m := mark{t.rows, make([][conventions]float64, len(t.profiles))}
	for column := range t.profiles {
		for c := range conventions {
			m.sums[column][c] = t.profiles[column].numbers[c].sum
		}
	}
	return m
}

func (m mark) sum(column int, c convention) float64 {
	if column < len(m.sums) {
		return m.sums[column][c]
	}
	return 0
}

func (m mark) plus(other mark) mark {
	total := mark{m.rows + other.rows, make([][conventions]float64, max(len(m.sums), len(other.sums)))}
	for column := range total.sums {
		for c := range conventions {
			total.sums[column][c] = m.sum(column, c) + other.sum(column, c)
		}
	}
	return total
}

func markOf(r row) mark {
	m := mark{1, make([][conventions]float64, len(r.Cells))}
	for column, one := range r.Cells {
		read, fits := one.numbers()
		for c := range conventions {
			if fits[c] {
				m.sums[column][c] = read[c].float()
			}
		}
	}
	return m
}

// totals judges the odd rows in their order, by their words and by arithmetic.
type totals struct {
	*study
	// conventions has one for each column of numbers.
	conventions map[int]convention
	// starts are where a total's parts may start, and kept the sums of the odd rows that turned out to be data.
	starts []mark
	kept   mark
	// uses counts the odd rows by their label.
	uses map[string]int
}

func newTotals(t *study) *totals {
	all := &totals{study: t, conventions: map[int]convention{}, uses: map[string]int{}}
	habits := habitsOf(t.source, t.profiles)
	for column := range t.profiles {
		p := &t.profiles[column]
		if p.numberCount() > 0 && p.isTyped() {
			all.conventions[column], _ = habits.conventionOf(p, new(remarks))
		}
		if p.numberCount() < p.values && p.numbers[decimalPoint].fits == p.numberCount() && p.isTyped() {
			all.conventions[column] = decimalPoint
		}
	}
	for _, odd := range t.odd {
		all.uses[odd.at(max(0, totalAt(odd.row))).Text]++
	}
	return all
}

func (t *totals) pass(odd oddRow, isData bool) {
	if isData {
		t.kept = t.kept.plus(markOf(odd.row))
	} else {
		t.starts = append(t.starts, odd.before.plus(t.kept))
	}
}

// matches counts a row's numbers, and those of them that are the sum of the rows between two marks.
func (t *totals) matches(own, from, to mark) (matching, numbers int) {
	for column, c := range t.conventions {
		value := own.sum(column, c)
		if value == 0 {
			continue
		}
		numbers++
		lastDigit := math.Pow10(-t.profiles[column].numbers[c].scale)
		rounding := lastDigit * math.Sqrt(float64(to.rows-from.rows))
		if value == math.Round(value) {
			rounding += 0.5 // The total itself may be rounded.
		}
		rounding = min(rounding, roundingShare*math.Abs(value))
		const floatError = 1e-9
		if math.Abs(to.sum(column, c)-from.sum(column, c)-value) <= rounding+floatError*math.Abs(value) {
			matching++
		}
	}
	return matching, numbers
}

// addsUp looks for a total's parts above it, and if it has a label also below.
func (t *totals) addsUp(i int, named label) bool {
	odd := t.odd[i]
	own, here := markOf(odd.row), odd.before.plus(t.kept)
	isSum := func(from, to mark, leastParts int) bool {
		if to.rows-from.rows < leastParts {
			return false
		}
		matching, numbers := t.matches(own, from, to)
		return matching > 0 && (named == sureLabel || 2*matching >= numbers)
	}

	leastParts := 2
	if named != noLabel && (named == sureLabel || !t.isFullRecord(odd.row)) {
		leastParts = 1
	}
	if isSum(mark{}, here, leastParts) {
		return true
	}
	for _, start := range t.starts[max(0, len(t.starts)-reach):] {
		if isSum(start, here, leastParts) {
			return true
		}
	}
	if named == noLabel {
		return false
	}
	for _, later := range t.odd[i+1 : min(len(t.odd), i+reach)] {
		if isSum(odd.before, later.before, 2) {
			return true
		}
	}
	return isSum(odd.before, t.mark(), 2)
}

// labelColumns counts the columns of words or dates that nearly every row fills, and those of them that a row fills.
func (t *totals) labelColumns(r row) (filled, usual int) {
	const nearlyAll = 0.9
	for column := range t.profiles {
		_, isNumber := t.conventions[column]
		if isNumber && column > 0 || float64(t.profiles[column].values) < nearlyAll*float64(max(1, t.rows)) {
			continue
		}
		usual++
		if r.at(column).isFilled() {
			filled++
		}
	}
	return filled, usual
}

// isFullRecord reports whether a row says as much as the others do, in more than one column.
func (t *totals) isFullRecord(r row) bool {
	filled, usual := t.labelColumns(r)
	return usual > 1 && filled == usual
}

func (t *totals) fateOf(i int) fate {
	odd := t.odd[i]
	named, at := totalLabel(odd.row), totalAt(odd.row)
	filled, usual := t.labelColumns(odd.row)
	isBelowTable := odd.before.rows == t.rows && t.rows > 0
	isAmongValues := at >= 0 && at < len(t.profiles) && t.profiles[at].isTyped()
	isSetApart := filled < usual || isAmongValues
	followsTotal := i > 0 && t.odd[i-1].before.rows == odd.before.rows && t.leftOut[t.odd[i-1].Line]

	switch {
	case odd.count(cell.isNumeric) == 0 && !isAmongValues:
		return isData
	case named == noLabel && odd.count(cell.isWords) > 0:
		if isBelowTable && followsTotal {
			return isStaleTotal
		}
		return isData
	case named == noLabel && !isBelowTable && t.addsUp(i, named):
		return isBareTotal
	case t.addsUp(i, named), len(odd.SumsColumns) > 0 && (isSetApart || isBelowTable):
		return isTotal
	case named == noLabel:
		if isBelowTable && filled == 0 && usual > 0 {
			return mayBeTotal
		}
		return isData
	case named == summaryLabel && isBelowTable && (isSetApart || followsTotal || odd.AfterGap):
		return isTotal
	case isAmongValues, isBelowTable && isSetApart:
		return isStaleTotal
	case named == sureLabel && isBelowTable && usual < 2 && t.uses[odd.at(max(0, at)).Text] == 1:
		return isStaleTotal
	case named != sureLabel && t.isFullRecord(odd.row), named == summaryLabel && !isBelowTable:
		return isData
	}
	return mayBeTotal
}

// endsInSum notices a total under a label that is not known.
func (t *totals) endsInSum() bool {
	const leastRows = 3
	own := markOf(t.last)
	matching, numbers := t.matches(own.plus(own), mark{}, t.mark())
	return t.rows >= leastRows && matching > 0 && 2*matching >= numbers
}
