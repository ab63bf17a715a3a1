package figures

import (
	"cmp"
	"slices"

	"analyst/internal/check/prose"
)

// rankedSubjects are "the top five", "the rest", and a table's total or running total.
func (c *checker) rankedSubjects(f *figure, v *view, named subject) (subjects []subject) {
	rows := v.rowsOf(named)
	add := func(members []int) {
		if len(members) > 0 && len(members) < len(rows) {
			subjects = append(subjects, named.with(byRank, members))
		}
	}
	var groups [][]int
	for _, count := range c.ranksOf(f) {
		if count >= len(rows) {
			continue
		}
		groups = append(groups, rows[:count])
		if f.says(bottomCue) {
			groups = append(groups, rows[len(rows)-count:])
		}
	}
	if f.says(totalCue, restCue) {
		for _, listed := range byAxis(prose.StartingIn(v.mentions, prose.Between(f.block.Start, f.sentence.End))) {
			if !listed[0].axis.isAcross() {
				groups = append(groups, intersection(rows, membersOf(listed)))
			}
		}
	}
	for _, group := range groups {
		add(group)
		if f.says(restCue) && v.IsWhole() {
			add(without(rows, group))
		}
	}
	if len(rows) == 1 && f.says(runningCue) {
		subjects = append(subjects, subject{{byRank, v.AllRows()[:rows[0]+1]}})
	}
	return subjects
}

// ranksOf returns the 5 of "the top five". "Together" and "the rest" go by any that the answer speaks of.
func (c *checker) ranksOf(f *figure) (counts []int) {
	words := c.wordsAt(f.sentence)
	if f.says(restCue, totalCue, theseCue) {
		words = c.words
	}
	if !c.effort.Spend(len(words)) {
		return nil
	}
	for i, w := range words {
		count, isNumber := w.Number()
		if !isNumber {
			count = prose.NumberWords[w.Text]
		}
		if count < 2 || slices.Contains(counts, count) {
			continue
		}
		around := prose.TextOf(words[max(0, i-1):min(len(words), i+rankReach)])
		if rankCue.IsIn(around) || bottomCue.IsIn(around) || theseCue.IsIn(around) {
			counts = append(counts, count)
		}
	}
	return counts
}

// rankReach covers "cinq villes principales".
const rankReach = 3

var theseCue = prose.NewCue(`these those they their diese* sie ihr* ces elles ils leur* estos estas`)

var rangeCue = prose.NewCue(`between rang* zwischen reich* entre`)

// extremes are the rows with a column's least and greatest value, for "between 5% and 7%".
func (c *checker) extremes(f *figure, v *view, column int) []subject {
	if f.isInTable || !f.says(rangeCue) || len(v.body) < 2 || !v.IsWhole() {
		return nil
	}
	byValue := func(a, b int) int {
		first, _ := v.At(a, column).Number()
		second, _ := v.At(b, column).Number()
		return cmp.Compare(first, second)
	}
	least, greatest := slices.MinFunc(v.body, byValue), slices.MaxFunc(v.body, byValue)
	return []subject{onlyRow(least), onlyRow(greatest)}
}
