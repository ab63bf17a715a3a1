package charts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// The kinds of chart, as analyst.ChartKinds lists them.
const (
	kindBar        = "bar"
	kindStackedBar = "stacked_bar"
	kindLine       = "line"
	kindPie        = "pie"
	kindScatter    = "scatter"
	kindHeatmap    = "heatmap"
)

// columns are those that a spec names. Without a series, every row has NULL for it.
type columns struct {
	x, series column
	y, y2     []column
}

// readColumns finds a spec's columns, if the spec makes sense and the query is whole.
func readColumns(spec analyst.ChartSpec, query analyst.Query) (columns, error) {
	if err := checkSpec(spec, query); err != nil {
		return columns{}, err
	}

	names := slices.Concat([]string{spec.X}, spec.Y, spec.Y2)
	if spec.Series != "" {
		names = append(names, spec.Series)
	}
	var found []column
	for _, name := range names {
		c, err := findColumn(query, name)
		if err != nil {
			return columns{}, err
		}
		found = append(found, c)
	}

	afterY := found[1+len(spec.Y):]
	c := columns{x: found[0], y: found[1:][:len(spec.Y)], y2: afterY[:len(spec.Y2)]}
	if spec.Series == "" {
		c.series.cells = make([]*string, len(query.Kept))
	} else {
		c.series = found[len(found)-1]
	}
	return c, nil
}

func checkSpec(spec analyst.ChartSpec, query analyst.Query) error {
	takesY2 := spec.Kind == kindBar || spec.Kind == kindStackedBar || spec.Kind == kindLine
	switch {
	case !slices.Contains(analyst.ChartKinds, spec.Kind):
		return fmt.Errorf("kind must be one of %s", strings.Join(analyst.ChartKinds, ", "))
	case query.Error != nil:
		return fmt.Errorf("%s failed, so it has no rows", query.ID)
	case query.Truncated:
		return fmt.Errorf("%s has %s, and a chart of the first of them would mislead; aggregate further in SQL",
			query.ID, query.CountRows())
	case len(query.Kept) == 0:
		return fmt.Errorf("%s has no rows", query.ID)
	case len(spec.Y) == 0:
		return errors.New("y must name at least one column")
	case len(spec.Y) > 1 && spec.Series != "":
		return errors.New("give several y columns or a series column, not both")
	case spec.Kind != kindHeatmap && len(spec.Y)+len(spec.Y2) > maxSeries:
		return errTooManySeries
	case spec.Kind == kindHeatmap && len(spec.Y) > maxAcross:
		return fmt.Errorf("a heatmap has room for %d columns across; name fewer in y", maxAcross)
	case len(spec.Y2) > 0 && !takesY2:
		return fmt.Errorf("a %s has no right axis; leave y2 out, or use bar, stacked_bar or line", spec.Kind)
	case spec.Kind == kindPie && (len(spec.Y) > 1 || spec.Series != ""):
		return errors.New("a pie takes one y column and no series; use stacked_bar for more")
	case spec.Kind == kindHeatmap && len(spec.Y) == 1 && spec.Series == "":
		return errors.New("a heatmap takes x across and series down, or x down and several y columns across")
	}
	return nil
}

// unit names an axis by its label, or else by its only column.
func unit(given string, columns []column) string {
	if given == "" && len(columns) == 1 {
		return heading(columns[0].Name)
	}
	return label(&given)
}
