package charts

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"analyst"
)

const (
	maxCategories = 60
	// maxSlots is how many bars, and gaps for bars, a date axis has room for.
	maxSlots      = 800
	maxLabelBytes = 200
)

// data is a result as a chart sees it.
type data struct {
	kind, title, xName, yName, yColumn string
	// An x is a place among categories, unless there is an axis.
	categories []string
	axis       axis
	series     []series
}

type series struct {
	name string
	// points are in the order of x. NULLs have no point.
	points []point
}

type point struct{ x, y float64 }

func (d data) isBars() bool { return d.kind == "bar" || d.isStacked() }

func (d data) isStacked() bool { return d.kind == "stacked_bar" }

func readData(spec analyst.ChartSpec, query analyst.Query) (data, error) {
	if err := checkSpec(spec, query); err != nil {
		return data{}, err
	}
	columns, err := findColumns(query, slices.Concat([]string{spec.X, cmp.Or(spec.Series, spec.X)}, spec.Y))
	if err != nil {
		return data{}, err
	}
	d := data{kind: spec.Kind, title: label(&spec.Title), xName: heading(spec.X), yColumn: spec.Y[0], yName: label(&spec.YLabel)}
	if spec.YLabel == "" && len(spec.Y) == 1 {
		d.yName = heading(spec.Y[0])
	}
	xs, err := d.readX(query, columns[0])
	if err != nil {
		return d, err
	}
	for i, column := range columns[2:] {
		for r, row := range query.Kept {
			name := heading(spec.Y[i])
			if spec.Series != "" {
				name = label(row[columns[1]])
			}
			if err := d.add(name, xs[r], row[column], spec.Y[i]); err != nil {
				return d, err
			}
		}
	}
	return d, d.finish(spec)
}

func checkSpec(spec analyst.ChartSpec, query analyst.Query) error {
	switch {
	case !slices.Contains(analyst.ChartKinds, spec.Kind):
		return fmt.Errorf("kind must be one of %s", strings.Join(analyst.ChartKinds, ", "))
	case query.Error != nil:
		return fmt.Errorf("%s failed, so it has no rows", query.ID)
	case query.Truncated:
		return fmt.Errorf("%s has %s, and a chart of the first of them would mislead; aggregate further in SQL", query.ID, query.CountRows())
	case len(query.Kept) == 0:
		return fmt.Errorf("%s has no rows", query.ID)
	case len(spec.Y) == 0:
		return errors.New("y must name at least one column")
	case len(spec.Y) > 1 && spec.Series != "":
		return errors.New("give several y columns or a series column, not both")
	case spec.Kind == "pie" && (len(spec.Y) > 1 || spec.Series != ""):
		return errors.New("a pie takes one y column and no series; use stacked_bar for more")
	}
	return nil
}

func findColumns(query analyst.Query, wanted []string) (columns []int, err error) {
	var names []string
	for _, column := range query.Columns {
		names = append(names, column.Name)
	}
	for _, name := range wanted {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("%s has no column %q; its columns are %s", query.ID, analyst.Clip(name, 100), analyst.Clip(strings.Join(names, ", "), 2000))
		}
		if slices.Contains(names[i+1:], name) {
			return nil, fmt.Errorf("%s has two columns named %q; give each its own name in SQL", query.ID, name)
		}
		columns = append(columns, i)
	}
	return columns, nil
}

// readX places each row. Dates are always to scale; numbers are too, except under bars, where they are usually ids.
func (d *data) readX(query analyst.Query, column int) (xs []float64, err error) {
	var texts []string
	for _, row := range query.Kept {
		if row[column] != nil {
			texts = append(texts, *row[column])
		}
	}
	name := query.Columns[column].Name
	if d.kind != "pie" && len(texts) > 0 {
		if d.axis, xs = readDates(texts); d.axis == nil && !d.isBars() {
			d.axis, xs = readNumbers(texts)
		}
	}
	switch {
	case d.axis != nil && len(texts) < len(query.Kept):
		return nil, fmt.Errorf("%s is NULL in some rows, which have no place on its axis; filter them out in SQL", name)
	case d.axis != nil:
		return xs, nil
	case d.kind == "scatter":
		return nil, fmt.Errorf("a scatter chart needs numbers or dates in x, and %s has others; use bar", name)
	}
	places := map[string]int{}
	for _, row := range query.Kept {
		key := "" // NULL
		if row[column] != nil {
			key = "=" + *row[column]
		}
		if _, known := places[key]; !known {
			places[key], d.categories = len(d.categories), append(d.categories, label(row[column]))
		}
		xs = append(xs, float64(places[key]))
	}
	if len(d.categories) > maxCategories && d.kind != "pie" {
		return nil, fmt.Errorf("%s has %d values, and at most %d can be labelled; keep the largest with ORDER BY and LIMIT", name, len(d.categories), maxCategories)
	}
	return xs, nil
}

func (d *data) add(name string, x float64, cell *string, column string) error {
	i := slices.IndexFunc(d.series, func(s series) bool { return s.name == name })
	if i < 0 {
		if i = len(d.series); i == maxSeries {
			return fmt.Errorf("at most %d series can be told apart by colour; fold the smallest into 'Other' in SQL", maxSeries)
		}
		d.series = append(d.series, series{name: name})
	}
	y, ok := math.NaN(), cell == nil
	if !ok {
		y, ok = parseNumber(*cell)
	}
	if !ok {
		return fmt.Errorf("%s has %q, which is not a number; y takes columns of numbers, so cast it in SQL", column, analyst.Clip(*cell, 40))
	}
	d.series[i].points = append(d.series[i].points, point{x, y})
	return nil
}

// finish puts the points in order, and refuses those that cannot stand together.
func (d *data) finish(spec analyst.ChartSpec) error {
	for i := range d.series {
		points := d.series[i].points
		slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		for j := 1; j < len(points) && d.kind != "scatter"; j++ {
			if points[j].x == points[j-1].x {
				return fmt.Errorf("several rows have the same %s; GROUP BY it in SQL, or name the column that tells them apart as series", spec.X)
			}
		}
		d.series[i].points = slices.DeleteFunc(points, func(p point) bool { return math.IsNaN(p.y) })
	}
	low, high := d.yRange()
	switch xs := d.xs(); {
	case len(xs) == 0:
		return errors.New("every y is NULL")
	case d.kind == "pie" && (low < 0 || high == 0):
		return errors.New("a pie cannot show negative values, or only zeros; use bar")
	case d.kind == "pie" && d.series[0].hasTotal(d.categories):
		return errors.New("one row is the total of the others, and would take half of the pie; leave it out in SQL")
	case d.isBars() && ((xs[len(xs)-1]-xs[0])/slices.Min(gaps(xs))+1)*float64(d.barsAbreast()) > maxSlots:
		return errors.New("there are too many bars to see; use line, or a longer period such as the month")
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)total|\ball\b|^\(null\)$`)

// hasTotal looks for the row that ROLLUP adds.
func (s series) hasTotal(categories []string) bool {
	sum := 0.0
	for _, p := range s.points {
		sum += p.y
	}
	return len(s.points) > 2 && slices.ContainsFunc(s.points, func(p point) bool {
		return math.Abs(2*p.y-sum) < sum/1000 && totalLabel.MatchString(categories[int(p.x)])
	})
}

// xs returns every x that has a point, in order.
func (d data) xs() (xs []float64) {
	for _, s := range d.series {
		for _, p := range s.points {
			xs = append(xs, p.x)
		}
	}
	slices.Sort(xs)
	return slices.Compact(xs)
}

// gaps returns the distances between neighbours, or 1 if there are none.
func gaps(xs []float64) (apart []float64) {
	for i := 1; i < len(xs); i++ {
		apart = append(apart, xs[i]-xs[i-1])
	}
	if len(apart) == 0 {
		return []float64{1}
	}
	return apart
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && math.Abs(value) < 1e100
}
