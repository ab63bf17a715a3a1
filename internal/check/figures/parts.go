package figures

import (
	"math"
	"strconv"
	"strings"
)

// subject is the rows that a figure is about: those that all of its filters keep.
type subject []filter

func onlyRow(row int) subject { return subject{{byRank, []int{row}}} }

// with replaces the filter on an axis, or adds one.
func (s subject) with(a axis, members []int) subject { return append(s.without(a), filter{a, members}) }

func (s subject) without(a axis) subject {
	return where(s, func(f filter) bool { return f.axis != a })
}

func (s subject) on(a axis) (members []int, found bool) {
	for _, f := range s {
		if f.axis == a {
			return f.members, true
		}
	}
	return nil, false
}

// rowsOf leaves out totals, unless there is nothing else.
func (s *sheet) rowsOf(filters subject) []int {
	rows := s.AllRows()
	for _, f := range filters {
		rows = intersection(rows, f.members)
	}
	if body := intersection(rows, s.body); len(body) > 0 {
		return body
	}
	return rows
}

// part is one column of a subject's rows.
type part struct {
	*sheet
	column  int
	subject subject
}

func (p part) rows() []int { return p.rowsOf(p.subject) }

func (p part) inColumn(column int) part { return part{p.sheet, column, p.subject} }

func (p part) of(other subject) part { return part{p.sheet, p.column, other} }

var noTerm = term{value: math.NaN()}

// sum has no value where adding would be wrong: of averages, and of a result's first page.
func (p part) sum() term {
	rows := p.rows()
	if len(rows) > 1 && !p.Meaning(p.column).Adds {
		return noTerm
	}
	return p.aggregate("sum", rows, 1)
}

// mean passes over NULLs, as avg does in SQL and in a citation.
func (p part) mean() term {
	rows := p.rows()
	filled := where(rows, func(row int) bool { return !p.At(row, p.column).IsNull() })
	return p.aggregate("avg", rows, float64(len(filled)))
}

func (p part) aggregate(function string, rows []int, divisor float64) term {
	_, isRanked := p.subject.on(byRank)
	mayLackRows := len(rows) > 1 && !p.IsWhole() && !isRanked
	if len(rows) == 0 || mayLackRows {
		return noTerm
	}
	total := 0.0
	for _, row := range rows {
		value, _ := p.At(row, p.column).Number() // NULL adds nothing.
		total += value
	}
	formula := func() string {
		cells := p.nameOf(p.column) + p.rowNumbers(rows)
		if len(rows) == 1 {
			return cells
		}
		return function + "(" + cells + ")"
	}
	return term{total / divisor, formula, p.ID}
}

// nameOf writes a column as a citation does.
func (s *sheet) nameOf(column int) string { return s.ID + "." + s.Columns[column].Name }

// rowNumbers writes rows as a citation does.
func (s *sheet) rowNumbers(rows []int) string {
	if len(rows) == len(s.Rows) {
		return ""
	}
	var runs []string
	for first := 0; first < len(rows); {
		last := first
		for last+1 < len(rows) && rows[last+1] == rows[last]+1 {
			last++
		}
		run := strconv.Itoa(rows[first] + 1)
		if last > first {
			run += ":" + strconv.Itoa(rows[last]+1)
		}
		runs = append(runs, run)
		first = last + 1
	}
	return "[" + strings.Join(runs, ",") + "]"
}
