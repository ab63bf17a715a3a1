package charts

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"analyst"
)

// How much of the warehouse's text a refusal quotes, in bytes.
const (
	quotedCell  = 40
	quotedName  = 100
	quotedNames = 2000
)

// column is a column of a result, with its cell of every row.
type column struct {
	analyst.Column
	cells []*string
}

func findColumn(query analyst.Query, name string) (column, error) {
	var names []string
	for _, c := range query.Columns {
		names = append(names, c.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return column{}, fmt.Errorf("%s has no column %q; its columns are %s",
			query.ID, analyst.Clip(name, quotedName), analyst.Clip(strings.Join(names, ", "), quotedNames))
	}
	if slices.Contains(names[i+1:], name) {
		return column{}, fmt.Errorf("%s has two columns named %q; give each its own name in SQL", query.ID, name)
	}

	found := column{Column: query.Columns[i]}
	for _, row := range query.Kept {
		found.cells = append(found.cells, row[i])
	}
	return found, nil
}

func (c column) holdsDates() bool {
	return c.Kind == analyst.KindDate || c.Kind == analyst.KindTimestamp
}

func (c column) hasNull() bool { return slices.Contains(c.cells, nil) }

// numbers reads the column as values to draw. NULL is NaN.
func (c column) numbers() ([]float64, error) {
	values := make([]float64, len(c.cells))
	for row, cell := range c.cells {
		if cell == nil {
			values[row] = math.NaN()
			continue
		}
		value, ok := parseNumber(*cell)
		if !ok {
			return nil, fmt.Errorf("%s has %q, which is not a number; y takes columns of numbers, so cast it in SQL",
				c.Name, analyst.Clip(*cell, quotedCell))
		}
		values[row] = value
	}
	return values, nil
}

// distinct returns the column's different cells as they first appear, and which of them each row has.
func (c column) distinct() (cells []*string, ofRow []int) {
	known := map[string]int{}
	for _, cell := range c.cells {
		key := "NULL"
		if cell != nil {
			key = "=" + *cell
		}
		if _, seen := known[key]; !seen {
			known[key] = len(cells)
			cells = append(cells, cell)
		}
		ofRow = append(ofRow, known[key])
	}
	return cells, ofRow
}

// parseAll reads every cell, or returns nil if one is NULL or cannot be read.
func parseAll[T any](cells []*string, parse func(string) (T, bool)) (values []T) {
	for _, cell := range cells {
		if cell == nil {
			return nil
		}
		value, ok := parse(*cell)
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}
