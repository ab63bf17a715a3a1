package charts

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
)

func TestTheFontHasEveryScriptPromised(t *testing.T) {
	for _, r := range "éñßøłşőĐẵЖїΩ订單とカ서−…€" {
		glyph, err := typeface().GlyphIndex(nil, r)
		require.NoError(t, err)
		assert.NotZero(t, glyph, string(r))
	}
}

func TestBarsStartAtZero(t *testing.T) {
	s := of("bar", "team score", "A|100", "B|104").scene(t)
	bars := s.plotted(0)
	height := func(bar shape) float64 { return bar.points[0].y - bar.points[2].y }
	assert.InDelta(t, 1.04, height(bars[1])/height(bars[0]), 1e-9)
}

func TestABandMarksWhatLiesOutsideIt(t *testing.T) {
	e := of("line", "week value low high", "1|50||", "2|51|45|55", "3|30|45|55", "4||45|55", "5|52|46|90")
	e.Series, e.Band = "", []string{"low", "high"}
	s := e.scene(t)

	line := slices.IndexFunc(s.shapes, func(shape shape) bool { return shape.thickness == lineThickness })
	marks := slices.DeleteFunc(slices.Clone(s.shapes), func(shape shape) bool { return shape.radius != outsideRadius })
	require.Len(t, marks, 1)
	assert.Equal(t, s.shapes[line].points[2], marks[0].points[0])
	assert.True(t, slices.ContainsFunc(s.texts, func(t text) bool { return t.words == "80" }), "the axis takes the band in")

	e.Kind = "bar"
	assert.ErrorContains(t, Check(e.ChartSpec, e.query), "goes with one line")
}

func TestAPiesTailIsFolded(t *testing.T) {
	s := of("pie", "x y", "a|50", "b|30", "c|14", "Other|3", "d|1", "e|1", "f|1").scene(t)
	assert.Equal(t, s.find("Other (4)").y, s.find("6.0%").y)
}

func TestLabelsStayText(t *testing.T) {
	var drawn strings.Builder
	e := of("bar", "x y", "</text><script>\x00&\ufffe|1")
	require.NoError(t, Draw(&drawn, e.ChartSpec, e.query, SVG, Look{Theme: Dark}))
	assert.NotContains(t, drawn.String(), "<script")
	assert.NoError(t, xml.Unmarshal([]byte(drawn.String()), new(any)))
}

func TestValuesAreFormatted(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 0.1834: "0.183", 7: "7", 42.567: "42.57", 512.34: "512.3",
		-12345.6: "−12.35k", 987654: "987.7k", 1.25e9: "1.25B",
	} {
		assert.Equal(t, want, formatValue(value))
	}
}

func TestWhatWouldMisleadIsRefused(t *testing.T) {
	truncated, missing := of("bar", "x y", "a|1"), of("bar", "x y", "a|1")
	truncated.query.Truncated, missing.Y = true, []string{"z"}
	ranking := func(i int) string { return dayNumber(i*7%61) + "|1" }
	for _, c := range []struct {
		says string
		example
	}{
		{"aggregate further", truncated},
		{`no column "z"; its columns are x, y`, missing},
		{"several rows have the same x", of("line", "x:date y", "2025-01-01|1", "2025-01-01|2")},
		{"several rows have the same x", of("bar", "x y", "a|1", "a|2")},
		{"negative values", of("pie", "x y", "a|1", "b|-1")},
		{"the total of the others", of("pie", "x y", "a|1", "b|2", "Total|3")},
		{"not a number", of("bar", "x y", "a|NaN")},
		{"needs numbers or dates", of("scatter", "x y", "a|1", "b|2")},
		{"NULL in some rows", of("line", "x:date y", "2025-01-01|1", "|2")},
		{"every y is NULL", of("line", "x y", "a|")},
		{"has no rows", of("bar", "x y")},
		{"kind must be", of("donut", "x y", "a|1")},
		{"ORDER BY and LIMIT", of("bar", "x y", formatted(61, "c%d|1")...)},
		{"ORDER BY x if it is a period", of("bar", "x:date y", numbered(61, ranking)...)},
		{"told apart by colour", of("line", "x y s", formatted(9, "a|1|%d")...)},
		{"too many bars", of("bar", "x:date y", days(801)...)},

		{"a pie has no right axis", of("pie", "x y z", "a|1|2").withRight("z")},
		{"a scatter has no right axis", of("scatter", "x:number y z", "1|1|2").withRight("z")},
		{"a heatmap has no right axis", of("heatmap", "x y s z", "a|1|b|2").withRight("z")},
		{`no column "w"`, of("bar", "x y", "a|1").withRight("w")},
		{"z has several values for one x", of("bar", "x y s z", "a|1|p|2", "a|1|q|3").withRight("z")},
		{"z is NULL in every row", of("bar", "x y z", "a|1|").withRight("z")},
		{"told apart by colour", of("bar", "x y s z", formatted(8, "a|1|%d|2")...).withRight("z")},

		{"x across and series down", of("heatmap", "x y", "a|1")},
		{"GROUP BY both", of("heatmap", "x y s", "a|1|b", "a|2|b")},
		{"GROUP BY it", wide("x a b", "p|1|2", "p|3|4")},
		{"room for 60 across", of("heatmap", "x y s", formatted(61, "%d|1|a")...)},
		{"room for 100 down", of("heatmap", "x y s", formatted(101, "a|1|%d")...)},
		{"NULL in some rows", of("heatmap", "x:whole y s", "0|1|a", "|1|b")},
		{"every y is NULL", wide("x a b", "p||")},
	} {
		assert.ErrorContains(t, Check(c.ChartSpec, c.query), c.says)
	}
}

func TestAStoredChartIsDrawnThoughANewOneIsRefused(t *testing.T) {
	shuffled := numbered(300, func(i int) string { return dayNumber(i*7%300) + "|1" })
	for name, e := range map[string]example{
		"bars over text dates":      of("bar", "x y", shuffled...),
		"bars over dates":           of("bar", "x:date y", shuffled...),
		"a scatter over text dates": of("scatter", "x y", shuffled...),
		"a scatter over text":       of("scatter", "x y", "10|1", "9.5|2", "10|3"),
		"one instant in two zones":  of("bar", "x:timestamp y", over("2025-01-01 02:00+02", "2025-01-01 01:00+01")...),
	} {
		t.Run(name, func(t *testing.T) {
			require.Error(t, Check(e.ChartSpec, e.query))
			s := e.scene(t)
			requireLegible(t, s)
			assert.GreaterOrEqual(t, len(s.plotted(0)), len(e.query.Kept))
		})
	}
}

func TestTheLargestResultMakesABoundedChart(t *testing.T) {
	const mostTexts = 100
	start, long := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), strings.Repeat("word ", 50)
	for kind, x := range map[string]func(i int) string{
		"text":   func(i int) string { return fmt.Sprint(i, long) },
		"number": func(i int) string { return fmt.Sprint(i * i) },
		"date":   func(i int) string { return dayNumber(i * 200) },
		"timestamp": func(i int) string {
			zone := time.FixedZone("", i%24*1800)
			return start.Add(time.Duration(i*i) * time.Second).In(zone).Format(time.RFC3339)
		},
	} {
		rows := numbered(analyst.MaxKeptRows, func(i int) string { return fmt.Sprintf("%s|%d|%d", x(i), i%97, i/5000) })
		for _, chart := range []string{"line", "bar", "scatter"} {
			s := of(chart, "x:"+kind+" y s", rows...).scene(t)
			assert.Less(t, len(s.texts), mostTexts, "%s over %s", chart, kind)
			assert.Less(t, s.width*s.height, 2e6, "%s over %s", chart, kind)
			require.NoError(t, s.writeSVG(io.Discard))
		}
	}
}

func TestTheLongestJaggedLineIsSoonDrawn(t *testing.T) {
	// The limit is many times what the drawing needs, and a fraction of what one unbroken path would.
	const limit = 20 * time.Second
	e := of("line", "x y", numbered(analyst.MaxKeptRows, func(i int) string { return fmt.Sprint(i, "|", i*i%97) })...)
	start := time.Now()
	e.draw(t, PNG, Look{Theme: Light})
	assert.Less(t, time.Since(start), limit)
}
