package figures

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/prose"
	"analyst/internal/check/results"
)

// trace looks for a figure in the cells that its words allow, among the given numbers, and in the row counts.
func (c *checker) trace(f *figure) {
	if f.isKey {
		c.traceKey(f)
		return
	}
	if c.isUnknownKey(f) {
		f.refuse("no result has such a key")
		return
	}
	if c.isThreshold(f) && c.takeGiven(f) {
		return
	}
	if c.isWindow(f) {
		return // It is a condition of some query, or nothing.
	}
	if best, found := c.likeliestCell(f); found && !c.takeTyped(f, best.Cell) {
		truth, _ := f.readAs(best.value, best.Meaning())
		f.traceTo(best.Cell, truth)
		return
	}
	if !f.isAccounted() && !c.traceRowCount(f) {
		c.takeGiven(f)
	}
}

// likeliestCell takes the later result, and the earlier row, among equals.
func (c *checker) likeliestCell(f *figure) (best cellNumber, found bool) {
	bestScore := -1
	for _, s := range slices.Backward(c.sheets) {
		for _, candidate := range c.cellsOfSize(f, s) {
			if s.isExplained || !f.hasValueOf(candidate) {
				continue
			}
			if why := c.objectionTo(f, s, candidate); why != "" {
				f.Why = cmp.Or(f.Why, why)
			} else if score := c.likelihood(f, s, candidate); score > bestScore {
				best, bestScore = candidate, score
			}
		}
	}
	return best, bestScore >= 0
}

// readAs reports whether a column's value rounds to the figure, and returns it as a fraction if that is a percentage.
func (f *figure) readAs(value float64, meaning results.Meaning) (truth float64, fits bool) {
	switch {
	case !f.Percent:
		return value, f.Fits(value)
	case meaning.MayBeFraction && f.Fits(100*value):
		return value, true
	}
	return value / 100, meaning.MayBePercent && f.Fits(value)
}

func (f *figure) hasValueOf(cell cellNumber) bool {
	if cell.isInText {
		return f.Equals(cell.value) && (!f.isShort() || strings.Contains(cell.Text(), f.Text))
	}
	_, fits := f.readAs(cell.value, cell.Meaning())
	return fits && slices.ContainsFunc(f.Readings, func(r prose.Reading) bool { return r.FitsEveryDigit(cell.Text()) })
}

// objectionTo says why a cell that has a figure's digits is not its source, or returns "".
func (c *checker) objectionTo(f *figure, s *sheet, cell cellNumber) string {
	name := s.nameOf(cell.Column)
	switch {
	case !cell.isInText && !f.hasSignOf(cell.value, cell.Header().Name):
		return fmt.Sprintf("%s has the other sign: %s", name, cell.Text())
	case !c.isBorneOut(s, cell.Column):
		return name + " rests on a number that was typed into the SQL, and that the user did not give"
	case !c.isInNamedRow(f, s, cell.Cell), c.namesRowElsewhere(f, s, cell.Column):
		f.isOfAnotherRow = true
		return fmt.Sprintf("it is %s[%d], which is not the row that its words name", name, cell.Row+1)
	case !c.isInNamedColumn(f, s, cell.Column), c.isChanceMatch(f, s, cell):
		return "it is in " + name + ", which is not the column that its words name"
	}
	return ""
}

var (
	// changeName is a column whose sign tells a rise from a fall, and lossName one that counts a fall as positive.
	changeName = regexp.MustCompile(`(?i)growth|change|diff|delta|mom|yoy|wow|varia|evol|wachs`)
	lossName   = regexp.MustCompile(`(?i)drop|declin|decreas|loss|lost|fall|short|refund|discount|cost`)
)

// hasSignOf allows a missing minus in prose, which carries it in words.
func (f *figure) hasSignOf(value float64, column string) bool {
	switch {
	case value < 0 && f.isInTable && f.Direction == 0:
		return lossName.MatchString(f.said)
	case value < 0:
		return f.Direction <= 0
	case value > 0 && f.Sign < 0:
		return lossName.MatchString(column)
	}
	return value == 0 || f.Direction >= 0 || !changeName.MatchString(column)
}

func (c *checker) isInNamedRow(f *figure, s *sheet, cell results.Cell) bool {
	v := c.viewOf(f, s)
	if slices.Contains(v.rows, cell.Row) {
		return true
	}
	if f.isInTable {
		return false
	}
	if !slices.Contains(s.body, cell.Row) && c.speaksOfWhole(f) {
		return true
	}
	// Once the named row's figure has been stated, the next in its column is another row's.
	for other := f.before; other != nil && len(v.rows) == 1; other = other.before {
		if other.cell != nil && *other.cell == other.cell.Result.At(v.rows[0], cell.Column) && other.QueryID == s.ID {
			return true
		}
	}
	return false
}

func (c *checker) isInNamedColumn(f *figure, s *sheet, column int) bool {
	if !c.viewOf(f, s).allowsColumn(column) || !f.mayBeIn(s, column) {
		return false
	}
	return !c.namesAnotherColumn(f, s, column) && !c.isUnderOtherPeriod(f, s, column)
}

// namesRowElsewhere holds if the words name a row of some other result, and nothing of this one.
func (c *checker) namesRowElsewhere(f *figure, s *sheet, column int) bool {
	if len(s.Rows) == 1 || len(c.viewOf(f, s).owners) > 0 || len(prose.StartingIn(s.mentions, f.sentence)) > 0 {
		return false
	}
	mayFitByChance := f.isShort() && s.wordsNaming(column, c.nearWords(f)) == 0
	if !f.isInTable && !mayFitByChance {
		return false
	}
	return slices.ContainsFunc(c.sheets, func(other *sheet) bool {
		v := c.viewOf(f, other)
		return len(v.owners) > 0 && v.isNarrowed() && !other.isExplained && f.sentence.Holds(v.owners[0][0].Start)
	})
}

// isChanceMatch holds for a count that equals some id, or that a fraction merely rounds to.
func (c *checker) isChanceMatch(f *figure, s *sheet, cell cellNumber) bool {
	if slices.Contains(s.keys, cell.Column) {
		isOnKey := func(group []mention) bool { return group[0].axis == axis(cell.Column) }
		countsThings := isPlural(c.nextWord(f)) && !c.isThreshold(f)
		isCountAtID := countsThings && idName.MatchString(cell.Header().Name)
		return slices.ContainsFunc(c.viewOf(f, s).owners, isOnKey) || isCountAtID
	}
	isPlainCount := f.isCount() && f.isShort() && f.Bare
	isRounded := isPlainCount && f.Readings[0].Hedge == prose.Unhedged && !f.Equals(cell.value)
	return isRounded && s.wordsNaming(cell.Column, c.ownWords(f)) == 0
}

var idName = regexp.MustCompile(`(?i)id$`)

var outOfCue = prose.NewCue(`of of_the of_all of_our among among_the all the von der den aller sur des les de`)

// speaksOfWhole holds for "A has 5 of the 12", and "A leads, and the total is 12".
func (c *checker) speaksOfWhole(f *figure) bool {
	const reach = 4
	around := c.wordsBefore(f.place, f.Start, reach)
	if outOfCue.Ends(around) || f.says(totalCue) {
		return true
	}
	return f.before != nil && (strings.Contains(around, " of the ") || f.says(averageCue))
}

// likelihood favours a cell whose column is named, then one whose row is, and then one that needs no rounding.
func (c *checker) likelihood(f *figure, s *sheet, cell cellNumber) (score int) {
	for _, holds := range []bool{
		s.wordsNaming(cell.Column, c.ownWords(f)) > 0,
		c.viewOf(f, s).isNarrowed(),
		s.wordsNaming(cell.Column, c.nearWords(f)) > 0,
		slices.Contains(s.measures, cell.Column),
		f.Equals(cell.value),
	} {
		score *= 2
		if holds {
			score++
		}
	}
	return score
}

// traceRowCount refuses "A has 7" of a result that merely has 7 rows.
func (c *checker) traceRowCount(f *figure) bool {
	for _, s := range slices.Backward(c.sheets) {
		if s.isExplained || !f.isCount() || !f.Equals(float64(s.RowCount)) {
			continue
		}
		isOutOf := !f.isInTable && outOfCue.Ends(c.wordsBefore(f.place, f.Start, 2))
		if !c.isMeasureOfRow(f, s) || isOutOf {
			f.Status, f.QueryID, f.truth, f.Why = analyst.FigureTraced, s.ID, float64(s.RowCount), ""
			return true
		}
	}
	return false
}

// isMeasureOfRow holds if a figure is said of some rows, and has no noun other than a measure's.
func (c *checker) isMeasureOfRow(f *figure, s *sheet) bool {
	isNamed := func(column int) bool { return s.wordsNaming(column, c.ownWords(f)) > 0 }
	hasNoun := slices.ContainsFunc(c.wordsAfter(f.place, f.End, nounWords), isNoun)
	return c.viewOf(f, s).isNarrowed() && (slices.ContainsFunc(s.measures, isNamed) || !hasNoun)
}

// isNoun takes the plurals of English and French, and the capitals of German.
func isNoun(w prose.Word) bool { return isPlural(w) || w.IsCapital }

func (f *figure) isCount() bool { return !f.Percent && !f.IsMoney && f.Sign == 0 }
