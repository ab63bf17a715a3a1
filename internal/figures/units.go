package figures

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unit is what follows a numeral.
type unit struct {
	scale   float64
	percent bool
	// bytes is its length, with any space before it.
	bytes int
}

var units = func() map[string]unit {
	known := map[string]unit{}
	for meaning, words := range map[unit]string{
		{scale: 1, percent: true}:    `% ％ percent prozent prozentpunkte prozentpunkten pp point points pt pts puntos pontos punti процента процентов`,
		{scale: 0.01, percent: true}: `bp bps`,
		{scale: 1e3}:                 `k thousand tausend tsd mil mille mila duizend тыс 千 천`,
		{scale: 1e4}:                 `万 萬 만`, {scale: 1e5}: `lakh`, {scale: 1e7}: `crore`, {scale: 1e8}: `亿 億 억`,
		{scale: 1e6}:  `m mm mn mio mln million millions millionen millón millones milhão milhões milione milioni miljoen млн`,
		{scale: 1e9}:  `b bn mrd md billion milliard milliards milliarde milliarden miliardi miljard bilhões млрд`,
		{scale: 1e12}: `t trillion`,
	} {
		for word := range strings.FieldsSeq(words) {
			known[word] = meaning
		}
	}
	return known
}()

var longUnit = regexp.MustCompile(`^(?i)(percentage points?|per ?cent[o]?|por c[i]?ento|pour cent|(basis points?))\b`)

// unitAt reads the unit that text starts with, if it has one.
func unitAt(text string) unit {
	rest := strings.TrimPrefix(text, " ")
	space := len(text) - len(rest)
	if long := longUnit.FindStringSubmatch(rest[:min(20, len(rest))]); long != nil {
		found := units["%"]
		if long[2] != "" {
			found = units["bp"]
		}
		found.bytes = space + len(long[0])
		return found
	}
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isSpacedLetter))]
	if word == "" {
		_, size := utf8.DecodeRuneInString(rest)
		word = rest[:size]
	}
	// After a space, these are metres and tonnes.
	found, ok := units[strings.ToLower(word)]
	if !ok || space > 0 && oneOf(word, " m mm t b ") {
		return unit{scale: 1}
	}
	found.bytes = space + len(word)
	return found
}

// isSpacedLetter holds for the scripts in which a digit next to a letter is part of a name.
func isSpacedLetter(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}
