package tabular

import (
	"slices"
	"strings"
)

// mender puts right what can be seen only once the header is known.
type mender struct {
	layout
	// fields is how many a line of a text file should have. width is more, if every line ends in a separator.
	fields, width int
	// hasNumbers is set for each column in which a line of that width has one.
	hasNumbers []bool
	// unfilled is the first amount that was merged over several rows.
	unfilled example
}

func newMender(head []row) mender {
	m := mender{layout: findLayout(head)}
	m.fields = max(len(m.header.Cells), len(m.groups.Cells))
	body := slices.DeleteFunc(slices.Clone(head), func(r row) bool { return r.Line < m.start })
	if m.fields == 0 {
		m.fields = len(body[0].Cells)
	}
	body = slices.DeleteFunc(body, func(r row) bool { return !m.showsWidth(r) })

	m.width, m.hasNumbers = m.fields, make([]bool, m.fields)
	if len(body) > 0 {
		m.width = len(slices.MinFunc(body, func(a, b row) int { return len(a.Cells) - len(b.Cells) }).Cells)
	}
	for _, r := range body {
		for column := range m.hasNumbers {
			m.hasNumbers[column] = m.hasNumbers[column] || len(r.Cells) == m.width && r.at(column).isNumeric()
		}
	}
	return m
}

// showsWidth leaves out totals and notes, which other code may have written than the rows.
func (m *mender) showsWidth(r row) bool {
	return len(r.Cells) >= m.fields && r.filled() > 1 && totalLabel(r) != sureLabel
}

// mended returns a source whose rows are mended from the table's start on.
func (m *mender) mended(s source) source {
	all := s.rows
	s.rows = func(yield func(row, error) bool) {
		for r, err := range all {
			switch {
			case err != nil, r.Line < m.start:
			case s.separator == 0:
				m.dropCopiedAmounts(r)
			case s.separator == ',' && len(r.Cells) > m.width:
				r = m.joinNumber(r)
			}
			if (err != nil || r.first() >= 0) && !yield(r, err) {
				return
			}
		}
	}
	return s
}

// dropCopiedAmounts leaves a merged amount in its first row, since it would be counted once for each.
func (m *mender) dropCopiedAmounts(r row) {
	for column, c := range r.Cells {
		if c.mergedFrom == 0 {
			continue
		}
		read, fits := c.numbers()
		if !fits[decimalPoint] && !fits[decimalComma] || read[decimalPoint].isCode {
			continue
		}
		name := m.header.at(column).Text
		isUnnamedYear := name == "" && c.isYear() && column == r.first()
		if !isUnnamedYear && !namesAKey.MatchString(name) {
			m.unfilled.keep(c.mergedFrom, c.Text)
			r.Cells[column] = cell{}
		}
	}
}

// joinNumber mends a line that is too long by a number such as 1,234.50 with no quotes. There must be only one such
// number, and it must have pushed digits into a column that has none otherwise.
func (m *mender) joinNumber(r row) row {
	extra := len(r.Cells) - m.width
	var starts []int
	for column, hasNumbers := range m.hasNumbers {
		if hasNumbers && isSplitNumber(r.Cells[column:column+extra+1]) {
			starts = append(starts, column)
		}
	}
	if len(starts) != 1 {
		return r
	}
	at := starts[0]
	for column := at + 1; column < m.fields; column++ {
		if !m.hasNumbers[column] && r.Cells[column].isNumeric() {
			r.Cells = slices.Replace(r.Cells, at, at+extra+1, joined(r.Cells[at:at+extra+1]))
			r.isJoined = true
			break
		}
	}
	return r
}

func joined(cells []cell) cell {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = c.Text
	}
	return cell{Text: strings.Join(texts, ",")}
}

func isSplitNumber(cells []cell) bool {
	if len(cells) > longestNumber/groupDigits {
		return false
	}
	read, fits := joined(cells).numbers()
	return fits[decimalPoint] && read[decimalPoint].isGrouped
}

func hasSplitNumber(r row) bool {
	for column := range len(r.Cells) - 1 {
		if isSplitNumber(r.Cells[column : column+2]) {
			return true
		}
	}
	return false
}
