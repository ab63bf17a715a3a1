package figures

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"analyst"
)

// maxTextCell is the longest cell that may be a label, or have numbers read out of it.
const maxTextCell = 500

// cell is a number in a result.
type cell struct {
	query       *analyst.Query
	row, column int
	value       float64
	text        string
	// inText is set for a number within longer text, which is never computed with.
	inText bool
	holds  func() column
}

type results struct {
	queries []analyst.Query
	cells   []cell
	// labels are text cells and column names that have digits and stand in the answer, such as "Customer 042".
	labels []string
}

var (
	word     = regexp.MustCompile(`\pL{2}|\pL\d|[<>+]$|^[<>]|\d ?[-–] ?\d`)
	yearName = regexp.MustCompile(`(?i)year|yr|jahr|ann[eé]e|año|年`)
)

func readResults(queries []analyst.Query, answer string) results {
	found := results{queries: queries}
	label := func(text string) {
		if strings.ContainsAny(text, "0123456789") && strings.Contains(answer, text) && word.MatchString(text) && !slices.Contains(found.labels, text) {
			found.labels = append(found.labels, text)
		}
	}
	for q := range queries {
		query := &queries[q]
		for c, header := range query.Columns {
			label(header.Name)
			holds := sync.OnceValue(func() column { return describeColumn(query, c) })
			for r, row := range query.Rows {
				if row[c] == nil || len(*row[c]) > maxTextCell || header.IsTemporal() {
					continue
				}
				text := *row[c]
				if isTypedIn(*query, text) {
					continue
				}
				if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
					found.cells = append(found.cells, cell{query, r, c, value, text, false, holds})
				} else if strings.ContainsAny(text, "0123456789") {
					label(text)
					if strings.ContainsAny(text[:1], "{[(") {
						text = strings.ReplaceAll(text, ",", ", ")
					}
					for _, value := range valuesIn(text) {
						found.cells = append(found.cells, cell{query, r, c, value, "", true, holds})
					}
				}
			}
		}
	}
	return found
}

// isTypedIn holds for a cell that the statement only repeats, reading no table. Selecting a number does not make it true.
func isTypedIn(query analyst.Query, cell string) bool {
	return len(query.Tables) == 0 && len(cell) > 2 && slices.Contains(numeral.FindAllString(strings.ReplaceAll(query.SQL, ",", ", "), -1), strings.TrimPrefix(cell, "-"))
}

// trace looks for a figure in the cells and the row counts. Of several cells, it takes the likeliest.
func (found results) trace(f *figure) bool {
	var best *cell
	bestScore := -1
	for i, c := range found.cells {
		if !f.settle(c.value, c.text) || !c.mayBe(f) {
			continue
		}
		if score := c.likelihood(f); score >= bestScore && (best == nil || score > bestScore || c.query != best.query) {
			best, bestScore = &found.cells[i], score
		}
	}
	if best != nil {
		f.settle(best.value, best.text)
		f.measure = best.holds().measure
		f.Status, f.QueryID, f.Row, f.Column = analyst.FigureTraced, best.query.ID, &best.row, &best.column
		return true
	}
	for _, query := range slices.Backward(found.queries) {
		if query.Error == nil && !f.percent && f.settle(float64(query.RowCount), "") {
			f.Status, f.QueryID = analyst.FigureTraced, query.ID
			return true
		}
	}
	return false
}

// mayBe holds unless the cell has the figure's digits but plainly not its meaning.
func (c cell) mayBe(f *figure) bool {
	if f.mayBeYear {
		return !c.inText && c.value == f.shown && !yearName.MatchString(c.query.Columns[c.column].Name)
	}
	isScaledRight := !f.percent || c.holds().mayBePercent && f.fits(c.value) || c.holds().mayBeFraction && f.fits(100*c.value)
	return (!f.plus || c.value >= 0) && isScaledRight && !c.isInAnotherRow(f)
}

// isInAnotherRow holds for a figure in a table, on a line that names some other row of the cell's result.
func (c cell) isInAnotherRow(f *figure) bool {
	if !strings.HasPrefix(f.lead, "|") {
		return false
	}
	names := strings.Split(f.lead, "|")
	hasLabel := func(row analyst.Row, isNamed func(string) bool) bool {
		for column, text := range row {
			if text != nil && *text != "" && !c.query.Columns[column].IsNumeric() && isNamed(*text) {
				return true
			}
		}
		return false
	}
	return !hasLabel(c.query.Rows[c.row], func(label string) bool { return strings.Contains(f.line(), label) }) &&
		slices.ContainsFunc(c.query.Rows, func(row analyst.Row) bool {
			return hasLabel(row, func(label string) bool {
				return slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, " *") == label })
			})
		})
}

// likelihood favours a cell whose row is named on the figure's line, and then one that needs no rounding.
func (c cell) likelihood(f *figure) (score int) {
	for column, other := range c.query.Rows[c.row] {
		if other != nil && len(*other) > 1 && !c.query.Columns[column].IsNumeric() && strings.Contains(f.line(), *other) {
			score += 4
		}
	}
	if !c.inText {
		score += 2
	}
	if c.value == f.shown {
		score++
	}
	return score
}
