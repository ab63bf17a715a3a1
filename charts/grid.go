package charts

import (
	"fmt"
	"math"
	"slices"

	"analyst"
)

const (
	// maxAcross holds five years of months, or a year of weeks, in the widest page.
	maxAcross = 60
	// maxDown holds a quarter's daily cohorts.
	maxDown = 100
)

// grid is a result as a heatmap sees it.
type grid struct {
	valueName, acrossName, downName string
	across, down                    []string
	// cells has none for a NULL.
	cells []cell
}

type cell struct {
	across, down int
	value        float64
}

// edge is the labels along one side of a grid, and each row's place among them.
type edge struct {
	labels []string
	places []int
}

func readGrid(spec analyst.ChartSpec, query analyst.Query) (grid, error) {
	c, err := readColumns(spec, query)
	if err != nil {
		return grid{}, err
	}

	g := grid{valueName: unit(spec.YLabel, c.y)}
	if spec.Series == "" {
		err = g.readWide(c)
	} else {
		err = g.readLong(c)
	}
	if err != nil {
		return grid{}, err
	}

	g.cells = slices.DeleteFunc(g.cells, func(c cell) bool { return math.IsNaN(c.value) })
	if len(g.cells) == 0 {
		return grid{}, errAllNull
	}
	return g, nil
}

// readLong takes a cell from each row: x across, and series down.
func (g *grid) readLong(c columns) error {
	across, err := readEdge(c.x, c.series, maxAcross, "across")
	if err != nil {
		return err
	}
	down, err := readEdge(c.series, c.x, maxDown, "down")
	if err != nil {
		return err
	}
	values, err := c.y[0].numbers()
	if err != nil {
		return err
	}

	g.across, g.acrossName = across.labels, heading(c.x.Name)
	g.down, g.downName = down.labels, heading(c.series.Name)
	taken := map[cell]bool{}
	for row, value := range values {
		place := cell{across: across.places[row], down: down.places[row]}
		if taken[place] {
			return fmt.Errorf("several rows have the same %s and %s; GROUP BY both in SQL", c.x.Name, c.series.Name)
		}
		taken[place] = true
		g.cells = append(g.cells, cell{place.across, place.down, value})
	}
	return nil
}

// readWide takes a row of cells from each row: x down, and the y columns across.
func (g *grid) readWide(c columns) error {
	down, err := readEdge(c.x, c.series, maxDown, "down")
	if err != nil {
		return err
	}
	if len(down.labels) < len(down.places) {
		return fmt.Errorf("several rows have the same %s; GROUP BY it in SQL", c.x.Name)
	}

	g.down, g.downName = down.labels, heading(c.x.Name)
	for across, y := range c.y {
		values, err := y.numbers()
		if err != nil {
			return err
		}
		g.across = append(g.across, heading(y.Name))
		for row, value := range values {
			g.cells = append(g.cells, cell{across, down.places[row], value})
		}
	}
	return nil
}

// readEdge sorts numbers and dates, and keeps text in the result's order.
func readEdge(c, other column, limit int, direction string) (edge, error) {
	if c.hasNull() && (c.holdsDates() || c.IsNumeric()) {
		return edge{}, nullOnAxis(c)
	}
	d := readDimension(c)
	if len(d.labels) > limit {
		return edge{}, fmt.Errorf("%s has %d values, and a heatmap has room for %d %s; "+
			"use a longer period or wider buckets, or keep fewer with WHERE", c.Name, len(d.labels), limit, direction)
	}

	order := d.resultOrder(other)
	if d.axis != nil {
		order = d.sortedBy(d.ascending)
	}
	labels, places := d.arrange(order)
	return edge{labels, places}, nil
}

func (g grid) valueRange() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, c := range g.cells {
		low, high = min(low, c.value), max(high, c.value)
	}
	return low, high
}
