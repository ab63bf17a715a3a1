package search

import (
	"slices"
	"strings"

	"analyst/internal/knowledge/contextfile"
)

// ReviewedQueries returns the context's reviewed queries.
func (x *Index) ReviewedQueries() []contextfile.ReviewedQuery { return x.context.Queries }

// ReviewedQuery finds the one whose description is the question, case and punctuation aside.
func (x *Index) ReviewedQuery(question string) (contextfile.ReviewedQuery, bool) {
	asked := withoutPunctuation(question)
	i := slices.IndexFunc(x.context.Queries, func(q contextfile.ReviewedQuery) bool {
		return withoutPunctuation(q.Description) == asked
	})
	if i < 0 || asked == "" {
		return contextfile.ReviewedQuery{}, false
	}
	return x.context.Queries[i], true
}

// QuestionKey is the same for two descriptions that ReviewedQuery takes for one question.
func QuestionKey(question string) string { return withoutPunctuation(question) }

// withoutPunctuation keeps signs, and marks within a number: "> 1.5" is not "< 15".
func withoutPunctuation(text string) string {
	characters := []rune(strings.ToLower(text))
	isDigit := func(i int) bool { return i >= 0 && i < len(characters) && classOf(characters[i]) == digit }
	var kept strings.Builder
	for i, r := range characters {
		isSign := strings.ContainsRune("<>=≤≥≠%$€£+", r)
		isWithinNumber := isDigit(i-1) && isDigit(i+1)
		isMinus := r == '-' && i > 0 && characters[i-1] == ' ' && isDigit(i+1)
		if classOf(r) != separator || isSign || isWithinNumber || isMinus {
			kept.WriteRune(r)
		}
	}
	return kept.String()
}
