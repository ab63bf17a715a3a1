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
	i, isReviewed := x.passages.queriesByKey[QuestionKey(question)]
	if !isReviewed {
		return contextfile.ReviewedQuery{}, false
	}
	return x.context.Queries[i], true
}

// byQuestionKey gives a question to the first query that describes it.
func byQuestionKey(queries []contextfile.ReviewedQuery) map[string]int {
	places := map[string]int{}
	for i, query := range slices.Backward(queries) {
		places[QuestionKey(query.Description)] = i
	}
	delete(places, "")
	return places
}

// QuestionKey is the same for two descriptions that ReviewedQuery takes for one question.
// It drops punctuation, but keeps signs, and marks within a number: "> 1.5" is not "< 15".
func QuestionKey(text string) string {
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
