package tabular

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// study is one pass over a table's rows, which settles how they are read.
type study struct {
	source
	mender
	// end is the line at which another table starts, or zero.
	end      int
	profiles []profile
	// rows counts those that are plainly data. The odd ones wait until the columns are known.
	rows int
	odd  []oddRow
	// last is the latest row that is plainly data.
	last row
	// startsFilled is set if the first such row has a value under the first name.
	startsFilled bool
	// These are lines of a text file, by what is wrong with their fields.
	short, overfull, joined []int
	// isEvenlyWide is set while every line has more fields than the header, and isEvenlySplit while each also has two
	// that could be one number.
	isEvenlyWide, isEvenlySplit bool
	// unchecked is the surest label of the rows for which there was no room among the odd ones.
	unchecked label

	leftOut map[int]bool
	outline outline
	remarks remarks
}

// head returns the first rows from a line on.
func (s source) head(from int) (head []row, _ error) {
	for r, err := range s.rows {
		if err != nil {
			return nil, err
		}
		if r.Line >= from {
			head = append(head, r.clone())
		}
		if r.span() > MaxColumns {
			return nil, s.tooWide(r)
		}
		if len(head) == headRows {
			break
		}
	}
	return head, nil
}

func (s source) tooWide(r row) error {
	return fmt.Errorf("%s has more than %d columns", s.places(r.Line), MaxColumns)
}

// study reads the table that starts at a line. It returns nil if there is none.
func (s source) study(from int) (*study, error) {
	head, err := s.head(from)
	if err != nil || len(head) == 0 {
		return nil, err
	}

	t := &study{mender: newMender(head), leftOut: map[int]bool{}}
	t.source = t.mended(s)
	t.isEvenlyWide = s.separator != 0 && t.width > t.fields
	t.isEvenlySplit = t.isEvenlyWide && s.separator == ','
	t.profiles = make([]profile, max(t.header.span(), t.groups.span()))
	if err := t.readRows(); err != nil {
		return nil, err
	}
	t.remarkOnLayout()
	if err := t.settleOddRows(); err != nil {
		return nil, err
	}
	t.remarkOnFields()
	return t, nil
}

// body yields the table's rows again, once its end is known.
func (t *study) body(yield func(row, error) bool) {
	for r, err := range t.source.rows {
		switch {
		case err == nil && r.Line < t.start:
		case err == nil && t.end > 0 && r.Line >= t.end, !yield(r, err):
			return
		}
	}
}

// readRows holds back the rows after a gap until it is clear whether they start another table.
func (t *study) readRows() error {
	var held []row
	for r, err := range t.source.rows {
		if err != nil {
			return err
		}
		if r.Line < t.start {
			continue
		}
		if len(held) > 0 && t.headsAnother(held[len(held)-1], r) {
			t.end = held[0].Line
			return nil
		}
		mayBeTitle := len(held) > 0 && len(held) < bodyRows && held[len(held)-1].filled() == 1
		if !mayBeTitle {
			if err := t.add(held...); err != nil {
				return err
			}
			held = held[:0]
		}
		if mayBeTitle || r.AfterGap && r.Line > t.start && t.rows+len(t.odd) > 0 {
			held = append(held, r.clone())
		} else if err := t.add(r); err != nil {
			return err
		}
	}
	return t.add(held...)
}

// headsAnother reports whether a row after a gap is the header of another table.
func (t *study) headsAnother(r, next row) bool {
	if t.hasOneTable || r.filled() < 2 || t.repeatsHeader(r) || startsWithLabel(r) {
		return false
	}
	isWider := r.span() > len(t.profiles) && r.count(cell.isValue) == 0 && next.span() > len(t.profiles)
	if !isWider && !namesValues(r, []row{next}) {
		return false
	}
	for column := range t.profiles {
		c := r.at(column)
		if t.profiles[column].isTyped() && column < r.span() && column >= r.first() && !c.isWords() && !c.isYear() {
			return false
		}
	}
	return true
}

func (t *study) repeatsHeader(r row) bool {
	for column := range max(len(r.Cells), len(t.header.Cells)) {
		if !strings.EqualFold(r.at(column).Text, t.header.at(column).Text) {
			return false
		}
	}
	return true
}

func (t *study) add(rows ...row) error {
	for _, r := range rows {
		if r.span() > MaxColumns {
			return t.tooWide(r)
		}
		// Google Analytics names its total in a field of its own.
		if t.separator != 0 && r.span() > t.fields && r.count(cell.isValue) > 0 && labelOf(r.at(t.fields)) != sureLabel {
			return t.tooManyFields(r)
		}
		if t.isOdd(r) {
			t.setAside(r)
		} else if err := t.accept(r); err != nil {
			return err
		} else {
			t.startsFilled = t.startsFilled || t.rows == 0 && r.first() == t.header.first()
			t.rows++
			t.last.Line, t.last.Cells = r.Line, append(t.last.Cells[:0], r.Cells...)
		}
	}
	return nil
}

func (t *study) tooManyFields(r row) error {
	// The line is not quoted: the model is told of this, and nothing shows yet which of its fields are personal.
	return fmt.Errorf("%s has %d fields where the table has %d. A value with %q in it must be in double quotes",
		t.places(r.Line), r.span(), t.fields, t.separator)
}

// accept takes a row as data.
func (t *study) accept(r row) error {
	switch {
	case t.separator == 0:
	case r.span() > t.fields:
		return t.tooManyFields(r)
	case len(r.Cells) < min(t.fields, max(1, t.header.span())):
		t.short = append(t.short, r.Line)
	case len(r.Cells) > t.width:
		t.overfull = append(t.overfull, r.Line)
	case r.isJoined:
		t.joined = append(t.joined, r.Line)
	}
	if t.isEvenlyWide && t.showsWidth(r) {
		t.isEvenlyWide = len(r.Cells) >= t.width
		t.isEvenlySplit = t.isEvenlySplit && hasSplitNumber(r)
	}
	for len(t.profiles) < r.span() {
		t.profiles = append(t.profiles, profile{})
	}
	for column, c := range r.Cells[:r.span()] {
		t.profiles[column].add(r.Line, c)
	}
	return nil
}

func (t *study) remarkOnLayout() {
	if len(t.above) > 0 {
		var lines []int
		var texts []string
		for _, r := range t.above {
			lines, texts = append(lines, r.Line), append(texts, r.text())
		}
		remark := t.remarks.sayOfHeading
		if slices.ContainsFunc(t.above, func(r row) bool { return r.filled() > 2 && r.count(cell.isNumeric) > 0 }) {
			remark = t.remarks.doubt
		}
		remark("Left out above the table: %s, %s", t.places(lines...), quote(strings.Join(texts, "; ")))
	}
	if t.groups.Line > 0 {
		t.remarks.say("The names are put together from %s", t.places(t.groups.Line, t.header.Line))
	}
	if t.header.Line == 0 {
		t.remarks.doubt("There is no header: %s is taken for data, and the columns are numbered", t.places(t.start))
	}
}

func (t *study) remarkOnFields() {
	const moved = "More separators than the header, so values may have moved: %s"
	if len(t.short) > 0 {
		t.remarks.doubt("Fewer fields than the header, so the last columns are NULL: %s", t.places(t.short...))
	}
	if len(t.overfull) > 0 {
		t.remarks.doubt(moved, t.places(t.overfull...))
	}
	if t.separator != 0 && t.width > t.fields && (t.isEvenlySplit || !t.isEvenlyWide) {
		t.remarks.doubt(moved, "from "+t.places(t.start)+" on")
	}
	if len(t.joined) > 0 {
		t.remarks.doubt("Digits around a comma with no quotes are taken for one number: %s", t.places(t.joined...))
	}
	if t.unfilled.exists() {
		t.remarks.doubt("A number merged over several rows is in the first of them only: %s", t.places(t.unfilled.line))
	}
}

// remarkOnNext is a doubt if the next table could be more rows of this one.
func (t *study) remarkOnNext(next *study) {
	for _, either := range []*study{t, next} {
		remark := either.remarks.say
		if len(t.profiles) == len(next.profiles) {
			remark = either.remarks.doubt
		}
		remark("The rows from %s on have a header of their own, and are a separate table from those above",
			t.places(t.end))
	}
}

// columns leaves out those that have neither a name nor a value.
func (t *study) columns() (table Table, places []int, formats []format) {
	var names []string
	for column := range t.profiles {
		p := &t.profiles[column]
		if name := t.name(column); name != "" || p.values+p.errors+len(p.markers) > 0 {
			names, places = append(names, name), append(places, column)
		}
	}

	table.Remarks = slices.Clone(t.remarks)
	habits := habitsOf(t.source, t.profiles)
	for i, name := range DistinctNames(names) {
		f := habits.formatOf(name, &t.profiles[places[i]])
		if names[i] != "" && name != names[i] {
			f.remarks.say("is a further column named %s", quote(names[i]))
		}
		if i == 0 && t.leavesOutRepeats(places) {
			f.remarks.doubt("is NULL in many rows, which may stand for the value above; it is not filled in")
		}
		for _, remark := range f.remarks {
			remark.Column = name
			table.Remarks = append(table.Remarks, remark)
		}
		table.Columns, formats = append(table.Columns, Column{name, f.sqlType}), append(formats, f)
	}
	return table, places, formats
}

// leavesOutRepeats reports whether the first column names a group in its first row only, as a pivot table's does.
func (t *study) leavesOutRepeats(places []int) bool {
	first := &t.profiles[places[0]]
	isFull := func(place int) bool { return t.profiles[place].values >= t.rows }
	isSparse := first.values > 0 && len(first.markers) == 0 && 3*first.values <= 2*t.rows && !t.leftOut[t.last.Line]
	return isSparse && t.startsFilled && !first.isTyped() && slices.ContainsFunc(places[1:], isFull)
}

// write makes a second pass, for the rows.
func (t *study) write(folder string) (Table, error) {
	table, places, formats := t.columns()
	table.Columns = t.outline.withColumns(table.Columns)
	file, err := os.CreateTemp(folder, "rows-*.csv")
	if err != nil {
		return table, err
	}
	defer file.Close()
	table.Path = file.Name()

	out := csv.NewWriter(bufio.NewWriterSize(file, bufferBytes))
	// A last field keeps a row of one NULL from being an empty line.
	record := make([]string, len(table.Columns)+1)
	for r, err := range t.body {
		if err != nil {
			return table, err
		}
		if t.leftOut[r.Line] {
			continue
		}
		for i, place := range places {
			record[i] = formats[i].literal(r.at(place))
		}
		copy(record[len(places):], t.outline.over[r.Line])
		if err := out.Write(record); err != nil {
			return table, err
		}
		table.Rows++
	}
	out.Flush()
	return table, errors.Join(out.Error(), file.Close())
}
