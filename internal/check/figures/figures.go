// Package figures finds the numbers in an answer, and says where each one comes from.
package figures

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/effort"
)

// Evidence is all that an answer may draw on.
type Evidence struct {
	// Queries are oldest first. Only their shown rows count, since the model has seen no others.
	Queries []analyst.Query
	Changes []analyst.Change
	// Asked is the user's own text. Its numbers are not figures.
	Asked []string
	// Year is the present one, which an answer may name though nothing else does.
	Year     int
	Briefing string
}

// figure is a number that is being accounted for.
type figure struct {
	number
	analyst.Figure
	mayBeYear bool
	// operand is set once the figure is accounted for.
	operand
}

// maxEffort counts the cells and formulas that are tried for one answer. Figures that it does not reach stay untraced.
const maxEffort = 10_000_000

// Check returns an answer's figures, in order. It gives up on a cancel, and its result then means nothing.
func Check(ctx context.Context, answer string, evidence Evidence) []analyst.Figure {
	checked := []analyst.Figure{}
	plain := strings.Map(plainRune, answer)
	if !strings.ContainsAny(plain, "0123456789") {
		return checked
	}
	found := readResults(evidence.Queries, plain, effort.New(ctx, maxEffort))
	years := sync.OnceValue(evidence.years)
	asked, characters := valuesIn(evidence.Asked...), []rune(answer)
	var all []*figure
	finding, _, _ := strings.Cut(plain, "# Assumptions")
	assumptionsStart := utf8.RuneCountInString(finding)
	for _, n := range scan(ctx, plain, found.labels) {
		f := &figure{number: n, Figure: analyst.Figure{Text: string(characters[n.start:n.end]), Offset: n.start, Status: analyst.FigureUntraced}}
		f.mayBeYear = n.bare && len(f.Text) == 4 && isNearOneOf(n.readings[0].value, years())
		// Assumptions speak of 12 months and 365 days.
		isCalendar := n.bare && n.readings[0].value <= 366 && n.start > assumptionsStart
		if !f.isAmong(asked) && (found.trace(f) || !f.mayBeYear && !isCalendar) {
			all = append(all, f)
		}
	}
	if slices.ContainsFunc(all, (*figure).isUntraced) {
		derive(all, found, evidence.Changes)
		// What is left may be a threshold that the SQL itself states, or come from a note.
		texts := strings.Join(statements(evidence.Queries), "\n")
		stated, percentages := valuesIn(texts), valuesIn(limit.ReplaceAllString(timesHundred.ReplaceAllString(texts, " "), " "))
		all = slices.DeleteFunc(all, func(f *figure) bool {
			return f.isUntraced() && (f.isAmong(percentages) || !f.percent && f.isAmong(stated))
		})
	}
	for _, f := range all {
		checked = append(checked, f.Figure)
	}
	return checked
}

// years are those that the evidence speaks of.
func (e Evidence) years() map[float64]bool {
	texts := append(slices.Clone(e.Asked), strconv.Itoa(e.Year), strconv.Itoa(e.Year-1))
	for _, query := range e.Queries {
		texts = append(texts, query.SQL)
		for c, column := range query.Columns {
			for _, row := range query.Rows {
				if row[c] != nil && (!column.IsNumeric() || yearName.MatchString(column.Name)) {
					texts = append(texts, analyst.Clip(*row[c], 40))
				}
			}
		}
	}
	years := map[float64]bool{}
	for _, text := range anyYear.FindAllString(strings.Join(texts, " "), -1) {
		year, _ := strconv.ParseFloat(text, 64)
		years[year] = true
	}
	return years
}

func isNearOneOf(year float64, years map[float64]bool) bool {
	return years[year-1] || years[year] || years[year+1]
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
			f.operand = operand{truth: value, shown: r.value, isPercent: f.percent}
		case f.percent && r.fits(value*100):
			f.operand = operand{truth: value, shown: r.value / 100, isPercent: true}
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
		text = strings.Map(plainRune, text)
		for _, at := range numeral.FindAllStringIndex(text, -1) {
			for _, r := range read(text[at[0]:at[1]], unitAt(text[at[1]:]).scale, unhedged) {
				values = append(values, r.value)
			}
		}
	}
	return values
}

var limit = regexp.MustCompile(`(?i)\blimit \d+`)

func statements(queries []analyst.Query) (texts []string) {
	for _, query := range queries {
		if query.Error == nil && len(query.Tables) > 0 {
			texts = append(texts, string(blankOut(strings.ReplaceAll(query.SQL, ",", ", "), nil)))
		}
		for _, note := range query.Notes {
			texts = append(texts, string(blankOut(note.Message, nil)))
		}
	}
	return texts
}

// Checked is a figure, with the reason why it is untraced if it is.
type Checked struct {
	analyst.Figure
	Why string
}

// Listed returns the figures as an outcome has them.
func Listed(checked []Checked) []analyst.Figure {
	listed := make([]analyst.Figure, len(checked))
	for i, figure := range checked {
		listed[i] = figure.Figure
	}
	return listed
}

// CheckCited checks the text of an answer that had citations.
func CheckCited(ctx context.Context, answer cite.Answer, evidence Evidence) (checked []Checked) {
	for _, figure := range Check(ctx, answer.Text, evidence) {
		checked = append(checked, Checked{figure, "it is in no result"})
	}
	return checked
}
