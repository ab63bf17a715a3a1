package search

import "math"

// textIndex scores short texts by the rarity of the terms they share with a query. A title counts double.
type textIndex struct {
	size     int
	postings map[string][]posting
}

// posting says how strongly, from 0 to 1, a term stands for a text or a table.
type posting struct {
	item   int
	weight float64
}

func newTextIndex() *textIndex { return &textIndex{postings: map[string][]posting{}} }

func (t *textIndex) add(title, text string) {
	const inTitle, inText = 1, 0.5
	t.post(termsOf(title), inTitle)
	t.post(termsOf(text), inText)
	t.size++
}

// post passes over a term that the present text has already.
func (t *textIndex) post(terms []string, weight float64) {
	for _, term := range terms {
		postings := t.postings[term]
		if len(postings) == 0 || postings[len(postings)-1].item != t.size {
			t.postings[term] = append(postings, posting{t.size, weight})
		}
	}
}

func (t *textIndex) score(query string) []float64 {
	scores := make([]float64, t.size)
	for _, term := range Distinct(termsOf(query)) {
		rarity := t.rarity(term)
		for _, p := range t.postings[term] {
			scores[p.item] += rarity * p.weight
		}
	}
	return scores
}

func (t *textIndex) rarity(term string) float64 { return rarity(t.size, max(1, len(t.postings[term]))) }

// rarity is the inverse document frequency of BM25.
func rarity(total, holding int) float64 {
	return math.Log(1 + (float64(max(0, total-holding))+0.5)/(float64(holding)+0.5))
}
