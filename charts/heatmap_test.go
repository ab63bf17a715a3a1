package charts

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cellAt returns the colour where a column's label and a row's meet, and the value that is written there.
func (s *scene) cellAt(across, down string) (fill colour, value string) {
	x, y := s.find(across).x, s.find(down).y
	fill = s.paper
	for _, shape := range s.shapes {
		from, to := shape.points[0], shape.points[2]
		inside := func(p point) bool { return from.x < p.x && p.x < to.x && from.y < p.y && p.y < to.y }
		if !inside(point{x, y}) {
			continue
		}
		fill = shape.colour
		for _, t := range s.texts {
			if inside(t.point) {
				value = t.words
			}
		}
	}
	return fill, value
}

func TestBothFormsOfHeatmapPutEachValueInItsCell(t *testing.T) {
	for _, e := range []example{
		of("heatmap", "age y cohort", "M0|90|old", "M1|40|old", "M2|20|old", "M0|80|new", "M1||new"),
		wide("cohort m0 m1 m2", "old|90|40|20", "new|80||"),
	} {
		s := e.scene(t)
		for _, want := range []struct {
			across, down, value string
			fill                colour
		}{
			{"M0", "old", "90", Light.sequential.at(1)},
			{"M2", "old", "20", Light.sequential.at(0)},
			{"M0", "new", "80", Light.sequential.at(6.0 / 7)},
			{"M1", "new", "", Light.paper},
			{"M2", "new", "", Light.paper},
		} {
			fill, value := s.cellAt(want.across, want.down)
			assert.Equal(t, want.fill, fill)
			assert.Equal(t, want.value, value)
		}
	}
}

func TestAHeatmapSortsNumbersAndDatesButNotText(t *testing.T) {
	rows := []string{"10|1|2025-02-01", "2|1|2024-12-01", "9|1|2025-01-01"}
	e := of("heatmap", "x:whole y s:date", rows...)
	g, err := readGrid(e.ChartSpec, e.query)
	require.NoError(t, err)
	assert.Equal(t, []string{"2", "9", "10"}, g.across)
	assert.Equal(t, []string{"Dec 2024", "Jan 2025", "Feb 2025"}, g.down)

	e = of("heatmap", "x y s", rows...)
	g, err = readGrid(e.ChartSpec, e.query)
	require.NoError(t, err)
	assert.Equal(t, []string{"10", "2", "9"}, g.across)
}

func TestValuesOfBothSignsDivergeFromZero(t *testing.T) {
	s := wide("x a b c", "row|-5|0|10").scene(t)
	for across, share := range map[string]float64{"A": 0.25, "B": 0.5, "C": 1} {
		fill, _ := s.cellAt(across, "row")
		assert.Equal(t, Light.diverging.at(share), fill)
	}
	assert.Less(t, s.find("−10").y, s.find("A").y, "the legend gives the scale's end")
}

func TestTheSequentialScaleReadsWithoutHue(t *testing.T) {
	lightness := func(c colour) float64 {
		gray, _, _, _ := color.GrayModel.Convert(c).RGBA()
		return float64(gray)
	}
	for theme, direction := range map[*Theme]float64{&Light: -1, &Dark: 1} {
		previous := theme.paper
		for share := 0.0; share <= 1; share += 0.125 {
			next := theme.sequential.at(share)
			assert.Positive(t, direction*(lightness(next)-lightness(previous)))
			previous = next
		}
	}
}
