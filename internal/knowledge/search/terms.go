package search

import (
	"strings"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
	"golang.org/x/text/unicode/norm"
)

// words splits names and sentences alike: at punctuation, at camelCase and between letters and digits. It folds
// case and Latin accents. A script that has no spaces gives its pairs of neighbouring characters.
func words(text string) []string {
	var found []string
	characters := fold(text)
	for start, end := 0, 1; end <= len(characters); end++ {
		if end < len(characters) && !startsWord(characters, end) {
			continue
		}
		word := characters[start:end]
		switch start = end; {
		case classOf(word[0]) == separator:
		case classOf(word[0]) == unspaced && len(word) > 1:
			for i := range len(word) - 1 {
				found = append(found, string(word[i:i+2]))
			}
		default:
			found = append(found, strings.ToLower(string(word)))
		}
	}
	return found
}

func fold(text string) []rune {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return []rune(text)
	}
	var kept []rune
	for _, r := range norm.NFKD.String(strings.ReplaceAll(text, "ß", "ss")) {
		if !unicode.Is(unicode.Mn, r) || len(kept) == 0 || !unicode.Is(unicode.Latin, kept[len(kept)-1]) {
			kept = append(kept, r)
		}
	}
	return []rune(norm.NFC.String(string(kept)))
}

type class int

const (
	separator class = iota
	letter
	digit
	unspaced
)

func classOf(r rune) class {
	switch {
	case r > unicode.MaxLatin1 && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	case unicode.IsDigit(r):
		return digit
	}
	return separator
}

func startsWord(text []rune, i int) bool {
	if classOf(text[i]) != classOf(text[i-1]) {
		return true
	}
	// The second case is the N of HTTPName, but not the D of IDs.
	return unicode.IsUpper(text[i]) && (unicode.IsLower(text[i-1]) ||
		i+2 < len(text) && unicode.IsLower(text[i+1]) && unicode.IsLower(text[i+2]))
}

// stems remembers answers, since catalogs and questions repeat the same few words.
var stems, _ = lru.New[string, string](1 << 15) // The size is positive.

func stem(word string) string {
	const longest = 40
	if len(word) > longest {
		return word
	}
	stemmed, known := stems.Get(word)
	if !known {
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
			stemmed = russian.Stem(word, true)
		} else {
			stemmed = english.Stem(word, true)
		}
		stems.Add(word, stemmed)
	}
	return stemmed
}

// termsOf gives the stems of the words that carry meaning.
func termsOf(text string) []string {
	var terms []string
	for _, word := range words(text) {
		if !english.IsStopWord(word) {
			terms = append(terms, stem(word))
		}
	}
	return terms
}
