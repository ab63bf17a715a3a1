package charts

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestARightLineIsReadAgainstTheRightAxis(t *testing.T) {
	for _, kind := range []string{"bar", "stacked_bar", "line"} {
		e := of(kind, "x revenue margin", "a|500|2", "b|300|10").withRight("margin")
		e.Y2Label = "Margin (%)"
		s := e.scene(t)

		line := s.plotted(1)[0]
		assert.InDelta(t, s.find("2").y, line.points[0].y, 0.01)
		assert.InDelta(t, s.find("10").y, line.points[1].y, 0.01)
		assert.InDelta(t, s.find("500").y, s.find("10").y, 0.01)
		assert.Greater(t, s.find("10").x, line.points[1].x)
		assert.Less(t, s.find("Revenue (left)").x, s.find("Margin (right)").x)
		assert.Equal(t, s.width-margin, s.find("Margin (%)").x)
	}
}

func TestTheRowsOfSeveralSeriesMakeOneRightLine(t *testing.T) {
	s := of("stacked_bar", "x y s z", "a|1|p|5", "a|2|q|5", "b|1|p|", "b|2|q|7").withRight("z").scene(t)
	assert.Len(t, s.plotted(2)[0].points, 2)
}

func TestBothAxesHaveZeroOnOneLine(t *testing.T) {
	d := data{
		kind:   kindBar,
		series: []series{{points: []point{{0, -200}, {1, 400}}}},
		right:  []series{{points: []point{{0, 1}, {1, 7}}}},
	}
	left := d.leftTicks(usualIntervals)
	assert.Zero(t, left[2].at)
	assert.Zero(t, d.rightTicks(left)[2].at)
}

func TestTheRightAxisHoldsItsValuesOnTheLeftOnesGrid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		anySeries := func(side string) []series {
			size := math.Pow10(rapid.IntRange(-6, 12).Draw(t, side+" size"))
			value := func(i int) float64 { return size * float64(rapid.IntRange(-50, 50).Draw(t, fmt.Sprint(side, i))) }
			return []series{{points: []point{{0, value(0)}, {1, value(1)}}}}
		}
		kind := rapid.SampledFrom([]string{kindBar, kindLine}).Draw(t, "kind")
		d := data{kind: kind, series: anySeries("left"), right: anySeries("right")}

		left := d.leftTicks(usualIntervals)
		right := d.rightTicks(left)
		require.Len(t, right, len(left))
		share := scale(right[0].at, right[len(right)-1].at, 0, 1)
		for _, value := range d.rightValues() {
			require.InDelta(t, 0.5, share(value), 0.5+1e-9)
		}
	})
}
