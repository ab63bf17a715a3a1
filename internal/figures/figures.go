// Package figures finds the numbers in an answer, and says where each one comes from.
package figures

import (
	"slices"
	"strings"

	"analyst"
)

// Evidence is all that an answer may draw on.
type Evidence struct {
	// Queries are oldest first. Only their shown rows count, since the model has seen no others.
	Queries []analyst.Query
	Changes []analyst.Change
	// Asked is the user's own text. Its numbers are not figures.
	Asked []string
}

// figure is a number that is being accounted for.
type figure struct {
	number
	analyst.Figure
	// truth is the unrounded value, and shown the rounded one on the same scale, once the figure is accounted for.
	truth, shown float64
}

// Check returns an answer's figures, in order.
func Check(answer string, evidence Evidence) []analyst.Figure {
	checked := []analyst.Figure{}
	plain := strings.Map(plainRune, answer)
	if !strings.ContainsAny(plain, "0123456789") {
		return checked
	}
	found := readResults(evidence.Queries, plain)
	asked, characters := valuesIn(evidence.Asked...), []rune(answer)
	var all []*figure
	for _, n := range scan(answer, found.labels) {
		f := &figure{number: n, Figure: analyst.Figure{Text: string(characters[n.start:n.end]), Offset: n.start, Status: analyst.FigureUntraced}}
		if !f.isAmong(asked) && (found.trace(f) || !f.mayBeYear) {
			all = append(all, f)
		}
	}
	if slices.ContainsFunc(all, (*figure).isUntraced) {
		derive(all, found, evidence.Changes)
		// What is left may be a threshold that the SQL itself states, or come from a note.
		stated := valuesIn(statements(evidence.Queries)...)
		all = slices.DeleteFunc(all, func(f *figure) bool { return f.isUntraced() && f.isAmong(stated) })
	}
	for _, f := range all {
		checked = append(checked, f.Figure)
	}
	return checked
}

func (f *figure) isUntraced() bool { return f.Status == analyst.FigureUntraced }

func (n number) isAmong(values []float64) bool {
	return slices.ContainsFunc(n.readings, func(r reading) bool { return slices.Contains(values, r.value) })
}

// settle accounts for the figure if a value rounds to it. A percentage may stand for a fraction.
func (f *figure) settle(value float64, cell string) bool {
	for _, r := range f.readings {
		switch {
		case r.fits(value) && r.fitsEveryDigit(cell):
			f.truth, f.shown = value, r.value
		case f.percent && r.fits(value*100):
			f.truth, f.shown = value, r.value/100
		default:
			continue
		}
		if value < 0 {
			f.shown = -f.shown
		}
		return true
	}
	return false
}

func valuesIn(texts ...string) (values []float64) {
	for _, text := range texts {
		for _, at := range numeral.FindAllStringSubmatch(strings.Map(plainRune, text), -1) {
			for _, r := range read(at[2], strings.TrimSpace(at[3]), false) {
				values = append(values, r.value)
			}
		}
	}
	return values
}

func statements(queries []analyst.Query) (texts []string) {
	for _, query := range queries {
		if query.Error == nil {
			texts = append(texts, string(blankOut(strings.ReplaceAll(query.SQL, ",", ", "), nil)))
		}
		for _, note := range query.Notes {
			texts = append(texts, string(blankOut(note.Message, nil)))
		}
	}
	return texts
}
