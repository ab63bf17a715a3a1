package eval

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"analyst"
)

// passage is a part of an answer, read for the values that it states.
type passage struct {
	text string
	// words has the text folded, with a space on each side of every word.
	words   string
	numbers []number
	spelt   map[float64]bool
	figures []analyst.Figure
}

// newPassage takes a text that starts at a code point of the answer, and all the answer's figures.
func newPassage(text string, start int, figures []analyst.Figure) passage {
	p := passage{text: norm.NFKC.String(text), words: foldWords(text), spelt: map[float64]bool{}}
	p.numbers = numbersIn(p.text)
	for _, word := range splitWords(text) {
		if value, found := numberWords[word]; found {
			p.spelt[value] = true
		}
	}

	end := start + utf8.RuneCountInString(text)
	for _, figure := range figures {
		if start <= figure.Offset && figure.Offset < end {
			p.figures = append(p.figures, figure)
		}
	}
	return p
}

// keeping returns the passage with only some of its numbers.
func (p passage) keeping(keep func(number) bool) passage {
	p.numbers = slices.DeleteFunc(slices.Clone(p.numbers), func(n number) bool { return !keep(n) })
	p.figures = slices.DeleteFunc(slices.Clone(p.figures), func(figure analyst.Figure) bool {
		return !slices.ContainsFunc(p.numbers, func(n number) bool { return isFigureOf(figure, n) })
	})
	return p
}

// splitWords drops case, accents and punctuation. In a script without spaces, each character is a word.
func splitWords(text string) []string {
	var spaced strings.Builder
	for _, r := range norm.NFKD.String(strings.ToLower(text)) {
		switch {
		case unicode.Is(unicode.Mn, r):
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// foldWords also drops an English plural.
func foldWords(text string) string {
	words := splitWords(text)
	for i, word := range words {
		if root, found := strings.CutSuffix(word, "ies"); found {
			words[i] = root + "y"
		} else if len(word) > longestCode {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return " " + strings.Join(words, " ") + " "
}

// longestCode is the length of a label that an answer is likely to spell out, as it does US or M.
const longestCode = 3

// find returns where the passage first states a cell, or -1. Places compare only among cells of one kind.
func (p passage) find(c cell) int {
	switch {
	case c.null:
		return -1
	case c.numeric:
		if i := slices.IndexFunc(p.numbers, func(n number) bool { return n.isAbout(c.value) }); i >= 0 {
			return p.numbers[i].at
		}
		return -1
	case !c.day.IsZero():
		return findDay(p.text, c.day)
	}

	label := foldWords(c.text)
	// The grade A is not the word "a".
	if label == "  " || len(c.text) <= 2 && !strings.Contains(p.text, c.text) {
		return -1
	}
	return strings.Index(p.words, label)
}

func (p passage) states(c cell) bool { return p.find(c) >= 0 }

// mayState also takes a number that is spelt out, and one word of a label, such as a surname.
func (p passage) mayState(c cell) bool {
	if p.states(c) {
		return true
	}
	if c.numeric {
		return p.spelt[c.value]
	}
	return slices.ContainsFunc(strings.Fields(foldWords(c.text)), func(word string) bool {
		return len(word) > longestCode && strings.Contains(p.words, " "+word+" ")
	})
}

// answer is an outcome's text, without its assumptions.
type answer struct {
	// lead is the opening paragraph, which the model is told to give its finding in.
	lead, body passage
	// prose is the lead without its tables and headings, and sentences are its parts.
	prose            passage
	sentences, lines []passage
	// english means that a label must appear as it is in the data, since nothing was translated.
	english bool
}

// These bound the work on a long answer.
const (
	mostAnswerBytes = 100_000
	mostLines       = 300
)

var (
	assumptionsHeading = regexp.MustCompile(`(?im)^(#+ *|[*_]*)(key )?assumptions?[*_]*\s*(:|$)`)
	englishWord        = regexp.MustCompile(`(?i)\b(the|is|are|were|there|with|has|have|had|and|it|that|which|could)\b`)
	// foreignWord is for an answer in another language that quotes English titles.
	foreignWord = regexp.MustCompile(
		`\b(der|und|ist|sind|mit|les|est|sont|avec|una|los|las|con|com|het|och|che)\b|[^\P{L}\p{Latin}]`)
)

// isEnglish goes by the question too, since an answer may be too short to tell. Only its first line is the user's own.
func isEnglish(lead, question string) bool {
	asked, _, _ := strings.Cut(question, "\n")
	askedInEnglish := englishWord.MatchString(asked) && !foreignWord.MatchString(asked)
	return (askedInEnglish || englishWord.MatchString(lead)) && !foreignWord.MatchString(lead)
}

func readAnswer(outcome analyst.Outcome, question string) answer {
	text := analyst.Clip(outcome.Answer, mostAnswerBytes)
	if place := assumptionsHeading.FindStringIndex(text); place != nil {
		text = text[:place[0]]
	}
	lead := leadOf(text)
	a := answer{
		lead:    newPassage(lead, 0, outcome.Figures),
		body:    newPassage(text, 0, outcome.Figures),
		english: isEnglish(lead, question),
	}

	start := 0
	for line := range strings.Lines(text) {
		if len(a.lines) < mostLines && strings.TrimSpace(line) != "" {
			a.lines = append(a.lines, newPassage(line, start, outcome.Figures))
		}
		start += utf8.RuneCountInString(line)
	}
	a.sentences = sentencesOf(lead, outcome.Figures)
	var prose strings.Builder
	for _, sentence := range a.sentences {
		prose.WriteString(sentence.text)
	}
	a.prose = newPassage(prose.String(), 0, nil)
	return a
}

// sentenceEnd takes a line break too. A full stop before a small letter or a digit is an abbreviation's.
var sentenceEnd = regexp.MustCompile(`([.!?][*_]* )[*_]*\p{Lu}|(; |[。！？\n])`)

func sentencesOf(text string, figures []analyst.Figure) (sentences []passage) {
	for start := 0; text != "" && len(sentences) < mostLines; {
		end := len(text)
		if place := sentenceEnd.FindStringSubmatchIndex(text); place != nil {
			end = max(place[3], place[5])
		}
		if one := text[:end]; strings.TrimSpace(one) != "" && !isTableRow(one) && one[0] != '#' {
			sentences = append(sentences, newPassage(one, start, figures))
		}
		start += utf8.RuneCountInString(text[:end])
		text = text[end:]
	}
	return sentences
}

// leadOf runs to the end of the first paragraph of prose. One that ends in a colon takes in what it announces.
func leadOf(text string) string {
	end, complete := 0, false
	for line := range strings.Lines(text) {
		trimmed := strings.Trim(line, " \t\r\n*_")
		isProse := trimmed != "" && !strings.HasPrefix(trimmed, "#") && !isTableRow(trimmed)
		if complete && !isProse {
			break
		}
		if isProse {
			complete = !strings.HasSuffix(trimmed, ":") && !strings.HasSuffix(trimmed, "：")
		}
		end += len(line)
	}
	return text[:end]
}

func isTableRow(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "|") }
