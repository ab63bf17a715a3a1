package figures

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"analyst"
)

const (
	// fewCells is the size of a result that an answer may compute with freely, quoting none of it.
	fewCells = 6
	// namedRows is how many rows, of those that a figure's line names, are tried.
	namedRows = 2
)

// tables returns the numeric columns of each query.
func (found results) tables() map[*analyst.Query]table {
	tables := map[*analyst.Query]table{}
	for start, end := 0, 0; start < len(found.cells); start = end {
		first := found.cells[start]
		for end < len(found.cells) && found.cells[end].query == first.query && found.cells[end].column == first.column {
			end++
		}
		if !first.inText {
			tables[first.query] = append(tables[first.query], found.cells[start:end])
		}
	}
	return tables
}

// deriveFromCells tries operands that the answer does not quote: totals, and the cells of the rows that it names.
func (found results) deriveFromCells(f *figure, tables map[*analyst.Query]table, near []*figure) {
	const triesPerCell = 24
	for i := len(found.queries) - 1; i >= 0 && f.isUntraced(); i-- {
		query := &found.queries[i]
		if !found.effort.Spend(triesPerCell * len(query.Rows) * len(query.Columns) * f.lineLength()) {
			return
		}
		t := tables[query]
		mayBeConverted := !f.percent && f.readings[0].digits > 1
		if len(t) > 0 && t.derive(f, near) || mayBeConverted && f.take(conversions(*query)...) {
			f.QueryID = query.ID
		}
	}
}

// table is the numeric columns of one result.
type table [][]cell

func (t table) derive(f *figure, near []*figure) bool {
	query := t[0][0].query
	// The total of a first page is no total.
	isWhole := len(query.Rows) > 1 && !query.Truncated && query.RowCount == len(query.Rows)
	rows := t.named(f)
	for _, other := range near {
		if len(rows) == 0 && other.QueryID == query.ID && other.Row != nil && f.sharesLineWith(other) {
			rows = []int{*other.Row}
		}
	}
	if isWhole && (t.totals(f) || t.shares(f, rows, near)) {
		return true
	}
	if all := slices.Concat(t...); len(all) <= fewCells {
		return f.combine(operandsOf(all, func(cell) bool { return true }))
	}
	for _, row := range rows {
		if len(t) <= fewCells && f.combine(operandsOf(slices.Concat(t...), func(c cell) bool { return c.row == row })) {
			return true
		}
	}
	// Down a column, a row is set against the other named one, or the period before it.
	// Rows may also go by other names, as Japan for JP, so a rise or a fall is tried between any of a few.
	anyRows := len(rows) == 0 && len(query.Rows) <= fewCells && f.direction != 0 && f.readings[0].digits > 2
	if len(rows) > 0 {
		rows = append(rows, t.periodBefore(rows[0]))
	}
	return slices.ContainsFunc(t[:min(len(t), fewCells)], func(column []cell) bool {
		return f.combine(operandsOf(column, func(c cell) bool { return anyRows || slices.Contains(rows, c.row) }))
	})
}

func operandsOf(cells []cell, wanted func(cell) bool) (operands []operand) {
	for _, c := range cells {
		if wanted(c) {
			operands = append(operands, operand{truth: c.value, shown: c.value, measure: c.holds().measure})
		}
	}
	return operands
}

func monthOf(text string) (time.Time, bool) {
	const layout = "2006-01"
	month, err := time.Parse(layout, text[:min(len(text), len(layout))])
	return month, err == nil
}

// periodBefore returns the row above or below, whichever is dated earlier, or else the row itself.
func (t table) periodBefore(row int) int {
	rows := t[0][0].query.Rows
	for column, text := range rows[row] {
		if text == nil {
			continue
		}
		if _, ok := monthOf(*text); ok {
			for _, other := range []int{row - 1, row + 1} {
				if other >= 0 && other < len(rows) && rows[other][column] != nil && *rows[other][column] < *text {
					return other
				}
			}
		}
	}
	return row
}

// named returns the rows whose label or month stands nearest to a figure on its line.
func (t table) named(f *figure) (rows []int) {
	query, distances := t[0][0].query, map[int]int{}
	for r, row := range query.Rows {
		for c, text := range row {
			if text == nil || len(*text) < 2 || query.Columns[c].IsNumeric() {
				continue
			}
			name := *text
			if month, ok := monthOf(name); ok && !strings.Contains(f.line(), name) {
				if name = month.Format("Jan"); month.Month()%3 == 1 && !strings.Contains(f.line(), name) {
					name = fmt.Sprintf("Q%d", month.Month()/3+1)
				}
			}
			if i := strings.LastIndex(f.lead, name); i >= 0 && !isDigitAt(f.lead, i+len(name)) {
				distances[r] = len(f.lead) - i - len(name)
			} else if i := strings.Index(f.tail, name); i >= 0 && !isDigitAt(f.tail, i+len(name)) {
				distances[r] = i
			}
		}
		if _, found := distances[r]; found {
			rows = append(rows, r)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return distances[a] - distances[b] })
	return rows[:min(len(rows), namedRows)]
}

func sum(cells []cell) (total float64) {
	for _, c := range cells {
		total += c.value
	}
	return total
}

func columnFormula(function string, column []cell) string {
	return fmt.Sprintf("%s(%s.%s)", function, column[0].query.ID, column[0].query.Columns[column[0].column].Name)
}

// totals tries each column's sum and mean, the sums against each other, and for a long figure, the sum of a few
// rows together, such as the top three or a quarter's months.
func (t table) totals(f *figure) bool {
	var sums []operand
	for _, column := range t {
		total := sum(column)
		isLevel, digits := f.direction == 0 || !f.percent, f.readings[0].digits
		if isLevel && f.take(fact{value: total / float64(len(column)), formula: columnFormula("avg", column)}) {
			return true
		}
		if column[0].holds().measure == average {
			continue // Averages do not add up.
		}
		if isLevel && f.take(fact{value: total, formula: columnFormula("sum", column)}) {
			return true
		}
		if len(column) <= fewCells && !f.percent {
			digits += 2 // There are few such sums to hit by chance.
		}
		for first := range column {
			for last := first + 1; last < min(len(column), first+12) && digits > 3 && (first == 0 || digits > 4); last++ {
				if part := sum(column[first : last+1]); f.fits(part) {
					return f.take(fact{value: part, formula: fmt.Sprintf("%s over rows %d to %d", columnFormula("sum", column), column[first].row+1, column[last].row+1)})
				}
			}
		}
		sums = append(sums, operand{truth: total, shown: total, measure: column[0].holds().measure})
	}
	return len(sums) <= fewCells && f.combine(sums)
}

var together = regexp.MustCompile(`(?i)\b(top|first|together|combined|cumulative(ly)?)\b|^\|`)

// shares tries the part of its column that is a named or quoted cell, or the rows down to it, and a named row's part of
// the change between two columns.
func (t table) shares(f *figure, rows []int, near []*figure) bool {
	for i, column := range t {
		if column[0].holds().measure == average {
			continue
		}
		for j, c := range column {
			named := slices.Contains(rows, c.row)
			isLeading := together.MatchString(f.lead) && (named || len(rows) == 0 && (j < fewCells && f.readings[0].digits > 2 || j == len(column)-1))
			if j > 0 && isLeading && f.direction == 0 && f.takeFraction(sum(column[:j+1])/sum(column), func() string {
				return fmt.Sprintf("%s over rows 1 to %d / %[1]s", columnFormula("sum", column), c.row+1)
			}) {
				return true
			}
			if !named && !slices.ContainsFunc(near, func(other *figure) bool {
				return other.QueryID == c.query.ID && other.Row != nil && other.truth == c.value
			}) {
				continue
			}
			if f.direction == 0 && f.takeFraction(c.value/sum(column), func() string { return plainNumber(c.value) + " / " + columnFormula("sum", column) }) {
				return true
			}
			if earlier := t[max(0, i-1)]; named && i > 0 && len(earlier) == len(column) && f.takeFraction((c.value-earlier[j].value)/(sum(column)-sum(earlier)), func() string {
				return fmt.Sprintf("(%s − %s) / (%s − %s)", plainNumber(c.value), plainNumber(earlier[j].value), columnFormula("sum", column), columnFormula("sum", earlier))
			}) {
				return true
			}
		}
	}
	return false
}
