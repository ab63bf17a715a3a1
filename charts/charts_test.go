package charts

import (
	"bytes"
	"encoding/xml"
	"flag"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	"analyst/internal/testing/testrows"
)

var gallery = flag.String("gallery", "", "a folder to write the example charts to, to look at")

type example struct {
	analyst.ChartSpec
	query  analyst.Query
	narrow bool
}

// of charts the second column over the first, by the third if there is one.
func of(kind, columns string, rows ...string) example {
	names := append(strings.Fields(columns), "")
	return example{ChartSpec: analyst.ChartSpec{Kind: kind, X: names[0], Y: names[1:2], Series: names[2], Title: "A " + kind + " chart"}, query: testrows.Query("q1", columns, rows...)}
}

func numbered(count int, row func(i int) string) (rows []string) {
	for i := range count {
		rows = append(rows, row(i))
	}
	return rows
}

func dayNumber(i int) string {
	return time.Date(2025, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

var examples = map[string]example{
	"bar":      of("bar", "city net_revenue", "Zürich|1250300.5", "Москва|980000", "上海|2310000", "서울 とうきょう|-420000", "Đà Nẵng|75000", "|12000"),
	"sideways": of("bar", "product units", "Noise-cancelling over-ear headphones with a carrying case, in midnight blue|1204", "上海市浦东新区张江高科技园区的一家很长名字的公司|877", "Tent|-95"),
	"grouped": of("bar", "month orders status", numbered(24, func(i int) string {
		return fmt.Sprintf("2025-%02d-01|%d|%s", i/2+1, 20+(1-i%2)*(130+i*3), []string{"Completed", "Cancelled"}[i%2])
	})...),
	"stacked": of("stacked_bar", "quarter revenue region", numbered(18, func(i int) string {
		return fmt.Sprintf("%d-Q%d|%d|%s", 2024+i/12, i/3%4+1, 41000+i*i*97%23000, []string{"Europe", "APAC", "North America"}[i%3])
	})...),
	"gap":   of("line", "month signups", "2025-01|10", "2025-02|14", "2025-05|12", "2025-06|19", "2025-07|", "2025-08|16"),
	"daily": of("line", "day rate", numbered(400, func(i int) string { return fmt.Sprintf("%s|%.4f", dayNumber(i), 0.24+0.02*math.Sin(float64(i)/20)) })...),
	"pie":   of("pie", "country users", numbered(30, func(i int) string { return fmt.Sprintf("Country %d|%d", i+1, 90000/(i+1)/(i+1)+300) })...),
	"scatter": of("scatter", "price rating line", numbered(90, func(i int) string {
		return fmt.Sprintf("%d|%.2f|Line %d", 5+i*i%997, 2+math.Mod(float64(i)*0.37, 3), i%3)
	})...),
}

func (e example) scene(t require.TestingT) *scene {
	s, err := layOut(e.ChartSpec, e.query, Look{Light, e.narrow})
	require.NoError(t, err)
	return s
}

func (s *scene) find(words string) text {
	return s.texts[slices.IndexFunc(s.texts, func(t text) bool { return t.words == words })]
}

// requireLegible checks that every text is on the page, and clear of every other.
func requireLegible(t require.TestingT, s *scene) {
	box := func(a text) (left, top, right, bottom float64) {
		width := s.measure(a.words, a.size)
		return a.x - a.anchor*width, a.y - a.size/2, a.x + (1-a.anchor)*width, a.y + a.size/2
	}
	for i, a := range s.texts {
		left, top, right, bottom := box(a)
		require.True(t, left >= 0 && top >= 0 && right <= s.width && bottom <= s.height, "%q is off the page", a.words)
		for _, b := range s.texts[:i] {
			l, t2, r, b2 := box(b)
			require.False(t, left < r && l < right && top < b2 && t2 < bottom, "%q overlaps %q", a.words, b.words)
		}
	}
}

func TestEveryKindIsDrawnInBothFormats(t *testing.T) {
	for name, e := range examples {
		requireLegible(t, e.scene(t))
		for _, format := range []Format{PNG, SVG} {
			var drawn bytes.Buffer
			require.NoError(t, Draw(&drawn, e.ChartSpec, e.query, format, Look{Theme: Light}))
			if *gallery != "" {
				require.NoError(t, os.WriteFile(filepath.Join(*gallery, name+"."+string(format)), drawn.Bytes(), 0o600))
			}
			if format == SVG {
				require.NoError(t, xml.Unmarshal(drawn.Bytes(), new(any)))
				continue
			}
			size, err := png.DecodeConfig(&drawn)
			require.NoError(t, err)
			assert.GreaterOrEqual(t, size.Width, 2*usualWidth)
		}
	}
}

func TestTheFontHasEveryScriptPromised(t *testing.T) {
	for _, r := range "éñßøłşőĐẵЖїΩ订單とカ서−…€" {
		glyph, err := typeface().GlyphIndex(nil, r)
		require.NoError(t, err)
		assert.NotZero(t, glyph, string(r))
	}
}

func TestMissingMonthsAreAGap(t *testing.T) {
	for _, kind := range []string{"line", "bar"} {
		e := examples["gap"]
		e.Kind = kind
		s := e.scene(t)
		month := s.find("Feb").x - s.find("Jan").x
		assert.InDelta(t, 3*month, s.find("May").x-s.find("Feb").x, 0.01)
		for _, shape := range s.shapes {
			if first, last := shape.points[0], shape.points[min(1, len(shape.points)-1)]; shape.colour == Light.series[0] {
				assert.False(t, first.x <= s.find("Mar").x && s.find("Mar").x <= last.x, "something is drawn over March")
			}
		}
	}
}

func TestAWeekStandsAtItsMonday(t *testing.T) {
	for week, monday := range map[string]string{"2025-W01": "2024-12-30", "2021-W01": "2021-01-04", "2025W8": "2025-02-17"} {
		at, _ := parseDate(week)
		assert.Equal(t, monday, at.Format(time.DateOnly))
	}
}

func TestBarsStartAtZero(t *testing.T) {
	s := of("bar", "team score", "A|100", "B|104").scene(t)
	bars := slices.DeleteFunc(s.shapes, func(shape shape) bool { return shape.colour != Light.series[0] })
	height := func(bar shape) float64 { return bar.points[0].y - bar.points[2].y }
	assert.InDelta(t, 1.04, height(bars[1])/height(bars[0]), 1e-9)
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
	for value, want := range map[float64]string{0: "0", 0.1834: "0.183", 7: "7", 42.567: "42.57", 512.34: "512.3", -12345.6: "−12.35k", 987654: "987.7k", 1.25e9: "1.25B"} {
		assert.Equal(t, want, formatValue(value))
	}
}

func TestWhatWouldMisleadIsRefused(t *testing.T) {
	truncated, missing := of("bar", "x y", "a|1"), of("bar", "x y", "a|1")
	truncated.query.Truncated, missing.Y = true, []string{"z"}
	for says, e := range map[string]example{
		"aggregate further":                   truncated,
		`no column "z"; its columns are x, y`: missing,
		"several rows have the same x":        of("line", "x y", "2025-01-01|1", "2025-01-01|2"),
		"negative values":                     of("pie", "x y", "a|1", "b|-1"),
		"the total of the others":             of("pie", "x y", "a|1", "b|2", "Total|3"),
		"not a number":                        of("bar", "x y", "a|NaN"),
		"needs numbers or dates":              of("scatter", "x y", "a|1"),
		"NULL in some rows":                   of("line", "x y", "2025-01|1", "|2"),
		"has no rows":                         of("bar", "x y"),
		"kind must be":                        of("donut", "x y", "a|1"),
		"ORDER BY and LIMIT":                  of("bar", "x y", numbered(61, func(i int) string { return fmt.Sprint("c", i, "|1") })...),
		"told apart by colour":                of("line", "x y s", numbered(9, func(i int) string { return fmt.Sprint("a|1|", i) })...),
		"too many bars":                       of("bar", "x y", "2020-01-02|1", "2020-01-03|1", "2025-01-01|1"),
	} {
		assert.ErrorContains(t, Check(e.ChartSpec, e.query), says)
	}
}

func TestNoLabelIsDroppedOrOverlaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom(analyst.ChartKinds).Draw(t, "kind")
		style, stride := rapid.IntRange(0, 3).Draw(t, "style"), rapid.SampledFrom([]int{1, 7, 400, 86400, 2_000_000}).Draw(t, "stride")
		size, words := math.Pow10(rapid.IntRange(-9, 20).Draw(t, "size")), rapid.StringMatching(`[Wi订я ]{0,40}`)
		var rows, labels []string
		groups := rapid.SliceOfNDistinct(words, 1, 4, analyst.OneLine).Draw(t, "series")
		for i := range rapid.IntRange(1, 30).Draw(t, "rows") {
			x := []string{
				fmt.Sprint(words.Draw(t, "label"), i), fmt.Sprint(i * stride), dayNumber(i * (stride % 1000)),
				time.Unix(int64(i*stride), 0).UTC().Format(time.DateTime),
			}[style]
			for _, group := range groups {
				rows = append(rows, fmt.Sprintf("%s|%g|%s", x, size*float64(rapid.IntRange(-3, 100).Draw(t, "y")), group))
			}
			labels = append(labels, x)
		}
		e := of(kind, "x y s", rows...)
		if e.narrow = rapid.Bool().Draw(t, "narrow"); kind == "pie" {
			e.Series = ""
		}
		if Check(e.ChartSpec, e.query) != nil {
			return
		}
		s := e.scene(t)
		requireLegible(t, s)
		var all strings.Builder
		for _, text := range s.texts {
			all.WriteString(strings.ReplaceAll(text.words, " ", ""))
		}
		for _, label := range labels {
			if style == 0 && (kind == "bar" || kind == "stacked_bar") {
				require.Contains(t, all.String(), strings.ReplaceAll(label, " ", ""))
			}
		}
	})
}
