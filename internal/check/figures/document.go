package figures

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"analyst/internal/check/cite"
	"analyst/internal/check/prose"
)

// document is an answer, read as words, sentences and tables. Every span is within plain.
type document struct {
	answer cite.Answer
	// plain has each script's digits in ASCII, and blanked has NULs in place of its dates and code.
	plain, blanked string
	// The start of each character, and the end of the last, in the answer and in plain.
	starts, plainStarts []int
	words               []prose.Word
	periods             []prose.NamedPeriod
	sentences           []place
}

// place is where something stands in an answer.
type place struct {
	// sentence is the whole line, in a table.
	sentence prose.Span
	// block is the line of a sentence, or the table of a row.
	block prose.Span
	// cellAt and header are the cell of a table, and the one that heads its column.
	cellAt, header prose.Span
	isInTable      bool
}

func (p place) isHeader() bool { return p.isInTable && p.sentence.Start == p.block.Start }

func newDocument(answer cite.Answer) *document {
	d := &document{answer: answer, plain: strings.Map(prose.PlainRune, answer.Text)}
	d.starts, d.plainStarts = characterStarts(answer.Text), characterStarts(d.plain)
	d.words = prose.WordsIn(d.plain)
	d.blanked = d.withCitedNumerals(prose.BlankOut(d.plain))
	d.readLines()
	return d
}

func characterStarts(text string) (starts []int) {
	for start := range text {
		starts = append(starts, start)
	}
	return append(starts, len(text))
}

// original returns a span's offset in characters, and its text as the answer has it.
func (d *document) original(s prose.Span) (offset int, text string) {
	first, last := sort.SearchInts(d.plainStarts, s.Start), sort.SearchInts(d.plainStarts, s.End)
	return first, d.answer.Text[d.starts[first]:d.starts[last]]
}

// spanOf is empty at the end of the text for a citation beyond it, as in an answer that was cut.
func (d *document) spanOf(citation cite.Citation) prose.Span {
	inPlain := func(position int) int {
		return d.plainStarts[min(sort.SearchInts(d.starts, position), len(d.starts)-1)]
	}
	return prose.Between(inPlain(citation.Start), inPlain(citation.End))
}

// sentenceEnd passes over the points of "1. Juli", "vs. May" and "J. Smith".
var sentenceEnd = regexp.MustCompile(`(?:[^\s.]{3}|[%)*$€]|\s\d\d?|\d)[.!?][*_]* +[*_]*[\p{Lu}\d$¿]|[。！？].`)

// notEnd is matched from a little before a point.
var notEnd = regexp.MustCompile(`\b\d\d?\. (?:Jan|Feb|Mär|Apr|Mai|Ju[nl]|Aug|Sep|Okt|Nov|Dez|Qua|Hal)|` +
	`(?:Inc|Ltd|Mrs|Mio|Mrd|Tsd|rox)\. `)

func (d *document) readLines() {
	start := 0
	for line := range strings.Lines(d.plain) {
		whole := prose.Between(start, start+len(line))
		start = whole.End
		if strings.HasPrefix(strings.TrimSpace(line), "|") {
			d.addRow(whole)
		} else {
			d.addSentences(whole)
		}
	}
	for i := len(d.sentences) - 2; i >= 0; i-- {
		if row, next := &d.sentences[i], d.sentences[i+1]; row.isInTable && next.isInTable {
			row.block = next.block
		}
	}
}

func (d *document) addRow(line prose.Span) {
	row := place{sentence: line, block: line, isInTable: true}
	if last := len(d.sentences) - 1; last >= 0 && d.sentences[last].isInTable {
		row.block.Start = d.sentences[last].block.Start
	}
	d.sentences = append(d.sentences, row)
}

func (d *document) addSentences(line prose.Span) {
	start := line.Start
	for _, at := range sentenceEnd.FindAllStringIndex(d.text(line), -1) {
		const reach = 3
		if notEnd.MatchString(d.plain[max(0, line.Start+at[0]-reach):min(line.End, line.Start+at[1]+reach)]) {
			continue
		}
		_, size := utf8.DecodeLastRuneInString(d.plain[:line.Start+at[1]])
		end := line.Start + at[1] - size
		d.sentences = append(d.sentences, place{sentence: prose.Between(start, end), block: line})
		start = end
	}
	d.sentences = append(d.sentences, place{sentence: prose.Between(start, line.End), block: line})
}

func (d *document) placeOf(s prose.Span) place {
	i := sort.Search(len(d.sentences), func(i int) bool { return d.sentences[i].sentence.End > s.Start })
	found := d.sentences[i]
	if !found.isInTable {
		return found
	}
	headers := d.cellsOf(d.placeOfHeader(found))
	for column, cell := range d.cellsOf(found.sentence) {
		if cell.Holds(s.Start) {
			found.cellAt = cell
			if column < len(headers) {
				found.header = headers[column]
			}
		}
	}
	return found
}

func (d *document) placeOfHeader(row place) prose.Span {
	line, _, _ := strings.Cut(d.text(row.block), "\n")
	return prose.Between(row.block.Start, row.block.Start+len(line))
}

func (d *document) cellsOf(row prose.Span) (cells []prose.Span) {
	start := row.Start + strings.IndexByte(d.text(row), '|') + 1
	for i := start; i <= row.End; i++ {
		if i == row.End || d.isCellBorder(i) {
			cells = append(cells, prose.Between(start, i))
			start = i + 1
		}
	}
	return cells
}

func (d *document) isCellBorder(i int) bool { return d.plain[i] == '|' && d.plain[i-1] != '\\' }

// isLabelCell holds for a table's header and its first column.
func (d *document) isLabelCell(at place) bool {
	return at.isInTable && (at.isHeader() || at.cellAt == d.cellsOf(at.sentence)[0])
}

func (d *document) text(s prose.Span) string { return d.plain[s.Start:max(s.Start, s.End)] }

func (d *document) wordsAt(s prose.Span) []prose.Word { return prose.StartingIn(d.words, s) }

// longestSentence is in words. Cues are not looked for beyond it.
const longestSentence = 100

func (d *document) saidOf(p place) string {
	words := d.wordsAt(p.sentence)
	return prose.TextOf(d.wordsAt(p.header)) + prose.TextOf(atMost(longestSentence, words))
}

// wordsBefore returns the last few words of a sentence before a position, as text.
func (d *document) wordsBefore(p place, position, count int) string {
	words := d.wordsAt(prose.Between(max(p.sentence.Start, p.cellAt.Start), position))
	return prose.TextOf(words[max(0, len(words)-count):])
}

var phraseEnd = regexp.MustCompile(`[,;:()|.\d]`)

// wordsAfter returns the first few words after a position, as far as the next punctuation or digit.
func (d *document) wordsAfter(p place, position, count int) []prose.Word {
	const reach = 80
	phrase := prose.Between(position, min(p.sentence.End, position+reach))
	if at := phraseEnd.FindStringIndex(d.text(phrase)); at != nil {
		phrase.End = position + at[0]
	}
	words := d.wordsAt(phrase)
	return words[:min(count, len(words))]
}
