package figures

import (
	"regexp"
	"slices"

	"analyst/internal/check/cite"
	"analyst/internal/check/prose"
	"analyst/internal/check/results"
)

var (
	citedNumeral = regexp.MustCompile(`(?:^|[^\d/:.-])(\d+)[*_]*$`)
	// betweenFigureAndCitation is a unit or a noun, and the end of emphasis.
	betweenFigureAndCitation = regexp.MustCompile(`^[^\d\n|,;]{0,40}$`)
)

// withCitedNumerals undoes the blanking of a numeral that has a citation: "May 12{{…}}" is no date.
func (d *document) withCitedNumerals(blanked []byte) string {
	const reach = 24
	for _, citation := range d.answer.Citations {
		if citation.IsText || citation.Fault != "" {
			continue
		}
		at := d.spanOf(citation)
		copy(blanked[at.Start:at.End], d.text(at))
		start := max(0, at.End-reach)
		if match := citedNumeral.FindStringSubmatchIndex(d.plain[start:at.End]); match != nil {
			copy(blanked[start+match[2]:], d.plain[start+match[2]:start+match[3]])
		}
	}
	return string(blanked)
}

// attachCitations gives each to the figure that it follows, or that code wrote for it.
func (c *checker) attachCitations() {
	for i, citation := range c.answer.Citations {
		at := c.spanOf(citation)
		if citation.IsWritten() {
			for _, f := range c.figuresIn(at) {
				f.citation = &c.answer.Citations[i]
			}
			continue
		}
		earlier := c.figuresIn(prose.Between(0, at.Start))
		if len(earlier) == 0 || citation.IsText {
			continue
		}
		// A unit may follow the citation, as in "12{{…}}%".
		f := earlier[len(earlier)-1]
		if f.citation == nil && betweenFigureAndCitation.MatchString(c.text(prose.Between(f.End, at.Start))) {
			f.citation = &c.answer.Citations[i]
		}
	}
}

// checkCitation leaves a figure whose citation cannot be read to the rules for one that has none.
func (c *checker) checkCitation(f *figure) {
	if f.citation == nil {
		return
	}
	if f.citation.Fault != "" {
		f.Why = "its citation is wrong: " + f.citation.Fault
		return
	}
	value := f.citation.Value
	truth, fits := f.agreesWith(value)
	switch {
	case !c.isValueBorneOut(value):
		if !c.takeGiven(f) {
			f.refuse("it rests on a number that was typed in, and that the user did not give")
		}
	case f.citation.IsWritten() && f.isInTable, fits && c.isOfNamedRow(f, value):
		if value.Formula != "" || !c.takeTyped(f, value.Cells[0]) {
			f.accept(value, truth)
		}
	case value.Formula == "" && c.traceInNamedRow(f, c.sheetOf(value.Result), value.Cells[0].Column):
	case fits:
		f.isOfAnotherRow = true
		f.refuse("it cites another row or column than the one that its words name")
	default:
		f.refuse("what it cites comes to " + plainNumber(value.Number))
	}
}

func (c *checker) sheetOf(result *results.Result) *sheet {
	return c.sheets[slices.IndexFunc(c.sheets, func(s *sheet) bool { return s.ID == result.ID })]
}

func (f *figure) accept(value cite.Value, truth float64) {
	switch {
	case value.Formula == "":
		f.traceTo(value.Cells[0], truth)
	case value.Result == nil:
		f.deriveBy("", value.Formula, truth)
	default:
		f.deriveBy(value.Result.ID, value.Formula, truth)
	}
}

func (f *figure) agreesWith(value cite.Value) (truth float64, fits bool) {
	if value.IsText {
		return f.Readings[0].Value, true // Only code's own writing comes here.
	}
	if value.Formula == "" {
		return f.agreesWithCell(cellNumber{Cell: value.Cells[0], value: value.Number})
	}
	meaning := results.Meaning{
		MayBeFraction: !value.TimesHundred,
		MayBePercent:  !value.IsFraction() || value.Cells == nil,
	}
	if len(value.Cells) > 0 && value.Cells[0].Meaning().MayBePercent && !f.isShort() {
		meaning.MayBePercent = true // The mean of some percentages divides too.
	}
	truth, fits = f.readAs(value.Number, meaning)
	// A fall may be computed either way round, but a written sign is the formula's.
	hasOtherSign := value.Number*f.Sign < 0
	callsFallARise := value.Number < 0 && f.Direction > 0
	agrees := fits && !hasOtherSign && !callsFallARise
	return truth, agrees || f.citation.IsWritten()
}

func (f *figure) agreesWithCell(cell cellNumber) (truth float64, fits bool) {
	meaning := cell.Meaning()
	truth, _ = f.readAs(cell.value, meaning)
	if f.citation.IsWritten() {
		return truth, true
	}
	isUnscaled := !meaning.MayBePercent && !meaning.MayBeFraction
	isWholePercent := f.Percent && isUnscaled && f.Equals(cell.value)
	hasValue := f.hasValueOf(cell) || isWholePercent
	return truth, hasValue && f.hasSignOf(cell.value, cell.Header().Name)
}

// isOfNamedRow holds if one of the cells at least is in the row and the period that the figure's words name.
func (c *checker) isOfNamedRow(f *figure, value cite.Value) bool {
	if len(value.Cells) == 0 || f.isKey {
		return true
	}
	if value.Formula != "" && len(c.viewOf(f, c.sheetOf(value.Result)).rows) == 0 {
		return true
	}
	return slices.ContainsFunc(value.Cells, func(cell results.Cell) bool {
		own := c.sheetOf(cell.Result)
		return c.isInNamedRow(f, own, cell) && c.viewOf(f, own).allowsColumn(cell.Column)
	})
}

// traceInNamedRow forgives a row that was miscounted, where the figure is right for the one that its words name.
func (c *checker) traceInNamedRow(f *figure, s *sheet, column int) bool {
	v := c.viewOf(f, s)
	if len(v.rows) != 1 || !v.isNarrowed() {
		return false
	}
	cell := s.At(v.rows[0], column)
	value, isNumber := cell.Number()
	found := cellNumber{Cell: cell, value: value}
	if !isNumber || !f.hasValueOf(found) || c.objectionTo(f, s, found) != "" {
		return false
	}
	truth, _ := f.readAs(value, cell.Meaning())
	f.traceTo(cell, truth)
	return true
}
