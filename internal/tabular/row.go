package tabular

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// cell is a tidy value. Its fields are exported to be spooled.
type cell struct {
	Text string
	// IsNumber is set if the file itself says so. Text is then a plain decimal.
	IsNumber bool
	// Currency is the one that such a number's format shows.
	Currency string
	// mergedFrom is the row of which this is a copy, since they are merged.
	mergedFrom int
}

type row struct {
	Line  int
	Cells []cell
	// AfterGap is set below an empty row.
	AfterGap bool
	// SumsColumns are those in which a formula adds up other cells of its own column.
	SumsColumns []int
	// isJoined is set if fields were put together as one number.
	isJoined bool
}

func (r row) clone() row {
	r.Cells = slices.Clone(r.Cells)
	return r
}

func (r row) at(column int) cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return cell{}
}

func (r row) count(matches func(cell) bool) (count int) {
	for _, c := range r.Cells {
		if matches(c) {
			count++
		}
	}
	return count
}

func (r row) filled() int { return r.count(cell.isFilled) }

// first is the place of the first filled cell, and span one more than that of the last.
func (r row) first() int { return slices.IndexFunc(r.Cells, cell.isFilled) }

func (r row) span() int {
	span := len(r.Cells)
	for span > 0 && !r.Cells[span-1].isFilled() {
		span--
	}
	return span
}

func (r row) text() string {
	var texts []string
	for _, c := range r.Cells {
		if c.isFilled() {
			texts = append(texts, c.Text)
		}
	}
	return strings.Join(texts, " ")
}

func (c cell) isFilled() bool { return c.Text != "" }

func (c cell) isNumeric() bool {
	_, fits := c.numbers()
	return fits[decimalPoint] || fits[decimalComma]
}

func (c cell) isDate() bool {
	_, fits := readMoments(c.Text)
	return fits[dayFirst] || fits[monthFirst]
}

func (c cell) isValue() bool { return c.isNumeric() || c.isDate() }

func (c cell) isWords() bool { return c.isFilled() && !c.isMissing() && !c.isValue() }

var (
	missingWords = []string{
		"n/a", "na", "n.a.", "nan", "nat", "null", "(null)", `\n`, "none", "nil", "tbd", "k.a.",
		"-", "--", "–", "—", ".", "..", "...", "…", "?",
	}
	sheetError = regexp.MustCompile(`^#(N/A|NV|[A-Z/0_]+[!?]|#+)$`)
)

// isMissing reports whether a cell stands for no value, if it is among numbers or dates.
func (c cell) isMissing() bool {
	const longest = len("(null)")
	if len(c.Text) > longest {
		return c.isError()
	}
	isIt := func(word string) bool { return strings.EqualFold(word, c.Text) }
	return c.isError() || slices.ContainsFunc(missingWords, isIt)
}

func (c cell) isError() bool { return strings.HasPrefix(c.Text, "#") && sheetError.MatchString(c.Text) }

const edgeSpace = " \t\r\n"

var invisible = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u200b", "", "\ufeff", "", "\x00", "")

// tidy removes differences that nobody can see, and which would split a group or fail a join.
func tidy(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf || text[i] == 0 {
			text = norm.NFC.String(invisible.Replace(text))
			break
		}
	}
	text = strings.Trim(text, edgeSpace)
	// Exports write ="007" to keep Excel from dropping the zeros.
	if inside, isWrapped := strings.CutPrefix(text, `="`); isWrapped && strings.HasSuffix(inside, `"`) {
		return strings.Trim(inside[:len(inside)-1], edgeSpace)
	}
	return text
}
