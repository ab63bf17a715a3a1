package search

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
)

// How strongly a term stands for a table, by where in the table it occurs.
const (
	inTableName         = 1.0
	inColumnName        = 0.6
	inValue             = 0.5
	inTableDescription  = 0.5
	inColumnDescription = 0.35
	// almostAName is the most that anything but the table's name can weigh.
	almostAName = 0.75
	// repeatShare is what a term's further occurrences add, of what is left up to almostAName.
	repeatShare = 0.15

	ordinaryDescriptionBytes = 300
)

type weightedTerm struct {
	text   string
	weight float64
}

// tableTerms is what a table is found by.
type tableTerms struct {
	stems []weightedTerm
	// nameWords are the unstemmed words of its name and its columns' names.
	nameWords []weightedTerm
}

type weights map[string]float64

func (w weights) add(term string, weight float64) {
	strong, weak := max(w[term], weight), min(w[term], weight)
	w[term] = strong + max(0, almostAName-strong)*weak*repeatShare
}

func (w weights) list() []weightedTerm {
	list := make([]weightedTerm, 0, len(w))
	for text, weight := range w {
		list = append(list, weightedTerm{text, weight})
	}
	return list
}

func readTerms(table *analyst.Table) tableTerms {
	stems, nameWords := weights{}, weights{}
	addName := func(name string, weight float64) {
		for _, word := range words(name) {
			nameWords.add(word, weight)
			stems.add(stem(word), weight)
		}
	}
	addText := func(text string, weight float64) {
		for _, term := range termsOf(text) {
			stems.add(term, weight)
		}
	}
	addName(table.Name, inTableName)
	addText(table.Description+" "+contextfile.Inline(table.Extra), inTableDescription)

	described := 0
	for _, column := range table.Columns {
		described += len(column.Description)
	}
	// The more that is written about a table, the likelier any word is to be there by chance.
	wordiness := math.Sqrt(max(1, float64(described)/ordinaryDescriptionBytes))
	for _, column := range table.Columns {
		addName(column.Name, inColumnName)
		addText(column.Description, inColumnDescription/wordiness)
		values := strings.Join(slices.Concat(column.CommonValues, column.Samples), " ")
		for _, term := range Distinct(termsOf(values)) {
			if classOf([]rune(term)[0]) != digit {
				stems.add(term, inValue)
			}
		}
	}
	return tableTerms{stems.list(), nameWords.list()}
}

// digestOf covers all that readTerms reads.
func digestOf(table *analyst.Table) uint64 {
	var digest maphash.Hash
	digest.SetSeed(hashSeed)
	add := func(texts ...string) {
		for _, text := range texts {
			digest.WriteString(text)
			digest.WriteByte(0)
		}
		digest.WriteByte(1)
	}
	add(table.Name, table.Description, contextfile.Inline(table.Extra))
	for _, column := range table.Columns {
		add(column.Name, column.Description)
		add(column.CommonValues...)
		add(column.Samples...)
	}
	return digest.Sum64()
}
