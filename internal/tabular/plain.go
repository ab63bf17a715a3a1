package tabular

import (
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/encoding"
)

// sampleBytes are read from each end of a file to learn whether it is plain.
const sampleBytes = 1 << 20

// Plain describes a file whose ends need no mending: its header is its first line, and its cells are SQL's own
// literals. A quicker reader can load it, if that makes sure of each cell between the ends.
type Plain struct {
	// Table has no rows.
	Table
	Separator rune
	// Missing has, for each column, the words that stand for NULL.
	Missing [][]string
	// IsEmpty is set for each column in which no value was seen.
	IsEmpty []bool
	// Fields is more than there are columns, if each line ends in a separator.
	Fields   int
	ordinary map[placedText]bool
}

type placedText struct {
	column int
	text   string
}

// MayLabelTotal reports whether a row with such a cell needs ReadText.
func (p *Plain) MayLabelTotal(column int, text string) bool {
	return labelOf(cell{Text: text}) >= allLabel && !p.ordinary[placedText{column, text}]
}

// ordinaryLabels are those, such as "Total Wine", that both ends of a file often have in rows of data. A rarer one
// may be a total whose parts are between the ends.
func (t *study) ordinaryLabels() map[placedText]bool {
	const leastUses = 5
	early, late := map[placedText]int{}, map[placedText]int{}
	for _, odd := range t.odd {
		uses := early
		if 2*odd.before.rows > t.rows {
			uses = late
		}
		for column, c := range odd.Cells {
			if labelOf(c) != noLabel {
				uses[placedText{column, c.Text}]++
			}
		}
	}
	ordinary := map[placedText]bool{}
	for text, uses := range early {
		ordinary[text] = min(uses, late[text]) >= leastUses
	}
	return ordinary
}

// FindPlain returns nil for a file that needs ReadText.
func FindPlain(content *io.SectionReader) *Plain {
	ends, err := readEnds(content)
	if err != nil {
		return nil
	}
	f := &textFile{content: io.NewSectionReader(bytes.NewReader(ends), 0, int64(len(ends))), fallback: encoding.Nop}
	isUTF16 := bytes.IndexByte(ends, 0) >= 0
	if isUTF16 || f.sniff() != nil || f.endsLinesInCR || f.separator == noSeparator {
		return nil
	}
	t, err := f.source().study(1)
	if err != nil || t == nil || t.header.Line != 1 || t.end > 0 || len(t.remarks) > 0 {
		return nil
	}

	table, places, formats := t.columns()
	table.Remarks = append(f.remarks(), table.Remarks...)
	isRewritten := slices.ContainsFunc(formats, func(f format) bool { return f.isRewritten })
	if isRewritten || len(places) != t.fields {
		return nil
	}
	plain := &Plain{Table: table, Separator: f.separator, Fields: t.width, ordinary: t.ordinaryLabels()}
	for i := range t.profiles {
		p := &t.profiles[i]
		// Further rows may settle a column that these leave as text.
		isUnsettled := formats[i].convert == nil && p.isTyped() && !p.numbers[decimalPoint].code.exists()
		if isUnsettled || p.errors > 0 {
			return nil
		}
		plain.Missing, plain.IsEmpty = append(plain.Missing, p.markers), append(plain.IsEmpty, p.values == 0)
	}
	return plain
}

// readEnds returns the first and the last whole lines.
func readEnds(content *io.SectionReader) ([]byte, error) {
	size := min(sampleBytes, content.Size()/2)
	head, tail := make([]byte, size), make([]byte, size)
	if _, err := content.ReadAt(head, 0); err != nil {
		return nil, err
	}
	if _, err := content.ReadAt(tail, content.Size()-size); err != nil {
		return nil, err
	}
	return append(head[:bytes.LastIndexByte(head, '\n')+1], tail[bytes.IndexByte(tail, '\n')+1:]...), nil
}
