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
	names  []string
	pinned bool
	// isPart says that it is one of several from a long document.
	isPart bool
}

// passages is the context, ready to search. It does not depend on the catalog.
type passages struct {
	all   []passage
	index *textIndex
	// The metrics come first, then the documents, then the reviewed queries.
	firstDocument, firstQuery int
	metricsByName             map[string]int
	// queriesByKey has places among the context's queries, by QuestionKey.
	queriesByKey map[string]int
}

func newPassages(context contextfile.Context) *passages {
	p := &passages{index: newTextIndex(), metricsByName: map[string]int{}, queriesByKey: byQuestionKey(context.Queries)}
	for _, metric := range context.Metrics {
		text := fmt.Sprintf("- %s: %s%s", metric.Name, metric.Definition, contextfile.Extras(metric.Extra))
		for _, filter := range metric.Filters {
			text += "\n  - Filter: " + filter
		}
		p.metricsByName[strings.ToLower(metric.Name)] = len(p.all)
		p.add(metric.Name, passage{text: text, names: namesIn(text), pinned: metric.Pinned})
	}

	p.firstDocument = len(p.all)
	for _, document := range context.Documents {
		parts := []string{document.Text}
		if !document.Pinned {
			parts = split(document.Text, passageBytes)
		}
		for i, part := range parts {
			title := cmp.Or(document.Title, "Untitled") + contextfile.Extras(document.Extra)
			if len(parts) > 1 {
				title += fmt.Sprintf(", part %d of %d", i+1, len(parts))
			}
			p.add(document.Title, passage{
				text: "- " + title + ": " + part, names: namesIn(part), pinned: document.Pinned, isPart: len(parts) > 1,
			})
		}
	}

	p.firstQuery = len(p.all)
	for _, query := range context.Queries {
		text := fmt.Sprintf("- %s%s\n```sql\n%s\n```", query.Description, contextfile.Extras(query.Extra), query.SQL)
		p.add(query.Description, passage{text: text, names: tablesOfSQL(query.SQL), pinned: query.Pinned})
	}
	return p
}

func (p *passages) add(title string, one passage) {
	// Indented, a heading of its own cannot pass for a section of the briefing.
	one.text = strings.ReplaceAll(one.text, "\n#", "\n #")
	p.all = append(p.all, one)
	p.index.add(title, one.text)
}

// metricsIn returns the metrics whose names a passage has, as a ratio has those of its two sides.
func (p *passages) metricsIn(place int) (metrics []int) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(p.all[place].text), endsName) {
		if metric, found := p.metricsByName[strings.Trim(word, `."`)]; found {
			metrics = append(metrics, metric)
		}
	}
	return metrics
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
	query, err := sqltree.ParseAny(sql)
	if err != nil {
		return namesIn(sql)
	}
	for _, table := range query.Tables() {
		names = append(names, table.String())
	}
	return names
}

func endsName(r rune) bool { return classOf(r) == separator && !strings.ContainsRune(`._"`, r) }

// namesIn finds the words of a text that can only be meant as names: those with a dot or an underscore. In a script
// without spaces, a Latin name has no space around it.
func namesIn(text string) (names []string) {
	add := func(word string) {
		if name := strings.Trim(word, "."); strings.ContainsAny(name, "._") {
			names = append(names, name)
		}
	}
	for word := range strings.FieldsFuncSeq(text, endsName) {
		if !strings.ContainsAny(word, "._") {
			continue
		}
		add(word)
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return classOf(r) == unspaced }) {
			add(part)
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
