package figures

import (
	"regexp"
	"slices"

	"analyst/internal/check/prose"
)

func (s *sheet) isNamedBy(column int, w prose.Word) bool {
	return slices.ContainsFunc(s.stems[column], func(own string) bool { return prose.AreAkin(own, w.Stem) })
}

// wordsNaming counts the words of a column's name that are among some others.
func (s *sheet) wordsNaming(column int, words []prose.Word) (count int) {
	for _, own := range s.stems[column] {
		if slices.ContainsFunc(words, func(w prose.Word) bool { return prose.AreAkin(own, w.Stem) }) {
			count++
		}
	}
	return count
}

// nounWords is how many words after a figure may say what it counts.
const nounWords = 2

// ownWords are those that say most plainly what a figure is: its header, or its noun, or else the words before it.
func (c *checker) ownWords(f *figure) []prose.Word {
	if f.isInTable {
		return c.wordsAt(f.header)
	}
	noun := c.wordsAfter(f.place, f.End, nounWords)
	isNext := len(noun) > 0 && !ownerCue.Has(noun[0]) && !joinCue.Has(noun[0])
	if isNext && !f.IsMoney && !f.Percent {
		return noun
	}
	const reach = 3
	start := f.sentence.Start
	if f.before != nil {
		start = f.before.End
	}
	before := c.wordsAt(prose.Between(start, f.Start))
	if len(before) < 2 || !isCue.Has(before[len(before)-1]) {
		return nil
	}
	return before[max(0, len(before)-reach):]
}

var isCue = prose.NewCue(`was is were are of betrug betragt`)

// nearWords are all that may name a figure's column.
func (c *checker) nearWords(f *figure) []prose.Word {
	words := c.wordsAt(f.sentence)
	return slices.Concat(c.wordsAt(f.header), atMost(longestSentence, words))
}

// namesAnotherColumn holds if the figure's own words name some other measure, and nothing near it names this one.
func (c *checker) namesAnotherColumn(f *figure, s *sheet, column int) bool {
	own := c.ownWords(f)
	if len(own) == 0 || len(s.stems[column]) == 0 || s.wordsNaming(column, own) > 0 {
		return false
	}
	if !f.isInTable && s.wordsNaming(column, c.nearWords(f)) > 0 && !f.Bare {
		return false
	}
	isHeaderOf := func(rival int) bool { return s.wordsNaming(rival, own) > 0 && f.mayBeIn(s, rival) }
	if f.isInTable && f.isShort() && slices.ContainsFunc(slices.Concat(s.measures, s.keys), isHeaderOf) {
		return true
	}
	return slices.ContainsFunc(c.sheets, func(other *sheet) bool {
		return c.effort.Spend(len(other.measures)) && slices.ContainsFunc(other.measures, func(rival int) bool {
			stems := len(other.stems[rival])
			isWhollyNamed := stems > 0 && other.wordsNaming(rival, own) == stems
			return isWhollyNamed && (other == s || f.isShort()) && f.mayBeIn(other, rival)
		})
	})
}

// isUnderOtherPeriod holds for a column with no period, below a header such as "March" that names one with.
func (c *checker) isUnderOtherPeriod(f *figure, s *sheet, column int) bool {
	isWholeHeader := func(group []mention) bool {
		m := group[0]
		fillsHeader := len(c.wordsAt(m.Span)) == len(c.wordsAt(f.header))
		return m.axis.isAcross() && fillsHeader && !s.liesOn(m.axis, column)
	}
	return f.isInTable && slices.ContainsFunc(c.viewOf(f, s).owners, isWholeHeader)
}

var countName = regexp.MustCompile(`(?i)(^|_)(count|cnt|n|num|number|nb|anzahl|` +
	`orders|customers|payments|rentals|users|days)($|_)`)

// mayBeIn holds unless a column plainly has another unit than the figure.
func (f *figure) mayBeIn(s *sheet, column int) bool {
	header, meaning := s.Columns[column], s.Meaning(column)
	switch {
	case f.Percent:
		return meaning.MayBePercent || meaning.MayBeFraction
	case f.IsMoney && header.Whole:
		isCount := meaning.Counts || countName.MatchString(header.Name)
		return !isCount && !slices.Contains(s.keys, column)
	}
	return true
}

// columnsMeant returns the measures that a derived figure may be computed from: those that its words name, or else all.
func (c *checker) columnsMeant(f *figure, v *view) []int {
	allowed := v.columnsWhere(func(column int) bool {
		mayHaveUnit := f.Percent || f.mayBeIn(v.sheet, column)
		return v.allowsColumn(column) && mayHaveUnit && c.isBorneOut(v.sheet, column)
	})
	if !c.effort.Spend(len(allowed) * len(c.nearWords(f))) {
		return nil
	}
	naming := [][]prose.Word{c.ownWords(f)}
	if !f.Percent {
		naming = append(naming, c.nearWords(f))
	}
	for _, words := range naming {
		isOther := func(column int) bool { return len(v.stems[column]) > 0 && v.wordsNaming(column, words) == 0 }
		isNamed := func(column int) bool { return v.wordsNaming(column, words) > 0 }
		if slices.ContainsFunc(allowed, isNamed) && f.isShort() && !f.says(averageCue) {
			return slices.DeleteFunc(allowed, isOther)
		}
	}
	return allowed
}
