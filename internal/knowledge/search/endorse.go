package search

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// metricsFollowed bounds how many metrics lead to tables: those that match best, and those that they are made of.
	metricsFollowed = 8
	// closeMatch is the share of the best metric's score that another needs to be followed too.
	closeMatch = 0.75
	// A metric that names no table leads to tablesGuessed that match its words, each guessShare as sure as the last.
	tablesGuessed = 3
	guessShare    = 0.8
)

// endorsements says, from 0 to 1, how strongly the context that matches a question points at each table.
func (x *Index) endorsements(question string) map[int]float64 {
	scores := x.passages.index.score(question)
	most := x.knownWorth(question)
	endorsed := map[int]float64{}
	endorse := func(table int, strength float64) { endorsed[table] = max(endorsed[table], strength) }
	for i, score := range scores {
		if score == 0 {
			continue
		}
		for _, table := range x.mentioned[i] {
			endorse(table, score/most)
		}
	}

	best := topScores(scores[:x.passages.firstDocument], metricsFollowed)
	for _, metric := range best {
		if scores[metric] < closeMatch*scores[best[0]] {
			break
		}
		for table, sureness := range x.tablesOfMetric(metric) {
			endorse(table, sureness*scores[metric]/most)
		}
	}
	return endorsed
}

// knownWorth is the score of a passage whose title had every term of a question that the context or the catalog
// knows. The other terms, which in another language are most of them, count against no passage. Nor does a number,
// which in a question is seldom part of a table's name.
func (x *Index) knownWorth(question string) (worth float64) {
	index := x.passages.index
	for _, term := range Distinct(termsOf(question)) {
		isNumber := !strings.ContainsFunc(term, unicode.IsLetter)
		if len(index.postings[term]) > 0 || len(x.ranker.postings[term]) > 0 && !isNumber {
			worth += index.rarity(term)
		}
	}
	return worth
}

// tablesOfMetric says how sure it is, from 0 to 1, that a metric is computed from each table.
func (x *Index) tablesOfMetric(metric int) map[int]float64 {
	tables := map[int]float64{}
	parts := []int{metric}
	for i := 0; i < len(parts) && i < metricsFollowed; i++ {
		for _, table := range x.mentioned[parts[i]] {
			tables[table] = 1
		}
		if len(x.mentioned[parts[i]]) == 0 {
			parts = Distinct(append(parts, x.passages.metricsIn(parts[i])...))
		}
	}
	if len(tables) > 0 {
		return tables
	}

	sureness := 1.0
	for _, table := range x.ranker.rank(x.passages.all[metric].text, nil, nil, tablesGuessed) {
		tables[table] = sureness
		sureness *= guessShare
	}
	return tables
}

// Related adds to ranked tables, up to a limit, those that join the best of them and those that the metrics name.
// They are the best guess where the question shares few words with the catalog.
func (x *Index) Related(ranked []int, limit int) []int {
	const joinsFollowed = 3
	related := slices.Clone(ranked)
	for _, table := range ranked[:min(joinsFollowed, len(ranked))] {
		related = append(related, x.ranker.neighbours[table]...)
	}
	for _, tables := range x.mentioned[:x.passages.firstDocument] {
		related = append(related, tables...)
	}
	related = Distinct(related)
	return related[:min(limit, len(related))]
}

// Central returns the tables that the context names most and that join most, for a question that matches none.
func (x *Index) Central(limit int) []int {
	// A mention is the team's own word on what matters, so it outweighs a few joins.
	const joinsPerMention = 5
	scores := make([]float64, len(x.tables))
	for table, neighbours := range x.ranker.neighbours {
		scores[table] = 1 + float64(len(neighbours))
	}
	for _, tables := range x.mentioned {
		for _, table := range tables {
			scores[table] += joinsPerMention
		}
	}
	return topScores(scores, limit)
}
