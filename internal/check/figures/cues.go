package figures

import (
	"slices"
	"strings"
	"unicode"
)

// hedge is how a figure owns up to being rounded.
type hedge int

const (
	unhedged hedge = iota
	about
	over
	under
)

func oneOf(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*_(", r) })
}

// lastWords returns at least two, the nearest first.
func lastWords(lead string) []string {
	words := wordsOf(lead[max(0, len(lead)-40):])
	slices.Reverse(words)
	return append(words, "", "")
}

const aboutWords = " ~ ≈ about around roughly approximately approx. some ca. circa etwa rund environ unos около "

func hedgeOf(lead string) hedge {
	switch words := lastWords(lead); {
	case oneOf(words[0], aboutWords), strings.HasSuffix(words[0], "约"), strings.HasSuffix(words[0], "約"):
		return about
	case oneOf(words[0], " over above über "), oneOf(words[1]+"_"+words[0], " more_than at_least "):
		return over
	case oneOf(words[0], " under below nearly almost knapp fast "), oneOf(words[1]+"_"+words[0], " less_than fewer_than "):
		return under
	}
	return unhedged
}

// directionOf tells a fall or a rise from a level. It knows English only; elsewhere a figure may be either.
func directionOf(lead, sign, tail string) float64 {
	words := slices.DeleteFunc(lastWords(lead), func(word string) bool { return oneOf(word, aboutWords+"by nearly almost ") })
	cue := words[0]
	if cue == "of" && oneOf(words[1], " drop fall decline decrease rise increase gain growth ") {
		cue = words[1]
	}
	next := strings.TrimRight(append(wordsOf(tail[:min(20, len(tail))]), "")[0], ".,;:)")
	switch {
	case strings.ContainsAny(sign, "-−"), oneOf(cue, " fell dropped declined decreased dipped shrank down drop fall decline decrease "),
		oneOf(next, " lower less fewer drop fall decline decrease below "):
		return -1
	case strings.Contains(sign, "+"), oneOf(cue, " rose grew increased climbed jumped up rise increase gain "), oneOf(next, " higher more rise increase above "):
		return 1
	}
	return 0
}
