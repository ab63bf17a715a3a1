// Package tabular turns CSV files and Excel workbooks, as people save them, into clean tables.
//
// It never guesses in silence. What it leaves out or rewrites goes into a remark, and a column that could be read in
// two ways stays text, so that a sum over it fails where it might have been wrong.
package tabular

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"analyst"
)

const (
	// MaxColumns is far more than a table that people read has.
	MaxColumns = 2000
	// maxTables is for one sheet. Each takes a pass over the rows before it.
	maxTables = 30
)

// Table is one that was found in a file.
type Table struct {
	// Sheet is set in a workbook.
	Sheet   string
	Columns []Column
	Rows    int
	Remarks []Remark
	// Path is that of its rows: CSV with no header, in which each cell is empty or a plain literal of its type, and
	// each line ends in one further, empty field.
	Path string
	// LongestRow need be set, in bytes, only if it is over ReadBufferBytes.
	LongestRow int
}

// Column has a type of SQL's.
type Column struct {
	Name, Type string
}

// Remark says how something was read.
type Remark struct {
	// Column is empty in a remark on the whole table.
	Column string `json:"column,omitempty"`
	Text   string `json:"text"`
	// IsDoubt is set if a result could be wrong for whoever has not read the remark.
	IsDoubt bool `json:"is_doubt,omitempty"`
	// QuotesHeading is set if what it quotes is a title, a unit or a name, and not a row.
	QuotesHeading bool `json:"-"`
}

type remarks []Remark

func (r *remarks) say(format string, args ...any) {
	*r = append(*r, Remark{Text: fmt.Sprintf(format, args...)})
}

func (r *remarks) sayOfHeading(format string, args ...any) {
	*r = append(*r, Remark{Text: fmt.Sprintf(format, args...), QuotesHeading: true})
}

func (r *remarks) doubt(format string, args ...any) {
	*r = append(*r, Remark{Text: fmt.Sprintf(format, args...), IsDoubt: true})
}

// source is a text file or a sheet.
type source struct {
	// rows yields those that are not empty, from the start each time. A row's cells last until the next.
	rows iter.Seq2[row, error]
	// separator is zero for a sheet.
	separator rune
	// hasOneTable makes a further header a row like any other, whose columns then stay text.
	hasOneTable bool
}

// places names lines of a file or rows of a sheet, by the first few.
func (s source) places(lines ...int) string {
	const shown = 5
	noun := "line"
	if s.separator == 0 {
		noun = "row"
	}
	if len(lines) > 1 {
		noun += "s"
	}
	var numbers []string
	for _, line := range lines[:min(shown, len(lines))] {
		numbers = append(numbers, strconv.Itoa(line))
	}
	text := noun + " " + strings.Join(numbers, ", ")
	if len(lines) > shown {
		text += fmt.Sprintf(" and %d more", len(lines)-shown)
	}
	return text
}

// quote shows a piece of the file in a remark.
func quote(text string) string {
	const shownBytes = 80
	return strconv.Quote(analyst.Clip(analyst.OneLine(text), shownBytes))
}

// tables finds those of a source, the main one first, and writes their rows into a folder.
func (s source) tables(folder string) (tables []Table, err error) {
	for sides := 1; ; sides++ {
		head, err := s.head(1)
		if err != nil || len(head) == 0 {
			return tables, err
		}
		left, divide := s, findDivide(head)
		isLast := divide == 0 || sides == maxTables
		if !isLast {
			left, s = s.part(0, divide), s.part(divide, math.MaxInt)
		}
		found, err := left.stackedTables(folder)
		if err != nil {
			return nil, err
		}
		for _, table := range found {
			if sides > 1 || !isLast {
				table.Remarks = append(table.Remarks, Remark{Text: "The columns beside it are a separate table"})
			}
			tables = append(tables, table)
		}
		if isLast {
			slices.SortStableFunc(tables, func(a, b Table) int { return b.Rows*len(b.Columns) - a.Rows*len(a.Columns) })
			return tables, nil
		}
	}
}

// stackedTables may stand one below another.
func (s source) stackedTables(folder string) (tables []Table, err error) {
	var studies []*study
	for from := 1; from > 0; {
		s.hasOneTable = len(studies) == maxTables-1
		next, err := s.study(from)
		if err != nil {
			return nil, err
		}
		if next == nil {
			break
		}
		studies, from = append(studies, next), next.end
	}

	for i, found := range studies {
		if i+1 < len(studies) {
			found.remarkOnNext(studies[i+1])
		}
		table, err := found.write(folder)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}
