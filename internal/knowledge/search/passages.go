package search

import (
	"cmp"
	"fmt"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/sqltree"
)

// passageBytes is the size of the parts that a long document is searched and shown in.
const passageBytes = 1200

// passage is one piece of context, written out for the model.
type passage struct {
	text string
	// names are those in it that may be a table's.
	names []string
}

// passages is the context, ready to search. It does not depend on the catalog.
type passages struct {
	all   []passage
	index *textIndex
	// The metrics come first, then the documents, then the reviewed queries.
	firstDocument, firstQuery int
}

func newPassages(context contextfile.Context) *passages {
	p := &passages{index: newTextIndex()}
	for _, metric := range context.Metrics {
		text := fmt.Sprintf("- %s: %s%s", metric.Name, metric.Definition, contextfile.Extras(metric.Extra))
		for _, filter := range metric.Filters {
			text += "\n  - Filter: " + filter
		}
		p.add(metric.Name, text, namesIn(text))
	}

	p.firstDocument = len(p.all)
	for _, document := range context.Documents {
		parts := split(document.Text, passageBytes)
		for i, part := range parts {
			title := cmp.Or(document.Title, "Untitled") + contextfile.Extras(document.Extra)
			if len(parts) > 1 {
				title += fmt.Sprintf(", part %d of %d", i+1, len(parts))
			}
			p.add(document.Title, "- "+title+": "+part, namesIn(part))
		}
	}

	p.firstQuery = len(p.all)
	for _, query := range context.Queries {
		text := fmt.Sprintf("- %s%s\n```sql\n%s\n```", query.Description, contextfile.Extras(query.Extra), query.SQL)
		p.add(query.Description, text, tablesOfSQL(query.SQL))
	}
	return p
}

func (p *passages) add(title, text string, names []string) {
	p.all = append(p.all, passage{text, names})
	p.index.add(title, text)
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

func tablesOfSQL(sql string) (names []string) {
	query, err := sqltree.Parse(sql)
	if err != nil {
		return namesIn(sql)
	}
	for _, table := range query.Tables() {
		names = append(names, table.String())
	}
	return names
}

// namesIn finds the words of a text that can only be meant as names: those with a dot or an underscore.
func namesIn(text string) (names []string) {
	endsName := func(r rune) bool { return classOf(r) == separator && !strings.ContainsRune(`._"`, r) }
	for word := range strings.FieldsFuncSeq(text, endsName) {
		if name := strings.Trim(word, "."); strings.ContainsAny(name, "._") {
			names = append(names, name)
		}
	}
	return Distinct(names)
}

func (p *passages) tablesMentioned(tables tableNames) [][]int {
	mentioned := make([][]int, len(p.all))
	for i, passage := range p.all {
		for _, name := range passage.names {
			found := tables.find(name)
			if dot := strings.LastIndexByte(name, '.'); len(found) == 0 && dot > 0 {
				found = tables.find(name[:dot]) // It was a column.
			}
			mentioned[i] = append(mentioned[i], found...)
		}
	}
	return mentioned
}

// endorsements says, from 0 to 1, how strongly the context that matches a question points at each table.
func (x *Index) endorsements(question string) map[int]float64 {
	scores, most := x.passages.index.score(question)
	endorsed := map[int]float64{}
	for i, score := range scores {
		for _, table := range x.mentioned[i] {
			if score > 0 {
				endorsed[table] = max(endorsed[table], score/most)
			}
		}
	}
	return endorsed
}

// Matches is one kind of context, scored for a query.
type Matches struct {
	passages []passage
	scores   []float64
}

// SearchContext scores the context for a query.
func (x *Index) SearchContext(query string) (metrics, documents, queries Matches) {
	p := x.passages
	scores, _ := p.index.score(query)
	between := func(first, end int) Matches { return Matches{p.all[first:end], scores[first:end]} }
	return between(0, p.firstDocument), between(p.firstDocument, p.firstQuery), between(p.firstQuery, len(p.all))
}

// Best returns the texts that match, best first, followed by the rest if wanted.
func (m Matches) Best(withRest bool) (texts []string) {
	for _, i := range byScore(m.scores) {
		if withRest || m.scores[i] > 0 {
			texts = append(texts, m.passages[i].text)
		}
	}
	return texts
}
