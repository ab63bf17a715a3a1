package figures

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/effort"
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
	// bySize has the places of the cells, ordered by their absolute values.
	bySize []int
	effort *effort.Meter
}

var (
	word     = regexp.MustCompile(`\pL{2}|\pL\d|[<>+]$|^[<>]|\d ?[-–] ?\d`)
	yearName = regexp.MustCompile(`(?i)year|yr|jahr|ann[eé]e|año|年`)
)

func readResults(queries []analyst.Query, answer string, meter *effort.Meter) results {
	found := results{queries: queries, effort: meter}
	label := func(text string) {
		if !strings.ContainsAny(text, "0123456789") || !meter.Spend(len(answer)/bytesPerUnit) {
			return
		}
		if strings.Contains(answer, text) && word.MatchString(text) && !slices.Contains(found.labels, text) {
			found.labels = append(found.labels, text)
		}
	}
	for q := range queries {
		query := &queries[q]
		typed := typedIn(*query)
		for c, header := range query.Columns {
			label(header.Name)
			holds := sync.OnceValue(func() column { return describeColumn(query, c) })
			for r, row := range query.Rows {
				if row[c] == nil || len(*row[c]) > maxTextCell || header.IsTemporal() {
					continue
				}
				text := *row[c]
				if len(text) > 2 && typed[strings.TrimPrefix(text, "-")] {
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
	found.bySize = make([]int, len(found.cells))
	for i := range found.bySize {
		found.bySize[i] = i
	}
	slices.SortFunc(found.bySize, func(a, b int) int { return cmp.Compare(found.sizeOf(a), found.sizeOf(b)) })
	return found
}

func (found results) sizeOf(place int) float64 { return math.Abs(found.cells[place].value) }

// candidates returns, in order, the places of the cells that are about as large as a figure.
func (found results) candidates(f *figure) (places []int) {
	between := func(low, high float64) {
		first, _ := slices.BinarySearchFunc(found.bySize, low, func(place int, size float64) int {
			return cmp.Compare(found.sizeOf(place), size)
		})
		for _, place := range found.bySize[first:] {
			if found.sizeOf(place) > high || !found.effort.Spend(1) {
				return
			}
			places = append(places, place)
		}
	}
	for _, r := range f.readings {
		reach := 2*r.slack + r.value*1e-12
		between(r.value-reach, r.value+reach)
		if f.percent {
			between((r.value-reach)/100, (r.value+reach)/100)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// typedIn returns the numbers that a statement which reads no table only repeats. Selecting a number does not make it true.
func typedIn(query analyst.Query) map[string]bool {
	typed := map[string]bool{}
	if len(query.Tables) == 0 {
		for _, number := range numeral.FindAllString(strings.ReplaceAll(query.SQL, ",", ", "), -1) {
			typed[number] = true
		}
	}
	return typed
}

// trace looks for a figure in the cells and the row counts. Of several cells, it takes the likeliest.
func (found results) trace(f *figure) bool {
	var best *cell
	bestScore := -1
	for _, i := range found.candidates(f) {
		c := found.cells[i]
		if !f.settle(c.value, c.text) || !found.effort.Spend(f.costOfNaming(c.query)) || !c.mayBe(f) {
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

// costOfNaming is the effort of looking for a result's labels on a figure's line.
func (f *figure) costOfNaming(query *analyst.Query) int {
	cells := len(query.Columns)
	if strings.HasPrefix(f.lead, "|") {
		cells += len(query.Rows)
	}
	return cells * f.lineLength()
}

// bytesPerUnit is how much text can be searched for the effort of trying one formula.
const bytesPerUnit = 256

func (f *figure) lineLength() int { return 1 + (len(f.lead)+len(f.tail))/bytesPerUnit }
