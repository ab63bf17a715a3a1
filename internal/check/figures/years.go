package figures

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	anyYear = regexp.MustCompile(`\b` + year + `\b`)
	// countCue stands before a quantity, and yearCue before a year even if a noun follows.
	countCue  = newCue(`was were is are had has have lost gained with reached totalled totaled only about`)
	yearCue   = newCue(`the in for of all our its s and to from since than vs both on`)
	notPlural = newCue(`was is has as its this vs versus plus minus across shows looks includes covers ends starts
		bis
		mais puis`)
)

// withoutYears leaves out the numbers that name a year. "We lost 2026 customers" names none.
func (c *checker) withoutYears(numbers []number) []number {
	years := sync.OnceValue(c.knownYears)
	return slices.DeleteFunc(numbers, func(n number) bool {
		if !n.bare || !anyYear.MatchString(c.text(n.span)) {
			return false
		}
		value := int(n.readings[0].value)
		isNear := years()[value-1] || years()[value] || years()[value+1]
		return isNear && !c.countsSomething(n, years()[value])
	})
}

func (c *checker) countsSomething(n number, isKnownYear bool) bool {
	at := c.placeOf(n.span)
	if at.isInTable {
		isLabel := c.isLabelCell(at) || yearName.MatchString(c.text(at.header))
		return !isLabel && !isKnownYear
	}
	before := c.wordsBefore(at, n.start, 1)
	for _, next := range c.wordsAfter(at, n.end, 1) {
		if isPlural(next) {
			return before != " " && !yearCue.ends(before)
		}
	}
	return countCue.ends(before) && !isKnownYear
}

// knownYears are those that the evidence speaks of.
func (c *checker) knownYears() map[int]bool {
	years := map[int]bool{c.evidence.Year: true, c.evidence.Year - 1: true}
	texts := slices.Clone(c.evidence.Asked)
	for _, s := range c.sheets {
		texts = append(texts, s.SQL)
		for _, periods := range slices.Concat(s.rowPeriods, [][]period{s.columnPeriods}) {
			for _, p := range periods {
				years[p.year] = true
			}
		}
	}
	for _, text := range anyYear.FindAllString(strings.Join(texts, " "), -1) {
		value, _ := strconv.Atoi(text) // The pattern allows no other.
		years[value] = true
	}
	return years
}

func isPlural(w word) bool {
	return strings.HasSuffix(w.text, "s") && !notPlural.has(w) && !w.isCapital
}
