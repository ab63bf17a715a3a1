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
	e := example{query: testrows.Query("q1", columns, rows...)}
	e.Kind, e.Title = kind, "A "+kind+" chart"
	e.X, e.Y = e.query.Columns[0].Name, []string{e.query.Columns[1].Name}
	if len(e.query.Columns) > 2 {
		e.Series = e.query.Columns[2].Name
	}
	return e
}

// wide is a heatmap with the first column down and the others across.
func wide(columns string, rows ...string) example {
	e := of("heatmap", columns, rows...)
	e.Series, e.Y = "", strings.Fields(columns)[1:]
	return e
}

func (e example) withRight(column string) example {
	e.Y2 = []string{column}
	if e.Series == column {
		e.Series = ""
	}
	return e
}

func numbered(count int, row func(i int) string) (rows []string) {
	for i := range count {
		rows = append(rows, row(i))
	}
	return rows
}

func formatted(count int, format string) []string {
	return numbered(count, func(i int) string { return fmt.Sprintf(format, i) })
}

// over makes a row of each x, with values that fall.
func over(xs ...string) []string {
	return numbered(len(xs), func(i int) string { return fmt.Sprint(xs[i], "|", 900-i*7) })
}

func dayNumber(i int) string {
	return time.Date(2025, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func days(count int) []string {
	return numbered(count, func(i int) string {
		return fmt.Sprintf("%s|%.4f", dayNumber(i), 0.24+0.02*math.Sin(float64(i)/20))
	})
}

// inBerlin writes an instant of 2025 as PostgreSQL does there.
func inBerlin(at time.Time) string {
	offset := 3600
	if !at.Before(spring) && at.Before(autumn) {
		offset = 7200
	}
	return at.In(time.FixedZone("", offset)).Format("2006-01-02 15:04:05-07")
}

// The clocks change in Berlin.
var (
	spring = time.Date(2025, 3, 30, 1, 0, 0, 0, time.UTC)
	autumn = time.Date(2025, 10, 26, 1, 0, 0, 0, time.UTC)
)

func hoursAround(change time.Time, count int) []string {
	return over(numbered(count, func(i int) string {
		return inBerlin(change.Add(time.Duration(i-count/2) * time.Hour))
	})...)
}

func cohorts(count int) (rows []string) {
	for cohort := range count {
		start := time.Date(2024, time.Month(cohort+1), 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		for month := range count - cohort {
			kept := 100 / math.Pow(float64(month+1), 0.7-0.01*float64(cohort))
			rows = append(rows, fmt.Sprintf("%d|%.1f|%s", month, kept, start))
		}
	}
	return rows
}

var examples = map[string]example{
	"bar": of("bar", "city net_revenue",
		"Zürich|1250300.5", "Москва|980000", "上海|2310000", "서울 とうきょう|-420000", "Đà Nẵng|75000", "|12000"),
	"sideways": of("bar", "product units",
		"Noise-cancelling over-ear headphones with a carrying case, in midnight blue|1204",
		"上海市浦东新区张江高科技园区的一家很长名字的公司|877", "Tent|-95"),
	"grouped": of("bar", "month:date orders status", numbered(24, func(i int) string {
		return fmt.Sprintf("2025-%02d-01|%d|%s", i/2+1, 20+(1-i%2)*(130+i*3), []string{"Completed", "Cancelled"}[i%2])
	})...),
	"stacked": of("stacked_bar", "quarter revenue region", numbered(18, func(i int) string {
		region := []string{"Europe", "APAC", "North America"}[i%3]
		return fmt.Sprintf("%d-Q%d|%d|%s", 2024+i/12, i/3%4+1, 41000+i*i*97%23000, region)
	})...),
	"month-ends": of("bar", "month:date balance",
		over("2025-01-31", "2025-02-28", "2025-03-31", "2025-04-30", "2025-05-31", "2025-06-30")...),
	"top-days": of("bar", "day:date orders",
		over("2024-11-29", "2025-07-15", "2024-12-02", "2024-03-08", "2025-02-14")...),
	"weeks": of("bar", "week:date orders", over(numbered(40, func(i int) string {
		return dayNumber(5 + 7*i)
	})...)...),
	"text-weeks": of("bar", "week orders", over(formatted(27, "2025-%02d")[1:]...)...),
	"text-bars":  of("bar", "day rate", days(300)...),
	"text-line":  of("line", "day rate", days(400)...),
	"gap": of("line", "month:date signups",
		"2025-01-01|10", "2025-02-01|14", "2025-05-01|12", "2025-06-01|19", "2025-07-01|", "2025-08-01|16"),
	"daily":  of("line", "day:date rate", days(400)...),
	"autumn": of("line", "hour:timestamp requests", hoursAround(autumn, 10)...),
	"pie": of("pie", "country users", numbered(30, func(i int) string {
		return fmt.Sprintf("Country %d|%d", i+1, 90000/(i+1)/(i+1)+300)
	})...),
	"scatter": of("scatter", "price:number rating line", numbered(90, func(i int) string {
		return fmt.Sprintf("%d|%.2f|Line %d", 5+i*i%997, 2+math.Mod(float64(i)*0.37, 3), i%3)
	})...),
	"cohorts":      of("heatmap", "months_since_signup:whole retained cohort:date", cohorts(12)...),
	"many-cohorts": of("heatmap", "months_since_signup:whole retained cohort:date", cohorts(36)...),
	"diverging": wide("region hardware software professional_services support",
		"Europe|12.5|-3|8|0", "North America|-14|6.2||21", "Asia and the Pacific|3|17|-8.4|-1"),
	"two-axes": of("bar", "month:date revenue margin", numbered(12, func(i int) string {
		return fmt.Sprintf("2025-%02d-01|%d|%.1f", i+1, 410000+i*i*9700%230000, 18+6*math.Sin(float64(i)))
	})...).withRight("margin"),
	"two-axes-stacked": of("stacked_bar", "team profit region growth", numbered(12, func(i int) string {
		team := []string{"Field sales", "Partners", "Online", "Key accounts", "Retail", "Government"}[i/2]
		return fmt.Sprintf("%s|%d|%s|%d", team, 900-i*i*13, []string{"Europe", "APAC"}[i%2], 25-i/2*7)
	})...).withRight("growth"),
}

func (e example) scene(t require.TestingT) *scene {
	s, err := layOut(e.ChartSpec, e.query, Look{Light, e.narrow})
	require.NoError(t, err)
	return s
}

func (s *scene) find(words string) text {
	return s.texts[slices.IndexFunc(s.texts, func(t text) bool { return t.words == words })]
}

// plotted returns the shapes of a series, without its swatch in the legend, which comes before the grid.
func (s *scene) plotted(series int) []shape {
	grid := slices.IndexFunc(s.shapes, func(shape shape) bool { return shape.thickness == 1 })
	other := func(shape shape) bool { return shape.colour != Light.series[series] }
	return slices.DeleteFunc(slices.Clone(s.shapes[grid:]), other)
}

func TestEveryKindIsDrawnInBothFormats(t *testing.T) {
	for name, e := range examples {
		require.NoError(t, Check(e.ChartSpec, e.query), name)
		for _, e.narrow = range []bool{false, true} {
			requireLegible(t, e.scene(t))
		}

		require.NoError(t, xml.Unmarshal(e.draw(t, SVG, Look{Theme: Light}), new(any)))
		size, err := png.DecodeConfig(bytes.NewReader(e.draw(t, PNG, Look{Theme: Light})))
		require.NoError(t, err)
		assert.GreaterOrEqual(t, size.Width, 2*usualWidth)

		if *gallery != "" {
			e.writeToGallery(t, name)
		}
	}
}

func (e example) draw(t *testing.T, format Format, look Look) []byte {
	var drawn bytes.Buffer
	require.NoError(t, Draw(&drawn, e.ChartSpec, e.query, format, look))
	return drawn.Bytes()
}

func (e example) writeToGallery(t *testing.T, name string) {
	require.NoError(t, os.MkdirAll(*gallery, 0o700))
	for suffix, look := range map[string]Look{"": {Light, false}, "-dark": {Dark, false}, "-narrow": {Light, true}} {
		for _, format := range []Format{PNG, SVG} {
			path := filepath.Join(*gallery, name+suffix+"."+string(format))
			require.NoError(t, os.WriteFile(path, e.draw(t, format, look), 0o600))
		}
	}
}
