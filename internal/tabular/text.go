package tabular

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	bufferBytes = 256 << 10
	// noSeparator is in no text, and so reads a file of one column.
	noSeparator = '\x1f'
)

var (
	errNotUTF8 = errors.New("the text is not UTF-8")
	errQuote   = errors.New("a double quote is out of place")
)

// textFile is CSV or one of its relatives.
type textFile struct {
	content *io.SectionReader
	// fallback decodes a file that has no byte-order mark.
	fallback       encoding.Encoding
	separator      rune
	endsLinesInCR  bool
	namesSeparator bool
	// hasLooseQuotes allows 5" pipe.
	hasLooseQuotes bool
}

// ReadText reads separated values, and writes each table's rows into a folder.
func ReadText(content *io.SectionReader, folder string) ([]Table, error) {
	f := &textFile{content: content, fallback: encoding.Nop}
	for {
		if err := f.sniff(); err != nil {
			return nil, err
		}
		tables, err := f.source().tables(folder)
		switch {
		case errors.Is(err, errNotUTF8) && f.fallback == encoding.Nop:
			f.fallback = charmap.Windows1252 // Excel's plain CSV, in the West.
		case errors.Is(err, errQuote) && !f.hasLooseQuotes:
			f.hasLooseQuotes = true
		case err != nil:
			return nil, err
		default:
			for i := range tables {
				tables[i].Remarks = append(f.remarks(), tables[i].Remarks...)
			}
			return tables, nil
		}
	}
}

func (f *textFile) source() source { return source{rows: f.rows, separator: f.separator} }

func (f *textFile) remarks() (all remarks) {
	if name, isUnusual := map[rune]string{';': "semicolons", '\t': "tabs", '|': "bars"}[f.separator]; isUnusual {
		all.say("Separated by %s", name)
	}
	if f.fallback != encoding.Nop {
		all.doubt("Not UTF-8, so read as Windows-1252; if letters look wrong, save it as CSV UTF-8")
	}
	return all
}

func (f *textFile) open() *bufio.Reader {
	decoder := unicode.BOMOverride(f.fallback.NewDecoder())
	if f.endsLinesInCR {
		decoder = transform.Chain(decoder, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	raw := bufio.NewReaderSize(io.NewSectionReader(f.content, 0, f.content.Size()), bufferBytes)
	return bufio.NewReaderSize(transform.NewReader(raw, decoder), bufferBytes)
}

// separatorLine tells Excel what separates the fields.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;\t|:^~])"?[\r\n]`)

func (f *textFile) sniff() error {
	f.endsLinesInCR = false
	head, err := f.open().Peek(bufferBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	const textPerControl = 20
	controls := bytes.Count(head, []byte{0}) + bytes.Count(head, []byte{1})
	if controls > 1 && controls*textPerControl > len(head) {
		return errors.New("it is not text, or is UTF-16 with no byte-order mark; save it as CSV UTF-8")
	}
	if f.endsLinesInCR = bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")); f.endsLinesInCR {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}

	if named := separatorLine.FindSubmatch(head); named != nil {
		f.separator, f.namesSeparator = rune(named[1][0]), true
	} else {
		f.separator = findSeparator(head)
	}
	return nil
}

func newReader(text io.Reader, separator rune, hasLooseQuotes bool) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.ReuseRecord = separator, hasLooseQuotes, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findSeparator takes the one that gives most lines the same number of fields. In a tie, a comma is the likeliest to
// be part of a value.
func findSeparator(head []byte) rune {
	best, bestLines := ',', 0
	for _, separator := range []rune{'\t', ';', '|', ','} {
		if lines := evenLines(head, separator); lines > bestLines {
			best, bestLines = separator, lines
		}
	}
	if bestLines == 0 || best == ',' && isOneColumnOfText(head, bestLines) {
		return noSeparator
	}
	return best
}

func evenLines(head []byte, separator rune) (most int) {
	reader := newReader(bytes.NewReader(head), separator, true)
	counts, first := map[int]int{}, 0
	for line := range headRows {
		record, err := reader.Read()
		if err != nil {
			break
		}
		if line == 0 {
			first = len(record)
		}
		if len(record) > 1 {
			counts[len(record)]++
			most = max(most, counts[len(record)])
		}
	}
	// A separator that is also in the first line is likelier than one that is only in the values.
	if first > 1 {
		return 2*most + 1
	}
	return 2 * most
}

// isOneColumnOfText knows a file whose only commas are in its values: in amounts, or in a few of its names.
func isOneColumnOfText(head []byte, score int) bool {
	lines := strings.FieldsFunc(string(head), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = lines[:min(len(lines), headRows)]
	if len(lines) < 2 || strings.Contains(lines[0], ",") || hasComments(lines) {
		return false
	}
	numbers, sinceComma := 0, 0
	for _, line := range lines[1:] {
		if (cell{Text: tidy(line)}).isNumeric() {
			numbers++
		}
		if sinceComma > 0 || strings.Contains(line, ",") {
			sinceComma++
		}
	}
	return numbers == len(lines)-1 || score/2 < 2 || score < sinceComma
}

func hasComments(lines []string) bool {
	return strings.HasPrefix(lines[0], "# ") && strings.HasPrefix(lines[1], "# ")
}

func (f *textFile) rows(yield func(row, error) bool) {
	reader := newReader(f.open(), f.separator, f.hasLooseQuotes)
	var r row
	for nextLine := 1; ; {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil {
			r.Line, _ = reader.FieldPos(0)
			err = f.check(record, r.Line)
		}
		if errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
			err = fmt.Errorf("%w: %w", errQuote, err)
		}
		if err != nil {
			yield(row{}, err)
			return
		}

		r.Cells = r.Cells[:0]
		for _, field := range record {
			r.Cells = append(r.Cells, cell{Text: tidy(field)})
		}
		if r.first() < 0 || r.Line == 1 && f.namesSeparator || r.at(0).Text == "\x1a" {
			continue
		}
		r.AfterGap = r.Line > nextLine
		lastLine, _ := reader.FieldPos(len(record) - 1)
		nextLine = lastLine + strings.Count(record[len(record)-1], "\n") + 1
		if !yield(r, nil) {
			return
		}
	}
}

func (f *textFile) check(record []string, line int) error {
	for _, field := range record {
		if !utf8.ValidString(field) {
			return errNotUTF8
		}
		// A quote that is never closed takes the lines after it into its field.
		if _, rest, spansLines := strings.Cut(field, "\n"); f.hasLooseQuotes && spansLines {
			endsTheFile := rest == "" && strings.ContainsRune(field, f.separator)
			if endsTheFile || f.separator == noSeparator || strings.Count(rest, string(f.separator)) >= max(1, len(record)-1) {
				return fmt.Errorf("a double quote in line %d is not closed, or one inside a value is not doubled", line)
			}
		}
	}
	return nil
}
