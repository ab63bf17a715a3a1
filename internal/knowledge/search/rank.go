package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"analyst"
)

// How much of a match it is when a name holds the question's word ("paperauthor"), or abbreviates it ("cust").
const (
	withinName  = 0.8
	abbreviated = 0.5
)

// What adds to a table's own match. A question is answered from tables that join and that live together, so a
// table gains from the terms that its neighbours and its schema cover.
const (
	wholeNameShare     = 0.5
	neighbourShare     = 0.5
	schemaShare        = 1.0
	endorsementShare   = 0.8
	ordinarySchemaSize = 12
)

// ranker scores tables for a question. It has no list of words but the stemmer's stop words.
type ranker struct {
	postings map[string][]posting
	// nameWords are the unstemmed words of table and column names, which are also matched in part.
	nameWords []nameWord
	// nameLengths is the number of letters in each table's name.
	nameLengths []int
	neighbours  [][]int
	schemaOf    []int
	schemaSizes []int
	schemaTerms map[string][]int
	// schemasByName has a name as its words, joined by spaces.
	schemasByName map[string][]int
	// termsByDigest lets the next ranker skip the tables that have not changed.
	termsByDigest map[uint64]tableTerms
}

type nameWord struct {
	word     string
	postings []posting
}

func newRanker(tables []analyst.Table, names tableNames, known map[uint64]tableTerms) *ranker {
	r := &ranker{
		postings:      map[string][]posting{},
		neighbours:    joinGraph(tables, names),
		schemaTerms:   map[string][]int{},
		schemasByName: map[string][]int{},
		termsByDigest: map[uint64]tableTerms{},
	}
	schemas, byWord := map[string]int{}, map[string][]posting{}
	for i := range tables {
		table := &tables[i]
		if _, known := schemas[table.Schema]; !known {
			for _, term := range Distinct(termsOf(table.Schema)) {
				r.schemaTerms[term] = append(r.schemaTerms[term], len(schemas))
			}
			name := strings.Join(words(table.Schema), " ")
			r.schemasByName[name] = append(r.schemasByName[name], len(schemas))
			schemas[table.Schema], r.schemaSizes = len(schemas), append(r.schemaSizes, 0)
		}
		r.schemaOf = append(r.schemaOf, schemas[table.Schema])
		r.schemaSizes[schemas[table.Schema]]++
		r.nameLengths = append(r.nameLengths, len(strings.Join(words(table.Name), "")))

		digest := digestOf(table)
		terms, unchanged := known[digest]
		if !unchanged {
			terms = readTerms(table)
		}
		r.termsByDigest[digest] = terms
		for _, stem := range terms.stems {
			r.postings[stem.text] = append(r.postings[stem.text], posting{i, stem.weight})
		}
		for _, word := range terms.nameWords {
			byWord[word.text] = append(byWord[word.text], posting{i, word.weight})
		}
	}
	for _, word := range slices.Sorted(maps.Keys(byWord)) {
		r.nameWords = append(r.nameWords, nameWord{word, byWord[word]})
	}
	return r
}

// maxTerms bounds the work for a long question.
const maxTerms = 64

// tally adds up the evidence of a question's terms.
type tally struct {
	own, near, schemas []float64
	// nameMatched counts the letters of each table's name that the question has, and nameWorth their terms' rarity.
	nameMatched, nameWorth []float64
}

func (r *ranker) rank(question string, endorsed map[int]float64, namedSchemas map[int]bool, limit int) []int {
	n := len(r.schemaOf)
	t := tally{
		own: make([]float64, n), near: make([]float64, n), schemas: make([]float64, len(r.schemaSizes)),
		nameMatched: make([]float64, n), nameWorth: make([]float64, n),
	}
	seen := map[string]bool{}
	weights, scratch := make([]float64, n), make([]float64, n)
	for _, word := range words(question) {
		if stem := stem(word); !english.IsStopWord(word) && !seen[stem] && len(seen) < maxTerms {
			seen[stem] = true
			r.addTerm(&t, word, stem, weights, scratch)
		}
	}

	scores, best := make([]float64, n), 0.0
	for i := range scores {
		coverage := min(1, t.nameMatched[i]/float64(max(1, r.nameLengths[i])))
		scores[i] = t.own[i] + wholeNameShare*t.nameWorth[i]*coverage*coverage + neighbourShare*t.near[i]
		best = max(best, scores[i])
	}
	for i := range scores {
		// In a large schema, living in it says little.
		size := float64(r.schemaSizes[r.schemaOf[i]])
		if evidence := schemaShare * t.schemas[r.schemaOf[i]]; scores[i] > 0 || size <= 3*ordinarySchemaSize {
			scores[i] += evidence / max(1, size/ordinarySchemaSize*0.25+0.75)
		}
	}
	for table, strength := range endorsed {
		scores[table] += endorsementShare * strength * max(1, 2*best)
	}
	matches := func(table int) bool { return t.own[table]+t.near[table]+endorsed[table] > 0 }
	r.putSchemasFirst(scores, namedSchemas, matches)
	return topScores(scores, limit)
}

// addTerm leaves weights and best as it found them: zero.
func (r *ranker) addTerm(t *tally, word, stem string, weights, best []float64) {
	defer clear(weights)
	defer clear(best)
	var matched []int
	match := func(postings []posting, share float64) {
		for _, p := range postings {
			if weights[p.item] == 0 {
				matched = append(matched, p.item)
			}
			weights[p.item] = max(weights[p.item], p.weight*share)
		}
	}
	match(r.postings[stem], 1)
	root := strings.TrimSuffix(stem, "i") // The stem of "city" is "citi".
	for _, name := range r.nameWords {
		switch {
		case len(word) < 4 || len(name.word) < 3:
		case len(name.word) > len(word) && strings.Contains(name.word, word), len(root) >= 4 && len(name.word) > len(root)+1 && strings.Contains(name.word, root):
			match(name.postings, withinName)
		case strings.HasPrefix(word, name.word):
			match(name.postings, abbreviated)
		}
	}

	// A term is as common as the weight that it carries, so one that is often a column but once a table stays rare.
	spread := 0.0
	for _, table := range matched {
		spread += weights[table]
	}
	worth := rarity(len(weights), int(spread+1))
	inSchema := make([]float64, len(t.schemas))
	for _, schema := range r.schemaTerms[stem] {
		inSchema[schema] = inTableName
	}
	for _, table := range matched {
		weight := weights[table]
		t.own[table] += worth * weight
		if weight > almostAName {
			t.nameMatched[table] += float64(len(word))
			t.nameWorth[table] += worth
		}
		inSchema[r.schemaOf[table]] = max(inSchema[r.schemaOf[table]], weight)
		for _, neighbour := range r.neighbours[table] {
			best[neighbour] = max(best[neighbour], weight)
		}
	}
	for table, weight := range best {
		t.near[table] += worth * max(weight, weights[table])
	}
	for schema, weight := range inSchema {
		t.schemas[schema] += worth * weight
	}
}

// topScores returns the indexes of the best positive scores, without sorting them all.
func topScores(scores []float64, limit int) (top []int) {
	for i, score := range scores {
		if score <= 0 || limit == 0 || len(top) == limit && score <= scores[top[limit-1]] {
			continue
		}
		at := len(top)
		for at > 0 && scores[top[at-1]] < score {
			at--
		}
		top = slices.Insert(top, at, i)[:min(limit, len(top)+1)]
	}
	return top
}
