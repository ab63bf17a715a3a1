package semantic

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	suggestions = 5
	// maxTypos is how far a name may be from one that it is taken for a slip of.
	maxTypos = 2
)

// theNearest ends a message with the right names that are most like a wrong one.
func theNearest(wrong string, names []string) string {
	if len(names) == 0 {
		return ""
	}

	distances := make(map[string]float64, len(names))
	for _, name := range names {
		// People recall a dimension better than its path, and some words of a name better than all.
		distances[name] = unlikeness(wrong, name) + unlikeness(lastPart(wrong), lastPart(name)) - sharedWords(wrong, name)
	}
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return int(1000 * (distances[a] - distances[b])) })
	return "; the nearest are " + strings.Join(names[:min(suggestions, len(names))], ", ")
}

// didYouMean ends a message with the name that a wrong one is a slip of, if there is one.
func didYouMean(wrong string, names []string) string {
	for _, name := range names {
		if levenshtein.ComputeDistance(strings.ToLower(wrong), strings.ToLower(name)) <= min(maxTypos, len(wrong)/3) {
			return "; did you mean " + name + "?"
		}
	}
	return ""
}

// unlikeness runs from 0 to 1.
func unlikeness(a, b string) float64 {
	return float64(levenshtein.ComputeDistance(a, b)) / float64(max(len(a), len(b), 1))
}

// sharedWords is the share of a wrong name's words that the other has.
func sharedWords(wrong, name string) (share float64) {
	words := strings.Split(NameFor(wrong), "_")
	for _, word := range words {
		if strings.Contains(name, Singular(word)) {
			share += 1 / float64(len(words))
		}
	}
	return share
}

func lastPart(name string) string {
	parts := strings.Split(name, separator)
	return parts[len(parts)-1]
}
