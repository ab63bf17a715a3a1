package tabular

import "math"

const (
	// reach is how many odd rows away the parts of a total may start or end.
	reach = 100
	// shortReach is for "All" in a full row: a file may have thousands, and their groups are summed anyway.
	shortReach = 3
	// roundingShare bounds by how much rounded parts may miss their total.
	roundingShare = 0.001
)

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
	// groupSums are those of the rows that share an odd row's other labels, by its place.
	groupSums map[int]*mark
	// The rows that say "All" are tallied apart from those that say "Total".
	alls, others tally
}

// tally counts the rows that have a total's label, and those of them that add up.
type tally struct {
	labelled, addingUp int
	// isChance is set once they have turned out to be no pattern, so that each needs evidence of its own.
	isChance bool
}

// settle reports whether the rows must be judged again. They are a pattern if two add up, and two in three.
func (t *tally) settle() bool {
	t.isChance = t.addingUp < 2 || 3*t.addingUp < 2*t.labelled
	return t.isChance && t.labelled > 0
}

func (t *totals) tallyOf(named label) *tally {
	if named == allLabel {
		return &t.alls
	}
	return &t.others
}

func newTotals(t *study) *totals {
	all := &totals{study: t, conventions: map[int]convention{}, uses: map[string]int{}, groupSums: map[int]*mark{}}
	habits := habitsOf(t.source, t.profiles)
	for column := range t.profiles {
		p := &t.profiles[column]
		if p.numberCount() == 0 || !p.isTyped() {
			continue
		}
		all.conventions[column], _ = habits.conventionOf(p, new(remarks))
		if p.numberCount() < p.values && p.numbers[decimalPoint].fits == p.numberCount() {
			all.conventions[column] = decimalPoint
		}
	}
	for column := range t.profiles {
		name := t.header.at(column).Text
		isIndex := column == 0 && name == "" && t.header.Line > 0
		if len(all.conventions) > 1 && (isIndex || namesAKey.MatchString(name)) {
			delete(all.conventions, column)
		}
	}
	for _, odd := range t.odd {
		_, at := surestLabel(odd.row)
		all.uses[odd.at(max(0, at)).Text]++
	}
	return all
}

// judge goes through the odd rows, and marks those that are left out.
func (t *totals) judge() (found [fates][]row) {
	t.starts, t.kept = nil, mark{}
	for i, odd := range t.odd {
		decided := t.study.fateOf(i, t)
		found[decided] = append(found[decided], odd.row)
		t.leftOut[odd.Line] = decided != isData && decided != mayBeTotal && decided != mayBeHeading
		if decided == isData {
			t.kept = t.kept.plus(markOf(odd.row))
		} else {
			t.starts = append(t.starts, odd.before.plus(t.kept))
		}
	}
	return found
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

// partsOf counts the rows of which one is the sum. It looks above it, and if it has a label also elsewhere.
func (t *totals) partsOf(i int, named label) (parts int) {
	odd := t.odd[i]
	own, here := markOf(odd.row), odd.before.plus(t.kept)
	try := func(from, to mark, leastParts int) {
		if rows := to.rows - from.rows; rows >= leastParts && rows > parts {
			matching, numbers := t.matches(own, from, to)
			if matching > 0 && (named == sureLabel || 2*matching >= numbers) {
				parts = rows
			}
		}
	}

	leastAbove, leastBelow, within := 1, 2, reach
	switch isFull := t.isFullRecord(odd.row); {
	case named == allLabel && isFull:
		leastAbove, leastBelow, within = leastTellingParts, leastTellingParts, shortReach
	case named == noLabel, named == weakLabel && isFull:
		leastAbove = 2
	}
	try(mark{}, here, leastAbove)
	for _, start := range t.starts[max(0, len(t.starts)-within):] {
		try(start, here, leastAbove)
	}
	if named == noLabel {
		return parts
	}

	if group := t.groupSums[i]; group != nil {
		try(mark{}, *group, 1)
	}
	for _, later := range t.odd[i+1 : min(len(t.odd), i+within)] {
		try(odd.before, later.before, leastBelow)
	}
	end := t.mark()
	try(odd.before, end, leastBelow)
	try(mark{}, end, 2)
	return parts
}

// labelColumns counts the columns of words or dates that nearly every row fills, and those of them that a row fills.
func (t *totals) labelColumns(r row) (filled, usual int) {
	const nearlyAll = 0.9
	for column := range t.profiles {
		_, isNumber := t.conventions[column]
		isMeasured := isNumber || t.last.at(column).isDuration()
		if isMeasured && column > 0 || float64(t.profiles[column].values) < nearlyAll*float64(max(1, t.rows)) {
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

// endsInSum notices a total under a label that is not known.
func (t *totals) endsInSum() bool {
	const leastRows = 3
	own := markOf(t.last)
	matching, numbers := t.matches(own.plus(own), mark{}, t.mark())
	return t.rows >= leastRows && matching > 0 && 2*matching >= numbers
}
