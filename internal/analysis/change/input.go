package change

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"analyst"
)

const (
	before, after = 0, 1
	maxDimensions = 10
	// Within these sizes, no ratio or square of the numbers overflows.
	smallest, largest = 1e-50, 1e50
)

var periodNames = []string{before: "before", after: "after"}

// amount is a metric's value and base in each period.
type amount struct {
	value, base [2]float64
}

func (a *amount) add(other amount) {
	for period := range a.value {
		a.value[period] += other.value[period]
		a.base[period] += other.base[period]
	}
}

func (a amount) minus(part amount) amount {
	for period := range a.value {
		a.value[period] -= part.value[period]
		a.base[period] -= part.base[period]
	}
	return a
}

// leaf is one combination of all dimensions. Its path has the place of its value in each.
type leaf struct {
	amount
	path []int
}

type dimension struct {
	name   string
	values []*string
	places map[string]int
}

func (d *dimension) place(value *string) int {
	key := "" // NULL
	if value != nil {
		key = "=" + *value
	}
	place, known := d.places[key]
	if !known {
		place, d.places[key], d.values = len(d.values), len(d.values), append(d.values, value)
	}
	return place
}

// input is a result, added up by leaf and by day.
type input struct {
	ratio      bool
	dimensions []*dimension
	leaves     []leaf
	total      amount
	// days has each period's amounts by days since 1970.
	days [2]map[int]*amount
}

func columnOf(query analyst.Query, name string) int {
	return slices.IndexFunc(query.Columns, func(c analyst.Column) bool { return strings.EqualFold(c.Name, name) })
}

// HasShape reports whether a result has the columns that Explain needs.
func HasShape(query analyst.Query) bool {
	return columnOf(query, "period") >= 0 && columnOf(query, "value") >= 0
}

// Added returns the place of the period, and those of the columns that Explain adds up within each period.
func Added(query analyst.Query) (period int, measures []int) {
	measures = []int{columnOf(query, "value")}
	if base := columnOf(query, "base"); base >= 0 {
		measures = append(measures, base)
	}
	return columnOf(query, "period"), measures
}

func read(query analyst.Query) (*input, error) {
	switch {
	case query.Truncated:
		return nil, fmt.Errorf("the result has %s, and a cause found in part of them could be wrong; "+
			"coarsen it: GROUP BY fewer dimensions, fold rare values into 'other', or leave out date", query.CountRows())
	case !HasShape(query):
		return nil, errors.New("the query needs a column period ('before' or 'after') and a column value; " +
			"base and date are optional")
	}
	period, value := columnOf(query, "period"), columnOf(query, "value")
	base, date := columnOf(query, "base"), columnOf(query, "date")
	in := &input{ratio: base >= 0, days: [2]map[int]*amount{{}, {}}}
	var columns []int
	for i, column := range query.Columns {
		if columnOf(query, column.Name) != i {
			return nil, fmt.Errorf("two columns are named %q; give each its own name", column.Name)
		}
		if !slices.Contains([]int{period, value, base, date, columnOf(query, firstDay), columnOf(query, lastDay)}, i) {
			columns = append(columns, i)
			in.dimensions = append(in.dimensions, &dimension{name: column.Name, places: map[string]int{}})
		}
	}
	if len(columns) > maxDimensions {
		return nil, fmt.Errorf("the query has %d dimensions; the limit is %d", len(columns), maxDimensions)
	}

	var seen [2]bool
	leaves := map[[maxDimensions]int]int{}
	for _, row := range query.Kept {
		which := periodOf(row[period])
		if which < 0 {
			return nil, fmt.Errorf("period must be 'before' or 'after' in every row, not %q; filter out other dates",
				analyst.Clip(text(row[period]), 40))
		}
		seen[which] = true
		var a amount
		var err error
		if a.value[which], err = number(row, value, "value"); err != nil {
			return nil, err
		}
		if a.base[which], err = number(row, base, "base"); err != nil {
			return nil, err
		}
		if err := in.addDay(row, date, which, a); err != nil {
			return nil, err
		}
		var path [maxDimensions]int
		for i, column := range columns {
			path[i] = in.dimensions[i].place(row[column])
		}
		if _, known := leaves[path]; !known {
			leaves[path], in.leaves = len(in.leaves), append(in.leaves, leaf{path: path[:len(columns)]})
		}
		in.leaves[leaves[path]].add(a)
		in.total.add(a)
	}
	for which, name := range periodNames {
		if !seen[which] || in.ratio && in.total.base[which] == 0 {
			return nil, fmt.Errorf("the period %q has no rows, or no base; check its dates against the data", name)
		}
	}
	return in, nil
}

// periodOf returns before, after, or -1.
func periodOf(cell *string) int {
	return slices.Index(periodNames, strings.ToLower(strings.TrimSpace(text(cell))))
}

func text(cell *string) string {
	if cell == nil {
		return "NULL"
	}
	return *cell
}

// number takes NULL as 0, as sum does.
func number(row analyst.Row, column int, name string) (float64, error) {
	if column < 0 || row[column] == nil {
		return 0, nil
	}
	value, err := strconv.ParseFloat(*row[column], 64)
	if err != nil || math.IsNaN(value) || name == "base" && value < 0 {
		return 0, fmt.Errorf("%s has %q; value must be a number, and base a number that is not negative",
			name, analyst.Clip(*row[column], 40))
	}
	if size := math.Abs(value); size > largest || size != 0 && size < smallest {
		return 0, fmt.Errorf("%s has %q; a number must be 0, or from %g to %g in size; round or rescale it",
			name, analyst.Clip(*row[column], 40), smallest, largest)
	}
	return value, nil
}

// parseDay reads a date, or the date of a timestamp.
func parseDay(text string) (time.Time, error) {
	return time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
}

func (in *input) addDay(row analyst.Row, column, period int, a amount) error {
	if column < 0 {
		return nil
	}
	cell := text(row[column])
	date, err := parseDay(cell)
	if err != nil {
		return fmt.Errorf("date must be a date in every row, not %q", analyst.Clip(cell, 40))
	}
	day := dayOf(date)
	if in.days[period][day] == nil {
		in.days[period][day] = &amount{}
	}
	in.days[period][day].add(a)
	return nil
}
