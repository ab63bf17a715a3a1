package figures

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
}

type results struct {
	queries []analyst.Query
	cells   []cell
	// labels are text cells and column names that have digits and stand in the answer, such as "Customer 042".
	labels []string
}

var (
	word     = regexp.MustCompile(`\pL{2}|\pL\d|[<>+]$|^[<>]|\d ?[-–] ?\d`)
	temporal = regexp.MustCompile(`^(date|time)`)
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
		for c, column := range query.Columns {
			label(column.Name)
			for r, row := range query.Rows {
				if row[c] == nil || len(*row[c]) > maxTextCell || temporal.MatchString(column.Type) {
					continue
				}
				text := *row[c]
				if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
					found.cells = append(found.cells, cell{query, r, c, value, text, false})
				} else if strings.ContainsAny(text, "0123456789") {
					label(text)
					if strings.ContainsAny(text[:1], "{[(") {
						text = strings.ReplaceAll(text, ",", ", ")
					}
					for _, value := range valuesIn(text) {
						found.cells = append(found.cells, cell{query, r, c, value, "", true})
					}
				}
			}
		}
	}
	return found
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

var percentName = regexp.MustCompile(`(?i)pct|perc|%|rate|share|ratio|bps|growth|change|round|\?column\?|100`)

// mayBe holds unless the cell has the figure's digits but plainly not its meaning.
func (c cell) mayBe(f *figure) bool {
	column := c.query.Columns[c.column]
	if f.mayBeYear {
		return !c.inText && c.value == f.shown && !yearName.MatchString(column.Name)
	}
	isCount := strings.HasPrefix(column.Type, "int") && !percentName.MatchString(column.Name)
	return (!f.plus || c.value >= 0) && (!f.percent || !isCount)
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
