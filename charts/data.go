package charts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"analyst"
)

// data is a result as every chart but the heatmap sees it.
type data struct {
	kind          string
	x             column
	yName, y2Name string
	// An x is a place among categories, unless there is an axis.
	categories []string
	axis       axis
	// sequence is set if the result's xs only rise or only fall.
	sequence bool
	// series stand against the left axis, and right against the other.
	series, right []series
	band          []bounds
	// These follow the numbers of each axis.
	leftSign, rightSign string
	// repeats is set if a series has two rows at one x.
	repeats bool
	// hasLegend is unset where yName says all that a legend would.
	hasLegend bool
}

type series struct {
	name string
	// points are in the order of x. NULLs have no point.
	points []point
}

type point struct{ x, y float64 }

func (p point) isNull() bool { return math.IsNaN(p.y) }

func (d data) isBars() bool { return d.kind == kindBar || d.isStacked() }

func (d data) isStacked() bool { return d.kind == kindStackedBar }

func readData(spec analyst.ChartSpec, query analyst.Query) (data, error) {
	c, err := readColumns(spec, query)
	if err != nil {
		return data{}, err
	}

	d := data{
		kind: spec.Kind, x: c.x, yName: unit(spec.YLabel, c.y), y2Name: unit(spec.Y2Label, c.y2),
		hasLegend: spec.Series != "" || len(c.y)+len(c.y2) > 1,
	}
	xs := d.placeRows(c.series)
	for _, y := range c.y {
		if err := d.addLeft(xs, y, c.series); err != nil {
			return data{}, err
		}
	}
	for _, y := range c.y2 {
		if err := d.addRight(xs, y); err != nil {
			return data{}, err
		}
	}
	if err := d.addBand(spec, query, xs); err != nil {
		return data{}, err
	}

	d.showPercentages(spec, query)
	d.sortPoints()
	return d, d.checkDrawable()
}

// placeRows settles whether x is to scale, and returns the x of every row.
func (d *data) placeRows(series column) (xs []float64) {
	x := readDimension(d.x)
	order := x.resultOrder(series)
	d.sequence = x.isSequence(order)

	d.axis = d.chooseAxis(x, order)
	if d.axis != nil {
		for _, value := range x.ofRow {
			xs = append(xs, x.ranks[value])
		}
		return xs
	}

	labels, places := x.arrange(order)
	d.categories = labels
	for _, place := range places {
		xs = append(xs, float64(place))
	}
	return xs
}

// chooseAxis returns nil for categories. Numbers under bars are usually ids, and dates out of order a ranking.
func (d data) chooseAxis(x dimension, order []int) axis {
	if d.kind == kindPie {
		return nil
	}
	if !d.isBars() {
		return x.axis
	}

	periods, isTime := x.axis.(timeAxis)
	if !isTime || !periods.regular {
		return nil
	}
	// Past maxCategories the labels are thinned, and then only time order tells which bar is which.
	if !slices.IsSortedFunc(order, x.ascending) && len(order) <= maxCategories {
		return nil
	}
	periods.underBars = true
	return periods
}

// addLeft adds a column as one series, or as one for each label in names.
func (d *data) addLeft(xs []float64, y, names column) error {
	values, err := y.numbers()
	if err != nil {
		return err
	}

	name := heading(y.Name)
	for row, value := range values {
		if names.Name != "" {
			name = label(names.cells[row])
		}
		i := slices.IndexFunc(d.series, func(s series) bool { return s.name == name })
		if i < 0 {
			i = len(d.series)
			d.series = append(d.series, series{name: name})
		}
		if i == maxSeries {
			return errTooManySeries
		}
		d.series[i].points = append(d.series[i].points, point{xs[row], value})
	}
	return nil
}

// addRight adds a column as one line. Where series gives an x several rows, they must agree on its value.
func (d *data) addRight(xs []float64, y column) error {
	values, err := y.numbers()
	if err != nil {
		return err
	}

	line := series{name: heading(y.Name)}
	known := map[float64]float64{}
	for row, value := range values {
		p := point{xs[row], value}
		earlier, seen := known[p.x]
		switch {
		case p.isNull():
		case !seen:
			known[p.x] = p.y
			line.points = append(line.points, p)
		case earlier != p.y:
			return fmt.Errorf("%s has several values for one %s, and y2 draws one line; "+
				"compute it for each %[2]s alone, with GROUP BY or a window", y.Name, d.x.Name)
		}
	}
	if len(line.points) == 0 {
		return fmt.Errorf("%s is NULL in every row; leave it out of y2", y.Name)
	}

	slices.SortFunc(line.points, byX)
	d.right = append(d.right, line)
	return nil
}

func byX(a, b point) int { return cmp.Compare(a.x, b.x) }

// sortPoints also drops the NULLs, once it has looked for repeats among them too.
func (d *data) sortPoints() {
	for i, s := range d.series {
		slices.SortStableFunc(s.points, byX)
		for j := 1; j < len(s.points); j++ {
			d.repeats = d.repeats || s.points[j].x == s.points[j-1].x
		}
		d.series[i].points = slices.DeleteFunc(s.points, point.isNull)
	}
}

// xs returns every x that has a point, in order.
func (d data) xs() (xs []float64) {
	for _, s := range slices.Concat(d.series, d.right) {
		for _, p := range s.points {
			xs = append(xs, p.x)
		}
	}
	slices.Sort(xs)
	return slices.Compact(xs)
}

// slots is how many places x has for bars, the empty ones too.
func (d data) slots() int {
	if periods, isTime := d.axis.(timeAxis); isTime {
		return periods.slots()
	}
	return len(d.categories)
}
