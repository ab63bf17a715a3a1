// Package results reads a session's results as numbers, for the checks that hold an answer to them.
package results

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"analyst"
)

// Set is the results that an answer may draw on, oldest first.
type Set []*Result

// Result is a query that ran. Only its shown rows count, since the model has seen no others.
type Result struct {
	*analyst.Query
	meanings func() []Meaning
	// sources are set for a scratch query.
	sources []*Result
}

// Of leaves out the queries that failed.
func Of(queries []analyst.Query) (set Set) {
	for i := range queries {
		if query := &queries[i]; query.Error == nil {
			result := &Result{Query: query}
			result.sources = set.Sources(query)
			result.meanings = sync.OnceValue(result.readMeanings)
			set = append(set, result)
		}
	}
	return set
}

// Named returns the result with an id, or nil.
func (s Set) Named(id string) *Result {
	for _, result := range s {
		if strings.EqualFold(result.ID, id) {
			return result
		}
	}
	return nil
}

// IsWhole reports whether every row is shown. The total of a first page is no total.
func (r *Result) IsWhole() bool { return !r.Truncated && r.RowCount == len(r.Rows) }

// AllRows returns the places of the shown rows.
func (r *Result) AllRows() []int {
	rows := make([]int, len(r.Rows))
	for row := range rows {
		rows[row] = row
	}
	return rows
}

// ColumnNamed returns a column's place, or -1. Case counts only where it must.
func (r *Result) ColumnNamed(name string) int {
	if place := slices.IndexFunc(r.Columns, func(c analyst.Column) bool { return c.Name == name }); place >= 0 {
		return place
	}
	return slices.IndexFunc(r.Columns, func(c analyst.Column) bool { return strings.EqualFold(c.Name, name) })
}

// Cell is one place in a result.
type Cell struct {
	Result      *Result
	Row, Column int
}

// At returns a cell. Both places count from 0.
func (r *Result) At(row, column int) Cell { return Cell{r, row, column} }

// IsNull reports whether the cell holds NULL.
func (c Cell) IsNull() bool { return c.Result.Rows[c.Row][c.Column] == nil }

// Text is empty for NULL.
func (c Cell) Text() string {
	if c.IsNull() {
		return ""
	}
	return *c.Result.Rows[c.Row][c.Column]
}

// Header is the cell's column.
func (c Cell) Header() analyst.Column { return c.Result.Columns[c.Column] }

// Meaning is that of the cell's column.
func (c Cell) Meaning() Meaning { return c.Result.Meaning(c.Column) }

// longestNumber is in bytes. Longer text is not parsed.
const longestNumber = 500

var (
	money      = regexp.MustCompile(`^-?\$\d{1,3}(,\d{3})*(\.\d+)?$`)
	moneySigns = strings.NewReplacer("$", "", ",", "")
)

// Number returns the cell's value, if it is a finite number. Text may be one too, as SQLite's often is.
func (c Cell) Number() (float64, bool) {
	text := c.Text()
	if len(text) > longestNumber || c.Header().IsTemporal() {
		return 0, false
	}
	if strings.Contains(text, "$") && money.MatchString(text) {
		text = moneySigns.Replace(text)
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}
