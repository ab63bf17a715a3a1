package knowledge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"analyst"
)

// passageBytes is the size of the parts that a long document is searched and shown in.
const passageBytes = 1200

type passageKind int

const (
	metricPassage passageKind = iota
	documentPassage
	queryPassage
)

// passage is one piece of context, written out for the model.
type passage struct {
	kind   passageKind
	text   string
	tables []int
}

// passages ranks the context for a question.
type passages struct {
	all   []passage
	index *textIndex
}

func newPassages(context Context, tablesOfSQL, tablesNamedIn func(string) []int) *passages {
	p := &passages{index: newTextIndex()}
	add := func(kind passageKind, title, text string, tables []int) {
		p.all = append(p.all, passage{kind: kind, text: text, tables: tables})
		p.index.add(title, text)
	}
	for _, metric := range context.Metrics {
		text := fmt.Sprintf("- %s: %s%s", metric.Name, metric.Definition, extras(metric.Extra))
		for _, filter := range metric.Filters {
			text += "\n  - Filter: " + filter
		}
		add(metricPassage, metric.Name, text, tablesNamedIn(text))
	}
	for _, document := range context.Documents {
		parts := split(document.Text, passageBytes)
		for i, part := range parts {
			title := cmp.Or(document.Title, "Untitled") + extras(document.Extra)
			if len(parts) > 1 {
				title += fmt.Sprintf(", part %d of %d", i+1, len(parts))
			}
			add(documentPassage, document.Title, "- "+title+": "+part, tablesNamedIn(part))
		}
	}
	for _, query := range context.Queries {
		text := fmt.Sprintf("- %s%s\n```sql\n%s\n```", query.Description, extras(query.Extra), query.SQL)
		add(queryPassage, query.Description, text, tablesOfSQL(query.SQL))
	}
	return p
}

// split cuts text into parts of at most size bytes, at the strongest break near each end.
func split(text string, size int) (parts []string) {
	for len(text) > size {
		part := strings.TrimSuffix(analyst.Clip(text, size), "…")
		for _, boundary := range []string{"\n\n", "\n", ". ", "。", " "} {
			if at := strings.LastIndex(part, boundary); at > size/2 {
				part = part[:at+len(boundary)]
				break
			}
		}
		parts, text = append(parts, strings.TrimSpace(part)), text[max(1, len(part)):]
	}
	return append(parts, strings.TrimSpace(text))
}

// best returns the texts of one kind that match, best first, followed by the rest if wanted.
func (p *passages) best(kind passageKind, scores []float64, withRest bool) (texts []string) {
	for _, i := range byScore(scores) {
		if p.all[i].kind == kind && (withRest || scores[i] > 0) {
			texts = append(texts, p.all[i].text)
		}
	}
	return texts
}

// endorsements says, from 0 to 1, how strongly the context that matches a question points at each table.
func (p *passages) endorsements(question string) map[int]float64 {
	scores, most := p.index.score(question)
	endorsed := map[int]float64{}
	for i, score := range scores {
		for _, table := range p.all[i].tables {
			if score > 0 {
				endorsed[table] = max(endorsed[table], score/most)
			}
		}
	}
	return endorsed
}

func firstN(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// byScore orders indexes by falling score, and keeps the order of equals.
func byScore(scores []float64) []int {
	order := firstN(len(scores))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return order
}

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
	titled := termsOf(title)
	for _, term := range distinct(slices.Concat(titled, termsOf(text))) {
		weight := 0.5
		if slices.Contains(titled, term) {
			weight = 1
		}
		t.postings[term] = append(t.postings[term], posting{t.size, weight})
	}
	t.size++
}

// score also returns the score of a text that had every term in its title.
func (t *textIndex) score(query string) (scores []float64, most float64) {
	scores = make([]float64, t.size)
	for _, term := range distinct(termsOf(query)) {
		rarity := rarity(t.size, max(1, len(t.postings[term])))
		most += rarity
		for _, p := range t.postings[term] {
			scores[p.item] += rarity * p.weight
		}
	}
	return scores, most
}

// rarity is the inverse document frequency of BM25.
func rarity(total, holding int) float64 {
	return math.Log(1 + (float64(max(0, total-holding))+0.5)/(float64(holding)+0.5))
}
