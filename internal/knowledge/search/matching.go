package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"analyst"
)

// shortestPart is the fewest letters that are sought inside a name, as a person types them.
const shortestPart = 3

// MatchingTables is a search for people: only the tables that themselves have the query's words, best first, where
// SearchTables adds their neighbours. If none has every word, those with the most are returned. The marks are the
// lower-case beginnings of words by which they matched.
func (x *Index) MatchingTables(query string) (tables []analyst.Table, marks []string) {
	counts, scores := make([]int, len(x.tables)), make([]float64, len(x.tables))
	for _, word := range soughtWords(query) {
		mark := commonStart(word, stem(word))
		marks = append(marks, mark)
		for table, weight := range x.holders(word, mark) {
			counts[table]++
			scores[table] += weight
		}
	}

	most := slices.Max(append(counts, 1))
	var best []int
	for table, count := range counts {
		if count == most {
			best = append(best, table)
		}
	}
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })

	tables = []analyst.Table{}
	for _, table := range Distinct(append(x.Named(query), best...)) {
		tables = append(tables, x.tables[table])
	}
	return tables, marks
}

// soughtWords keeps stop words only if there are no others.
func soughtWords(query string) []string {
	all := Distinct(words(query))
	all = all[:min(len(all), maxTerms)]
	if telling := slices.DeleteFunc(slices.Clone(all), english.IsStopWord); len(telling) > 0 {
		return telling
	}
	return all
}

// holders says how strongly each table has a word: in any form, or by its mark inside a name.
func (x *Index) holders(word, mark string) map[int]float64 {
	weights := map[int]float64{}
	note := func(postings []posting, share float64) {
		for _, p := range postings {
			weights[p.item] = max(weights[p.item], p.weight*share)
		}
	}
	note(x.ranker.postings[stem(word)], 1)
	if len(mark) <= shortestPart {
		mark = word // The stem of "city" would find "citation".
	}
	for _, name := range x.ranker.nameWords {
		if len(mark) >= shortestPart && strings.Contains(name.word, mark) {
			note(name.postings, withinName)
		}
	}
	for _, schema := range x.ranker.schemaTerms[stem(word)] {
		for table, its := range x.ranker.schemaOf {
			if its == schema {
				note([]posting{{table, abbreviated}}, 1)
			}
		}
	}
	return weights
}

func commonStart(word, stem string) string {
	for at, letter := range word {
		if !strings.HasPrefix(stem[min(at, len(stem)):], string(letter)) {
			return cmp.Or(word[:at], word)
		}
	}
	return word
}
