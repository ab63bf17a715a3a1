package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"analyst"
)

// maxNamedValues is how many values of one column a question can bring up.
const maxNamedValues = 5

// ValueFinder finds the known values of a column that a question names, whatever their case, accents or number.
// The catalog knows none that are personal or under row-level security.
type ValueFinder struct {
	question, folded, stems string
}

// NewValueFinder reads a question once, for any number of columns.
func NewValueFinder(question string) *ValueFinder {
	return &ValueFinder{question, strings.ToLower(string(fold(question))), joinStems(words(question))}
}

func joinStems(words []string) string {
	var joined strings.Builder
	for _, word := range words {
		joined.WriteString(" " + stem(word))
	}
	return joined.String() + " "
}

// In returns the values as the column spells them.
func (f *ValueFinder) In(column *analyst.TableColumn) (named []string) {
	for _, values := range [][]string{column.CommonValues, column.Samples} {
		for _, value := range values {
			if len(named) < maxNamedValues && f.mayName(value) && f.names(value) {
				named = append(named, value)
			}
		}
	}
	return named
}

// mayName rules out most values by their first letters, which is far cheaper than stemming them.
func (f *ValueFinder) mayName(value string) bool {
	const letters = 3
	start := strings.ToLower(value[:min(letters, len(value))])
	isPlain := !strings.ContainsFunc(start, func(r rune) bool { return r < 'a' || r > 'z' })
	return !isPlain || strings.Contains(f.folded, start)
}

func (f *ValueFinder) names(value string) bool {
	parts := words(value)
	if len(parts) == 0 || utf8.RuneCountInString(value) < 2 || !strings.Contains(f.stems, joinStems(parts)) {
		return false
	}
	// "IT" is a department only in capitals.
	hasMeaning := slices.ContainsFunc(parts, func(word string) bool { return !english.IsStopWord(word) })
	return hasMeaning || strings.Contains(f.question, value)
}
