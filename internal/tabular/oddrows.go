package tabular

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// maxOddCells bounds the memory of the rows that are set aside.
	maxOddCells = 500_000
	// A row is often the sum of fewer than leastTellingParts by chance.
	leastTellingParts = 3
)

// oddRow may be a total, a note or a header, and so must not decide a column's type.
type oddRow struct {
	row
	before mark
	// ownLabels and isUnnamedTotal are what those functions made of it in its place.
	ownLabels      int
	isUnnamedTotal bool
}

// fate is what becomes of an odd row.
type fate int

const (
	isData fate = iota
	isTotal
	// isBareTotal has no label, and is among the rows.
	isBareTotal
	// isChanceTotal has an unsure label, and is the sum of few rows.
	isChanceTotal
	// isStaleTotal is left out though it is not the sum of the rows, and mayBeTotal is kept.
	isStaleTotal
	mayBeTotal
	isNote
	mayBeHeading
	isRepeatedHeader
	isUnitsRow
	fates
)

func (t *study) isOdd(r row) bool {
	if !t.looksOdd(r) {
		return false
	}
	if len(t.odd)*len(t.profiles) > maxOddCells {
		t.unchecked = max(t.unchecked, totalLabel(r))
		return false
	}
	return true
}

func (t *study) looksOdd(r row) bool {
	isFirst := t.rows+len(t.odd) == 0
	switch {
	case totalLabel(r) != noLabel, t.repeatsHeader(r), r.at(0).Text == "```":
		return true
	case len(t.profiles) < 2:
		return false
	case isFirst && isUnits(r), r.filled() == 1 && !r.Cells[r.first()].isValue(), t.isUnnamedTotal(r):
		return true
	}
	return t.rows > 1 && t.lacksLabels(r) || t.followsTotal() && t.standsOverValues(r)
}

// followsTotal reports whether no plain row has come since one with a total's label, as with an invoice's tax.
func (t *study) followsTotal() bool {
	for _, odd := range slices.Backward(t.odd[max(0, len(t.odd)-bodyRows):]) {
		if odd.before.rows == t.rows && totalLabel(odd.row) != noLabel {
			return true
		}
	}
	return false
}

// lacksLabels reports whether a row has only numbers, and none in the first column that is in use.
func (t *study) lacksLabels(r row) bool {
	first := slices.IndexFunc(t.profiles, func(p profile) bool { return p.values > 0 })
	return first >= 0 && r.first() > first && r.count(cell.isNumeric)+r.count(cell.isDuration) == r.filled()
}

func (t *study) setAside(r row) {
	r = r.clone()
	for i := range r.Cells {
		r.Cells[i].Text = strings.Clone(r.Cells[i].Text)
	}
	t.odd = append(t.odd, oddRow{r, t.mark(), t.ownLabels(r), t.isUnnamedTotal(r)})
}

var noteOpening = regexp.MustCompile("(?i)^(" + `[*#©†(]|\d\)|` + "```" +
	`|(sources?|notes?|quelle|hinweis|stand|generated|exported|printed|created|confidential|page|end of)\b)`)

func (t *study) settleOddRows() error {
	totals := newTotals(t)
	if err := totals.sumGroups(); err != nil {
		return err
	}
	found := totals.judge()
	if alls, others := totals.alls.settle(), totals.others.settle(); alls || others {
		found = totals.judge()
	}
	for _, odd := range t.odd {
		if !t.leftOut[odd.Line] && t.accept(odd.row) != nil {
			t.leftOut[odd.Line] = true
			t.remarks.doubt("Left out, since it has more fields than the table: %s", t.describe(odd.row))
		}
	}

	if err := t.settleOutline(totals, &found); err != nil {
		return err
	}
	if endsInSum := len(found[isTotal]) == 0 && totals.endsInSum(); endsInSum && t.onlyLastLacksLabel() {
		found[isTotal], t.leftOut[t.last.Line] = []row{t.last}, true
	} else if endsInSum && t.rows > leastTellingParts {
		t.remarks.doubt("Kept, though it is the sum of the rows above, and so may be a total: %s", t.describe(t.last))
	}

	remark := func(decided fate, tell func(string, ...any), text string) {
		if rows := found[decided]; len(rows) > 0 {
			tell("%s: %s", text, t.describe(rows...))
		}
	}
	say, doubt := t.remarks.say, t.remarks.doubt
	remark(isTotal, say, "Left out as totals of the other rows")
	remark(isBareTotal, doubt, "Left out as totals, since they have no label and are the sum of the rows above")
	remark(isChanceTotal, doubt, "Left out as totals, though they may be the sum of two rows by chance")
	remark(isStaleTotal, doubt, "Left out as totals, though the other rows do not add up to them")
	remark(mayBeTotal, doubt, "Kept, though they may be totals, which a sum must leave out")
	remark(isNote, say, "Left out as notes or headings")
	remark(mayBeHeading, doubt, "Kept, though they have one cell only and may be headings")
	remark(isRepeatedHeader, say, "Left out as repeats of the header")
	remark(isUnitsRow, t.remarks.sayOfHeading, "Left out as units")
	if t.unchecked > allLabel || t.unchecked == allLabel && !totals.alls.isChance {
		doubt("Too many rows look like totals to check them all, so a sum must leave them out")
	}
	return nil
}

func (t *study) onlyLastLacksLabel() bool {
	first := slices.IndexFunc(t.profiles, func(p profile) bool { return p.values > 0 })
	return !t.last.at(first).isFilled() && t.profiles[first].values >= t.rows-1
}

func (t *study) describe(rows ...row) string {
	lines := make([]int, len(rows))
	for i, r := range rows {
		lines[i] = r.Line
	}
	return t.places(lines...) + ", " + quote(rows[0].text())
}

func (t *study) fateOf(i int, totals *totals) fate {
	odd := t.odd[i]
	switch {
	case t.repeatsHeader(odd.row):
		return isRepeatedHeader
	case i == 0 && odd.before.rows == 0 && isUnits(odd.row) && t.standsOverValues(odd.row):
		return isUnitsRow
	case odd.filled() == 1 && !odd.Cells[odd.first()].isValue():
		return t.fateOfLoneCell(i)
	}
	return totals.fateOf(i)
}

// standsOverValues reports whether a row has something else where the others have numbers or dates.
func (t *study) standsOverValues(r row) bool {
	for column := range t.profiles {
		if c := r.at(column); c.isFilled() && !c.isValue() && t.profiles[column].isTyped() {
			return true
		}
	}
	return false
}

func (t *study) fateOfLoneCell(i int) fate {
	odd := t.odd[i]
	lone := odd.Cells[odd.first()]
	isBelowTable := odd.before.rows == t.rows && t.rows > 0
	followsLeftOut := i > 0 && t.odd[i-1].before.rows == odd.before.rows && t.leftOut[t.odd[i-1].Line]
	isOverHeader := i+1 < len(t.odd) && t.odd[i+1].before.rows == odd.before.rows && t.repeatsHeader(t.odd[i+1].row)
	isSentence := len(lone.Text) > longestLabel || noteOpening.MatchString(lone.Text)

	switch {
	case lone.isMissing(), len(t.profiles) < 2 && lone.Text != "```":
		return isData
	case t.standsOverValues(odd.row), isOverHeader:
		return isNote
	case isBelowTable && (odd.AfterGap || followsLeftOut || isSentence || totalLabel(odd.row) == sureLabel):
		return isNote
	case len(t.profiles) > 2 && t.hasFilledColumns():
		return mayBeHeading
	}
	return isData
}

// hasFilledColumns reports whether a second column has a value in every plain row.
func (t *study) hasFilledColumns() bool {
	filled := 0
	for column := range t.profiles {
		if t.rows > 0 && t.profiles[column].values == t.rows {
			filled++
		}
	}
	return filled > 1
}
