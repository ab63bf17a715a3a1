package figures_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"analyst"
	"analyst/internal/check/figures"
	"analyst/internal/testing/testrows"
)

type sales struct {
	name                  string
	revenue, orders, rate float64
}

// writer states figures as a model might, in one locale.
type writer struct {
	*rand.Rand
	*message.Printer
	parts   []string
	figures []int // Places in parts.
}

func (w *writer) say(text string) { w.parts = append(w.parts, text) }

func (w *writer) state(format string, value float64, then string) {
	w.figures = append(w.figures, len(w.parts))
	w.parts = append(w.parts, w.Sprintf(format, math.Abs(value)), then)
}

func (w *writer) money(value float64, then string) {
	switch style := w.IntN(4); {
	case style == 0 && math.Abs(value) > 1e6:
		w.state("$%.2fM", value/1e6, then)
	case style == 1 && math.Abs(value) > 1e4:
		w.state("%.1fk", value/1e3, then)
	case style == 2:
		w.state("€%.0f", value, then)
	default:
		w.state("$%.2f", value, then)
	}
}

func randomAnswer(seed uint64) (*writer, figures.Evidence) {
	locales := []string{"en", "en", "en", "de", "fr", "de-CH", "en-IN"}
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 1)), Printer: message.NewPrinter(language.Make(locales[seed%7]))}
	rows, size := make([]sales, []int{2, 3, 5, 5, 10, 12, 24, 50, 100}[w.IntN(9)]), math.Pow(10, 2+3*w.Float64())
	var cells []string
	var total float64
	for i := range rows {
		orders := math.Ceil(size * math.Exp(w.NormFloat64()))
		revenue := math.Round(orders*(2000+9000*w.Float64())) / 100
		rate := math.Round(w.Float64()*6000) / 1e4
		rows[i] = sales{fmt.Sprintf("Store %d", i+1), revenue, orders, rate}
		cells = append(cells, fmt.Sprintf("%s|%.2f|%.0f|%.4f", rows[i].name, revenue, orders, rate))
		total += revenue
	}
	a, b := rows[0], rows[1+w.IntN(len(rows)-1)]
	w.say("From 1 March to March 31, 2025, " + a.name + " made ")
	w.money(a.revenue, " and "+b.name+" ")
	w.money(b.revenue, ", a gap of ")
	w.money(a.revenue-b.revenue, " (")
	w.state("%.1f%%", 100*(a.revenue/b.revenue-1), "). All stores made ")
	w.money(total, ", of which the first had ")
	w.state("%.1f%%", 100*a.revenue/total, ".\n\n")
	for i, row := range rows[:min(len(rows), w.IntN(6))] {
		w.say(fmt.Sprintf("%d. %s: ", i+1, row.name))
		w.state("%.0f", row.orders, " orders for ")
		w.money(row.revenue, ", or ")
		w.state("$%.2f", row.revenue/row.orders, " each, converting at ")
		w.state("%.1f%%", 100*row.rate, "\n")
	}
	query := testrows.Query("q1", "store revenue:number orders:whole rate:number", cells...)
	return w, figures.Evidence{Queries: []analyst.Query{query}}
}

// isFlagged reports whether the figure at a place in parts is marked.
func (w *writer) isFlagged(place int, evidence figures.Evidence) bool {
	start := len([]rune(strings.Join(w.parts[:place], "")))
	for _, figure := range figures.Check(context.Background(), strings.Join(w.parts, ""), evidence) {
		isThere := start <= figure.Offset && figure.Offset < start+len([]rune(w.parts[place]))
		if isThere && figure.Status == analyst.FigureUntraced {
			return true
		}
	}
	return false
}

// corrupt changes one digit, or swaps two. It returns "" for a figure of fewer than three digits.
func (w *writer) corrupt(text string) string {
	changed, digits := []byte(text), []int{}
	for i, c := range changed {
		if '1' <= c && c <= '9' || c == '0' && len(digits) > 0 {
			digits = append(digits, i)
		}
	}
	if len(digits) < 3 {
		return ""
	}
	for string(changed) == text {
		if i := w.IntN(len(digits)); i > 1 && w.IntN(3) == 0 {
			changed[digits[i]], changed[digits[i-1]] = changed[digits[i-1]], changed[digits[i]]
		} else {
			changed[digits[i]] = byte('1' + w.IntN(9))
		}
	}
	return string(changed)
}

func TestCorruptedFiguresAreCaughtAndRightOnesPass(t *testing.T) {
	var right, flagged, corrupted, caught float64
	for seed := range uint64(600) {
		w, evidence := randomAnswer(seed)
		right += float64(len(w.figures))
		found := figures.Check(t.Context(), strings.Join(w.parts, ""), evidence)
		for _, figure := range found {
			if figure.Status == analyst.FigureUntraced {
				flagged++
			}
		}
		place := w.figures[w.IntN(len(w.figures))]
		if w.parts[place] = w.corrupt(w.parts[place]); w.parts[place] != "" {
			if corrupted++; w.isFlagged(place, evidence) {
				caught++
			}
		}
	}
	t.Logf("caught %.1f%% of %.0f corrupted figures", 100*caught/corrupted, corrupted)
	t.Logf("flagged %.2f%% of %.0f right ones", 100*flagged/right, right)
	assert.GreaterOrEqual(t, caught/corrupted, 0.95)
	assert.LessOrEqual(t, flagged/right, 0.02)
}
