package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"analyst"
)

const (
	// An answer lists a result of up to listedRows. It may sum up a longer one.
	listedRows = 5
	// Of up to strictRows, one row with another number makes the answer wrong. Of more, most must have one, since a
	// summary may name a row for another reason.
	strictRows = 20
	// longestLabel is in bytes. An answer may shorten or reword a longer text.
	longestLabel = 40
)

// claims compares what an answer says with a result that matches the gold. It reads numbers and labels, not
// sentences, so it finds fault only where the answer says something else, or leaves out what it could not reword.
type claims struct {
	match
	answer
	question passage
	inv      analyst.Investigation
}

// fault says how the answer departs from the result, or is empty.
func (c claims) fault(ctx context.Context) string {
	fault := c.faultOfRows(ctx)
	if fault == "" && len(c.body.numbers) == 0 && len(c.sentences) > 0 && declines.MatchString(c.sentences[0].text) {
		return c.query.ID + " has the gold's rows, but the answer declines to say"
	}
	return fault
}

// declines keeps "I could not tell" from passing for a zero, or for a label that may be reworded.
var declines = regexp.MustCompile(`(?i)(\bnot|cannot|n['’]t|unable) (be |to )?(tell|say|know|answer|determine)`)

func (c claims) faultOfRows(ctx context.Context) string {
	switch len(c.rows) {
	case 0:
		return c.faultOfNoRows()
	case 1:
		return c.faultOfOneRow(c.rows[0])
	}
	return cmp.Or(c.misreportedLead(ctx), c.misreportedRow(ctx), c.omission())
}

func (c claims) faultOfNoRows() string {
	other := untracedIn(c.lead, c.question)
	// It is right to check an empty result by further queries, and to quote them.
	if other == "" && c.english && !c.lead.spelt[0] && !c.lead.states(cell{numeric: true}) {
		other = cmp.Or(c.numberAmong(c.lead, measuresIn(c.inv.Queries), nil), c.otherLabel(nil))
	}
	if other == "" {
		return ""
	}
	return fmt.Sprintf("the gold has no rows, but the answer says %s", other)
}

func (c claims) faultOfOneRow(row int) string {
	measures, labels := c.cellsOf(row)
	all := slices.Concat(measures, labels)
	hasMeasure := slices.ContainsFunc(measures, func(m cell) bool { return c.gives(c.lead, row, m) })
	hasLabel := slices.ContainsFunc(labels, c.lead.mayState)

	// A lead that has a part of the row may well add a number from elsewhere.
	queries := c.inv.Queries
	if hasMeasure || hasLabel {
		queries = []analyst.Query{c.query}
	}
	other := cmp.Or(c.numberAmong(c.lead, measuresIn(queries), all), untracedIn(c.lead, c.question, all...))
	for _, measure := range measures {
		if other != "" && (!hasMeasure || !c.gives(c.body, row, measure)) {
			return c.saysOther(other, measure)
		}
	}

	if !hasLabel && (c.english || !hasMeasure) {
		if other := c.otherLabel(labels); other != "" && len(labels) > 0 {
			return c.saysOther(other, labels[0])
		}
	}

	isGiven := func(value cell) bool { return c.gives(c.body, row, value) }
	if needed := slices.IndexFunc(all, c.mustAppear); needed >= 0 && !slices.ContainsFunc(all, isGiven) {
		return fmt.Sprintf("%s has the gold's %s, but the answer does not say it", c.query.ID, all[needed])
	}
	return ""
}

func (c claims) saysOther(other string, want cell) string {
	return fmt.Sprintf("%s has the gold's %s, but the answer says %s", c.query.ID, want, other)
}

// cellsOf parts the gold's cells of a row into amounts, and what says whose they are.
func (c claims) cellsOf(row int) (measures, labels []cell) {
	for i, column := range c.paired {
		value := c.columns[column][row]
		value.isKey = keyName.MatchString(c.gold.Columns[i].Name) || keyName.MatchString(c.query.Columns[column].Name)
		value.isID = idName.MatchString(c.gold.Columns[i].Name)
		switch {
		case value.null:
		case value.numeric && !value.isKey:
			measures = append(measures, value)
		default:
			labels = append(labels, value)
		}
	}
	return measures, labels
}

// gives reports whether a passage has a cell of a row, in any form that can be read or that the figures vouch for.
func (c claims) gives(p passage, row int, value cell) bool {
	if !value.numeric {
		return p.mayState(value)
	}
	// 580 is about 584, but not where 580 is the cell beside it.
	isBeside := func(n number) bool {
		return slices.ContainsFunc(c.columns, func(column []cell) bool {
			return column[row].numeric && n.is(column[row].value)
		})
	}
	isValue := func(n number) bool { return n.is(value.value) || n.isAbout(value.value) && !isBeside(n) }
	if p.spelt[value.value] || slices.ContainsFunc(p.numbers, isValue) {
		return true
	}

	return slices.ContainsFunc(p.figures, func(f analyst.Figure) bool {
		if f.QueryID != c.query.ID {
			return false
		}
		if f.Status == analyst.FigureDerived {
			return slices.ContainsFunc(numbersIn(f.Text), func(n number) bool { return n.isInOtherUnit(value.value) })
		}
		isOfRow := f.Status == analyst.FigureTraced && f.Row != nil && f.Column != nil && *f.Row == row
		return isOfRow && c.columns[*f.Column][row].equals(value)
	})
}

// mustAppear holds for a cell that a right answer cannot put in other words.
func (c claims) mustAppear(value cell) bool {
	if value.numeric {
		mayBeSpelt := !c.english && value.value == math.Trunc(value.value) && math.Abs(value.value) <= largestSpelt
		return (!value.isKey || c.isBareID(value)) && !mayBeSpelt
	}
	if serialNumber.MatchString(value.text) {
		return true
	}
	isOdd := func(r rune) bool { return r > unicode.MaxLatin1 || unicode.IsDigit(r) }
	isFlag := strings.EqualFold(value.text, "true") || strings.EqualFold(value.text, "false")
	isLabel := len(value.text) > longestCode && len(value.text) <= longestLabel
	return c.english && isLabel && !isFlag && !strings.ContainsFunc(value.text, isOdd)
}

// isBareID holds for an id of which no query has found a name that could stand for it.
func (c claims) isBareID(value cell) bool {
	isText := func(column analyst.Column) bool { return column.Kind == analyst.KindText }
	return value.isID && !slices.ContainsFunc(c.inv.Queries, func(query analyst.Query) bool {
		return slices.ContainsFunc(query.Columns, isText)
	})
}

// serialNumber is a label such as A320 or INV-1042, which is the same in every language.
var serialNumber = regexp.MustCompile(`^[A-Z]{1,5}-?\d{3}\d?\d?$`)

// measuresIn returns the numbers that the model saw in some queries, keys aside.
func measuresIn(queries []analyst.Query) (values []float64) {
	for _, query := range queries {
		query.Kept = query.Rows
		for i, column := range columnsOf(query) {
			if keyName.MatchString(query.Columns[i].Name) {
				continue
			}
			for _, value := range column {
				if value.numeric {
					values = append(values, value.value)
				}
			}
		}
	}
	return values
}

// numberAmong returns a number of a passage that is one of some values, but is neither asked nor wanted.
func (c claims) numberAmong(p passage, values []float64, wanted []cell) string {
	for _, n := range p.numbers {
		isWanted := slices.ContainsFunc(wanted, func(value cell) bool { return value.numeric && n.is(value.value) })
		isAsked := slices.ContainsFunc(c.question.numbers, func(asked number) bool { return asked.text == n.text })
		if !isWanted && !isAsked && slices.ContainsFunc(values, n.is) {
			return n.text
		}
	}
	return ""
}

// untracedIn returns a figure of a passage that is in no result, and is neither asked nor about a wanted one.
func untracedIn(p, question passage, wanted ...cell) string {
	for _, figure := range p.figures {
		isItself := func(n number) bool { return isFigureOf(figure, n) }
		if figure.Status != analyst.FigureUntraced || slices.ContainsFunc(question.numbers, isItself) {
			continue
		}
		if !slices.ContainsFunc(wanted, newPassage(figure.Text, 0, nil).states) {
			return figure.Text
		}
	}
	return ""
}

func isFigureOf(figure analyst.Figure, n number) bool {
	numbers := numbersIn(norm.NFKC.String(figure.Text))
	return slices.ContainsFunc(numbers, func(own number) bool { return own.text == n.text })
}

// otherLabel returns a label that the lead names from a column that has a wanted one, or with none wanted from any.
func (c claims) otherLabel(wanted []cell) string {
	isWanted := func(value cell) bool { return slices.ContainsFunc(wanted, value.equals) }
	for _, query := range c.inv.Queries {
		query.Kept = query.Rows // The model saw no others.
		for _, column := range columnsOf(query) {
			if wanted != nil && !slices.ContainsFunc(column, isWanted) {
				continue
			}
			for _, value := range column {
				if !value.numeric && !isWanted(value) && c.lead.states(value) && !c.question.states(value) {
					return value.String()
				}
			}
		}
	}
	return ""
}
