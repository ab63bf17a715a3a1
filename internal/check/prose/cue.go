package prose

import (
	"slices"
	"strings"
)

// Cue is the words that call for one thing, in English, German, French and Spanish.
type Cue []string

// NewCue takes words without accents. A "_" stands for a space, and a "*" for any beginning or ending.
func NewCue(list string) (words Cue) {
	for text := range strings.FieldsSeq(list) {
		spaced := " " + strings.ReplaceAll(text, "_", " ") + " "
		words = append(words, strings.NewReplacer(" *", "", "* ", "").Replace(spaced))
	}
	return words
}

// IsIn takes the text of some words.
func (c Cue) IsIn(text string) bool {
	return slices.ContainsFunc(c, func(words string) bool { return strings.Contains(text, words) })
}

// Ends reports whether the text of some words ends with the cue. It knows no "*".
func (c Cue) Ends(text string) bool {
	return slices.ContainsFunc(c, func(words string) bool { return strings.HasSuffix(text, words) })
}

// Has reports whether one word is in the cue.
func (c Cue) Has(w Word) bool { return c.IsIn(" " + w.Text + " ") }

// UntilCue joins the ends of a range.
var UntilCue = NewCue(`to through until bis a au al hasta`)
