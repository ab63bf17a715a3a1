package prose

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Word is a run of letters or of digits. In scripts without spaces, each character is one.
type Word struct {
	Span
	// Text is in lower case, without accents.
	Text      string
	Stem      string
	IsCapital bool
}

// WordsIn splits a text into its words, in order.
func WordsIn(text string) (words []Word) {
	start, previous := 0, noWord
	for i, r := range text + " " {
		kind := kindOf(r)
		if kind == previous && kind != wordAlone {
			continue
		}
		if previous != noWord {
			first, _ := utf8.DecodeRuneInString(text[start:])
			folded := fold(text[start:i])
			words = append(words, Word{Span{start, i}, folded, stemOf(folded), unicode.IsUpper(first)})
		}
		start, previous = i, kind
	}
	return words
}

type characterKind int

const (
	noWord characterKind = iota
	digit
	letter
	wordAlone
)

func kindOf(r rune) characterKind {
	switch {
	case '0' <= r && r <= '9':
		return digit
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return wordAlone
	case unicode.IsLetter(r):
		return letter
	}
	return noWord
}

func fold(text string) string {
	withoutAccent := func(r rune) rune {
		if r > unicode.MaxLatin1 && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}
	return strings.Map(withoutAccent, norm.NFD.String(text))
}

// TextOf joins words with spaces, and puts one at each end, so that a cue can be looked for as text.
func TextOf(words []Word) string {
	var text strings.Builder
	for _, w := range words {
		text.WriteString(" " + w.Text)
	}
	return text.String() + " "
}

// Number returns the value of a run of digits.
func (w Word) Number() (int, bool) {
	number, err := strconv.Atoi(w.Text)
	return number, err == nil
}

var (
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// spelledOut are the abbreviations in columns' names.
	spelledOut = map[string]string{
		"avg": "average", "amt": "amount", "qty": "quantity", "tx": "transaction", "txn": "transaction",
	}
)

// WordsOfName splits a column's name. Each word counts as a capital, so that "may" is a month.
func WordsOfName(name string) (words []Word, spaced string) {
	spaced = strings.ReplaceAll(camelHump.ReplaceAllString(name, "$1 $2"), "_", " ")
	words = WordsIn(spaced)
	for i := range words {
		words[i].IsCapital = true
	}
	return words, spaced
}

// shortestStem keeps "pay" from being akin to "payload".
const shortestStem = 4

func stemOf(text string) string {
	text = cmp.Or(spelledOut[text], text)
	if len(text) < shortestStem {
		return text
	}
	for _, ending := range []string{"ies", "es", "en", "s", "e", "y"} {
		if stem, found := strings.CutSuffix(text, ending); found {
			return stem
		}
	}
	return text
}

// AreAkin holds for the stems of "category" and "categories", and of "rent" and "rentals".
func AreAkin(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < shortestStem {
		return a == b
	}
	return strings.HasPrefix(b, a)
}

// NumberWords are those that count a few rows, in English, German, French and Spanish.
var NumberWords = numbered(1,
	"one", "two zwei beiden deux dos both", "three drei trois tres", "four vier quatre cuatro", "five funf cinq cinco",
	"six sechs seis", "seven sieben siete", "eight acht huit ocho", "nine neun neuf nueve", "ten zehn dix diez",
	"eleven", "twelve zwolf douze doce")

// numbered gives the words of each list the next number.
func numbered(first int, lists ...string) map[string]int {
	numbers := map[string]int{}
	for i, list := range lists {
		for text := range strings.FieldsSeq(list) {
			numbers[text] = first + i
		}
	}
	return numbers
}
