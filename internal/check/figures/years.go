package figures

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"analyst/internal/check/prose"
)

var (
	// countCue stands before a quantity, and yearCue before a year even if a noun follows.
	countCue  = prose.NewCue(`was were is are had has have lost gained with reached totalled totaled only about`)
	yearCue   = prose.NewCue(`the in for of all our its s and to from since than vs both on`)
	notPlural = prose.NewCue(`was is has as its this vs versus plus minus across shows looks includes covers ends starts
		bis
		mais puis`)
)

// withoutYears leaves out the numbers that name a year. "We lost 2026 customers" names none.
func (c *checker) withoutYears(numbers []prose.Number) []prose.Number {
	years := sync.OnceValue(c.knownYears)
	return slices.DeleteFunc(numbers, func(n prose.Number) bool {
		if !n.Bare || !prose.AnyYear.MatchString(c.text(n.Span)) {
			return false
		}
		value := int(n.Readings[0].Value)
		isNear := years()[value-1] || years()[value] || years()[value+1]
		return isNear && !c.countsSomething(n, years()[value])
	})
}

func (c *checker) countsSomething(n prose.Number, isKnownYear bool) bool {
	at := c.placeOf(n.Span)
	if at.isInTable {
		isLabel := c.isLabelCell(at) || yearName.MatchString(c.text(at.header))
		return !isLabel && !isKnownYear
	}
	before := c.wordsBefore(at, n.Start, 1)
	for _, next := range c.wordsAfter(at, n.End, 1) {
		if isPlural(next) {
			return before != " " && !yearCue.Ends(before)
		}
	}
	return countCue.Ends(before) && !isKnownYear
}

// knownYears are those that the evidence speaks of.
func (c *checker) knownYears() map[int]bool {
	years := map[int]bool{c.evidence.Year: true, c.evidence.Year - 1: true}
	texts := slices.Clone(c.evidence.Asked)
	for _, s := range c.sheets {
		texts = append(texts, s.SQL)
		for _, periods := range slices.Concat(s.rowPeriods, [][]prose.Period{s.columnPeriods}) {
			for _, p := range periods {
				years[p.Year] = true
			}
		}
	}
	for _, text := range prose.AnyYear.FindAllString(strings.Join(texts, " "), -1) {
		value, _ := strconv.Atoi(text) // The pattern allows no other.
		years[value] = true
	}
	return years
}

func isPlural(w prose.Word) bool {
	return strings.HasSuffix(w.Text, "s") && !notPlural.Has(w) && !w.IsCapital
}
