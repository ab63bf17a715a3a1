package eval

import (
	"context"
	"regexp"
	"slices"

	"analyst"
)

// mostRowsForgiven bounds the comparisons of results of unequal length, whose cost is the square of it.
const mostRowsForgiven = 2_000

// What a match may differ from the gold in, beyond the form of its cells.
const (
	forgivenPercent   = "a percentage for a fraction, or the reverse"
	forgivenZeros     = "added rows of zero"
	forgivenEmptySums = "zero for a sum of no rows, or the reverse"
	forgivenTies      = "another choice or order among rows that tie"
	forgivenMoreRows  = "further rows, which the answer passes over"
	forgivenNoOwnRows = "a figure that follows from the results, and is in none"
)

// gold is a right result.
type gold struct {
	analyst.Query
	ordered bool
	ranking ranking
}

// match is a query that has a gold's rows.
type match struct {
	gold  gold
	query analyst.Query
	// paired has the query's column for each of the gold's, and rows are those of the query that count.
	paired []int
	rows   []int
	// columns are all of the query's.
	columns  [][]cell
	forgiven []string
}

// matcher pairs one query's columns with a gold's.
type matcher struct {
	match
	want [][]cell
	// have is the query's columns, and then its percentages on the other scale. sources has each one's column.
	have    [][]cell
	sources []int
}

func findMatch(ctx context.Context, g gold, query analyst.Query, a answer) (match, bool) {
	if query.Error != nil || query.Truncated {
		return match{}, false
	}
	m := &matcher{match: match{gold: g, query: query, columns: columnsOf(query)}, want: columnsOf(g.Query)}
	m.have, m.sources = slices.Clone(m.columns), upTo(len(m.columns))
	m.rows = upTo(query.RowCount)
	if g.RowCount == 0 || query.RowCount < g.RowCount {
		return m.match, query.RowCount == 0 && g.RowCount == 0
	}
	for i, column := range m.columns {
		if isPercentage(query.Columns[i].Name, column, a) {
			m.have = append(m.have, scaled(column, -2), scaled(column, 2))
			m.sources = append(m.sources, i, i)
		}
	}

	found := m.same(ctx) || m.withYears(ctx) || m.withEmptySums(ctx)
	if !found && query.RowCount <= mostRowsForgiven {
		found = m.withOtherTies(ctx) || m.withZeros(ctx) || m.withRowPicked(ctx, a) || m.withRowsNamed(ctx, a)
	}
	return m.match, found
}

// accept keeps a pairing, if there is one.
func (m *matcher) accept(chosen []int, forgiven ...string) bool {
	if chosen == nil {
		return false
	}
	m.forgiven = forgiven
	for _, column := range chosen {
		m.paired = append(m.paired, m.sources[column])
	}
	if slices.Max(chosen) >= len(m.columns) {
		m.forgiven = append(m.forgiven, forgivenPercent)
	}
	return true
}

func (m *matcher) same(ctx context.Context) bool {
	return m.query.RowCount == m.gold.RowCount && m.accept(pairEqual(ctx, m.want, m.have, m.gold.ordered))
}

// withYears takes a year's number for its first day.
func (m *matcher) withYears(ctx context.Context) bool {
	return m.query.RowCount == m.gold.RowCount && m.accept(pairEqual(ctx, asYears(m.want), asYears(m.have), m.gold.ordered))
}

var (
	sums    = regexp.MustCompile(`(?i)\bsum *\(`)
	divides = regexp.MustCompile(`(?i)/|\bavg *\(`)
)

// withEmptySums takes NULL for 0, unless the gold divides: a ratio to nothing is not 0.
func (m *matcher) withEmptySums(ctx context.Context) bool {
	if m.query.RowCount != m.gold.RowCount || !sums.MatchString(m.gold.SQL) || divides.MatchString(m.gold.SQL) {
		return false
	}
	return m.accept(pairEqual(ctx, nullsAsZeros(m.want), nullsAsZeros(m.have), m.gold.ordered), forgivenEmptySums)
}

func nullsAsZeros(columns [][]cell) [][]cell {
	columns = pick(columns, upTo(len(columns[0])))
	for _, column := range columns {
		for i := range column {
			if column[i].null {
				column[i] = cellOf(new("0"))
			}
		}
	}
	return columns
}

var percentName = regexp.MustCompile(`(?i)pct|percent|%`)

// isPercentage keeps cents for dollars from being forgiven too.
func isPercentage(name string, column []cell, a answer) bool {
	first := column[:min(len(column), analyst.MaxShownRows)]
	return slices.ContainsFunc(first, func(c cell) bool {
		if !c.numeric {
			return false
		}
		isStated := func(n number) bool { return n.percent && c.value != 0 && n.is(c.value) }
		return percentName.MatchString(name) || slices.ContainsFunc(a.body.numbers, isStated)
	})
}

func (m *matcher) withOtherTies(ctx context.Context) bool {
	r := m.gold.ranking
	if len(r.rows) < m.query.RowCount {
		return false
	}
	isAmongRanked := func(ranked, have [][]cell) bool { return hasRows(have, ranked) }
	admitted := func(picked [][]cell) bool { return r.admits(rowsOf(picked), m.gold.RowCount, m.gold.ordered) }
	return m.accept(pairColumns(ctx, rowsOf(r.rows), m.have, isAmongRanked, admitted), forgivenTies)
}

// withZeros is for an outer join where the gold has an inner one. A gold with a zero of its own has an outer one too.
func (m *matcher) withZeros(ctx context.Context) bool {
	if len(m.want) < 2 {
		return false
	}
	onlyZerosAdded := func(picked [][]cell) bool {
		for i, column := range picked {
			if !isMeasure(m.gold.Columns[i].Name, m.want[i]) || slices.ContainsFunc(m.want[i], cell.isZero) {
				continue
			}
			others := slices.DeleteFunc(upTo(len(column)), func(row int) bool { return column[row].isZero() })
			if len(others) == m.gold.RowCount && pairEqual(ctx, m.want, pick(picked, others), m.gold.ordered) != nil {
				m.rows = others
				return true
			}
		}
		return false
	}
	return m.accept(pairColumns(ctx, m.want, m.have, hasRows, onlyZerosAdded), forgivenZeros)
}

// picksTop is SQL that chooses its row by rank, so that an answer may name the runners-up too.
var picksTop = regexp.MustCompile(`(?i)\b(limit|fetch)\b|\b(max|min|rank|dense_rank|row_number) *\(`)

// withRowPicked is for a gold of one row, where the model looked at a few and the prose of its lead names that row
// first. If a filter chose the gold's row, to name another is to say that it passes too.
func (m *matcher) withRowPicked(ctx context.Context, a answer) bool {
	if m.gold.RowCount != 1 {
		return false
	}
	mayNameOthers := picksTop.MatchString(m.gold.SQL)
	namedFirst := func(picked [][]cell) bool {
		row := slices.IndexFunc(rowsOf(picked), func(row []cell) bool { return equalCells(row, rowsOf(m.want)[0]) })
		named := false
		for i, column := range picked {
			first := firstStated(a.prose, column)
			if first < 0 || len(picked) > 1 && keyName.MatchString(m.gold.Columns[i].Name) {
				continue
			}
			isOther := func(c cell) bool { return !c.numeric && !c.equals(column[row]) && a.prose.states(c) }
			if !column[first].equals(column[row]) || !mayNameOthers && slices.ContainsFunc(column, isOther) {
				return false
			}
			named = true
		}
		m.rows = []int{row}
		return named
	}
	return m.accept(pairColumns(ctx, m.want, m.have, hasRows, namedFirst), forgivenMoreRows)
}

// firstStated returns the row of the cell that a passage states first, or -1.
func firstStated(p passage, column []cell) int {
	first, firstAt := -1, 0
	for row, c := range column {
		at := p.find(c)
		if at < 0 {
			continue
		}
		// Of "Sports" and "Sports Cars" at one place, the longer is meant.
		if first < 0 || at < firstAt || at == firstAt && !c.numeric && len(c.text) > len(column[first].text) {
			first, firstAt = row, at
		}
	}
	return first
}

// withRowsNamed is for a longer result of which the answer gives just the gold's rows.
func (m *matcher) withRowsNamed(ctx context.Context, a answer) bool {
	for _, column := range m.columns {
		hasNumbers := slices.ContainsFunc(column, func(c cell) bool { return c.numeric })
		if m.gold.RowCount == 1 || ctx.Err() != nil || hasNumbers {
			continue
		}
		m.rows = slices.DeleteFunc(upTo(len(column)), func(row int) bool { return !a.body.states(column[row]) })
		if len(m.rows) != m.gold.RowCount {
			continue
		}
		if m.accept(pairEqual(ctx, m.want, pick(m.have, m.rows), m.gold.ordered), forgivenMoreRows) {
			return true
		}
	}
	return false
}

// pick keeps some rows of columns.
func pick(columns [][]cell, rows []int) [][]cell {
	picked := make([][]cell, len(columns))
	for i, column := range columns {
		for _, row := range rows {
			picked[i] = append(picked[i], column[row])
		}
	}
	return picked
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// keyName is that of a column whose numbers tell rows apart, and measure nothing.
var keyName = regexp.MustCompile(`(?i:(^|_)([a-z]?id|key|code|no|year|quarter|month|week|rank))$|[a-z](Id|ID)$`)

var idName = regexp.MustCompile(`(?i:(^|_)id)$|[a-z](Id|ID)$`)

func isMeasure(name string, column []cell) bool {
	return !keyName.MatchString(name) && slices.ContainsFunc(column, func(c cell) bool { return c.numeric })
}
