package search

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// longestSchemaName is in words.
const longestSchemaName = 8

var (
	// schemaWords say that the word beside them is a schema's name. Those of unspaced scripts are their ends, as
	// words cuts them.
	schemaWords = strings.Fields(`schema schemas schemata esquema database datenbank db dataset
		схема схеме схемы スキ ーマ 模式 스키 키마`)
	// defaultSchemas are no one's choice of a name, so "public holidays" does not name one.
	defaultSchemas = []string{"public", "main"}
)

// namedSchemas maps each schema that a question names to whether it is named outright, as in "the sales schema".
// Earlier questions follow on later lines, so the first line that names any decides.
func (r *ranker) namedSchemas(question string) map[int]bool {
	named := map[int]bool{}
	for line := range strings.Lines(question) {
		if r.addNamedSchemas(named, words(line)); len(named) > 0 {
			break
		}
	}
	return named
}

func (r *ranker) addNamedSchemas(named map[int]bool, line []string) {
	isSchemaWord := func(i int) bool { return i >= 0 && i < len(line) && slices.Contains(schemaWords, line[i]) }
	for start := 0; start < len(line); start++ {
		// The longest name wins, so that sales_eu does not name sales too.
		for end := min(len(line), start+longestSchemaName); end > start; end-- {
			name := line[start:end]
			schemas := r.schemasByName[strings.Join(name, " ")]
			if len(schemas) == 0 {
				continue
			}
			outright := isSchemaWord(start-1) || isSchemaWord(end)
			opens := start == 1 && line[0] == "in"
			for _, schema := range schemas {
				if outright || opens || r.meansOnly(schema, name) {
					named[schema] = named[schema] || outright
				}
			}
			start = end - 1
			break
		}
	}
}

// meansOnly reports whether a schema's name can hardly be meant as anything else: "sales" may be a table elsewhere.
func (r *ranker) meansOnly(schema int, name []string) bool {
	if len(name) > 1 {
		return true
	}
	if english.IsStopWord(name[0]) || slices.Contains(defaultSchemas, name[0]) {
		return false
	}
	return !slices.ContainsFunc(r.postings[stem(name[0])], func(p posting) bool {
		return r.schemaOf[p.item] != schema && p.weight >= inValue
	})
}

// putSchemasFirst lifts the tables of named schemas above all others. Of a schema that is named only in passing, it
// lifts those that match, if any does.
func (r *ranker) putSchemasFirst(scores []float64, named map[int]bool, matches func(table int) bool) {
	if len(named) == 0 {
		return
	}
	hasMatch := map[int]bool{}
	for table, schema := range r.schemaOf {
		if matches(table) {
			hasMatch[schema] = true
		}
	}

	lift := slices.Max(scores) + 1
	for table, schema := range r.schemaOf {
		outright, isNamed := named[schema]
		if isNamed && (outright || matches(table) || !hasMatch[schema]) {
			scores[table] += lift
		}
	}
}
