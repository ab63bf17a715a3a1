package figures

import (
	"slices"
	"strings"
)

// cue is the words that call for one thing, in English, German, French and Spanish.
type cue []string

// newCue takes words without accents. A "_" stands for a space, and a "*" for any beginning or ending.
func newCue(list string) (words cue) {
	for text := range strings.FieldsSeq(list) {
		spaced := " " + strings.ReplaceAll(text, "_", " ") + " "
		words = append(words, strings.NewReplacer(" *", "", "* ", "").Replace(spaced))
	}
	return words
}

// isIn takes the text of some words.
func (c cue) isIn(text string) bool {
	return slices.ContainsFunc(c, func(words string) bool { return strings.Contains(text, words) })
}

// ends reports whether the text of some words ends with the cue. It knows no "*".
func (c cue) ends(text string) bool {
	return slices.ContainsFunc(c, func(words string) bool { return strings.HasSuffix(text, words) })
}

func (c cue) has(w word) bool { return c.isIn(" " + w.text + " ") }

// untilCue joins the ends of a range.
var untilCue = newCue(`to through until bis a au al hasta`)
