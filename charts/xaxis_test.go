package charts

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// barMiddles are the xs of the first series' bars, from left to right.
func (s *scene) barMiddles() (xs []float64) {
	for _, bar := range s.plotted(0) {
		xs = append(xs, (bar.points[0].x+bar.points[1].x)/2)
	}
	return xs
}

// under joins the lines of the label that stands under the plot at x.
func (s *scene) under(x float64) string {
	bottom := 0.0
	for _, shape := range s.shapes {
		if shape.thickness == 1 {
			bottom = max(bottom, shape.points[0].y)
		}
	}

	var lines []string
	for _, t := range s.texts {
		if t.y > bottom && math.Abs(t.x-x) < 1 {
			lines = append(lines, t.words)
		}
	}
	return strings.Join(lines, " ")
}

func (s *scene) barLabels() (labels []string) {
	for _, x := range s.barMiddles() {
		labels = append(labels, s.under(x))
	}
	return labels
}

func assertEven(t *testing.T, xs []float64) {
	apart := gaps(xs)
	assert.Positive(t, slices.Min(apart))
	assert.InDelta(t, slices.Min(apart), slices.Max(apart), 0.01)
}

func xsOf(line shape) (xs []float64) {
	for _, p := range line.points {
		xs = append(xs, p.x)
	}
	return xs
}

func TestEachBarHasItsOwnLabel(t *testing.T) {
	for name, c := range map[string]struct{ kind, xs, want string }{
		"month ends": {
			"date", "2025-01-31|2025-02-28|2025-03-31|2025-04-30|2025-05-31|2025-06-30",
			"Jan 31 2025|Feb 28|Mar 31|Apr 30|May 31|Jun 30",
		},
		"quarter ends":  {"date", "2024-09-30|2024-12-31|2025-03-31", "Sep 30 2024|Dec 31|Mar 31 2025"},
		"mid-months":    {"date", "2025-01-15|2025-02-15|2025-03-15", "Jan 15 2025|Feb 15|Mar 15"},
		"quarters":      {"date", "2024-10-01|2025-01-01|2025-04-01", "Q4 2024|Q1 2025|Q2"},
		"years":         {"timestamp", "2023-01-01 00:00:00+01|2024-01-01 00:00:00+01", "2023|2024"},
		"fiscal starts": {"date", "2023-04-01|2024-04-01", "Apr 2023|Apr 2024"},
		"weeks":         {"date", "2024-12-23|2024-12-30|2025-01-06", "Dec 23 2024|Dec 30|Jan 6 2025"},
		"half hours":    {"timestamp", "2025-01-01 09:30:00|2025-01-01 10:30:00", "09:30 Jan 1, 2025|10:30"},
		"one day":       {"date", "2025-01-01", "Jan 1 2025"},
		"top days":      {"date", "2024-11-29|2025-07-15|2024-12-02", "Nov 29, 2024|Jul 15, 2025|Dec 2, 2024"},
		"scattered":     {"date", "2020-01-02|2020-01-03|2025-01-01", "Jan 2, 2020|Jan 3, 2020|Jan 1, 2025"},
		"top months":    {"date", "2025-03-01|2025-01-01|2025-02-01", "Mar 2025|Jan 2025|Feb 2025"},
		"top hours": {
			"timestamp", "2025-03-07 18:00:00|2025-01-03 18:00:00", "Mar 7, 2025 18:00|Jan 3, 2025 18:00",
		},
		"infinity":      {"date", "2025-03-01|infinity", "2025-03-01|infinity"},
		"weeks as text": {"text", "2025-02|2025-03|2025-07", "2025-02|2025-03|2025-07"},
		"fiscal years":  {"text", "2009-10|2010-11|2011-12", "2009-10|2010-11|2011-12"},
		"ids":           {"whole", "200101|200305|200102", "200101|200305|200102"},
	} {
		t.Run(name, func(t *testing.T) {
			e := of("bar", "x:"+c.kind+" y", over(strings.Split(c.xs, "|")...)...)
			require.NoError(t, Check(e.ChartSpec, e.query))
			s := e.scene(t)
			assert.Equal(t, c.want, strings.Join(s.barLabels(), "|"))
			assertEven(t, s.barMiddles())
		})
	}
}

func TestFewBarsKeepTheirLabelsOnAPhone(t *testing.T) {
	e := of("bar", "x:date y", days(14)...)
	e.narrow = true
	s := e.scene(t)
	assert.EqualValues(t, narrowWidth, s.width)
	for i, label := range s.barLabels() {
		assert.Equal(t, time.Date(2025, 1, 1+i, 0, 0, 0, 0, time.UTC).Format("Jan 2, 2006"), label)
	}
}

func TestThinnedLabelsStandUnderTheirOwnBars(t *testing.T) {
	for name, date := range map[string]func(i int) time.Time{
		"weeks":      func(i int) time.Time { return time.Date(2025, 1, 6+7*i, 0, 0, 0, 0, time.UTC) },
		"month ends": func(i int) time.Time { return time.Date(2020, time.Month(i+3), 0, 0, 0, 0, 0, time.UTC) },
	} {
		dates := numbered(70, func(i int) string { return date(i).Format(time.DateOnly) })
		labelled := 0
		for i, label := range of("bar", "x:date y", over(dates...)...).scene(t).barLabels() {
			if label != "" {
				assert.Contains(t, date(i).Format("Jan 2 2006"), label, name)
				labelled++
			}
		}
		assert.Greater(t, labelled, 4, name)
	}
}

func TestMissingMonthsAreAGap(t *testing.T) {
	for _, kind := range []string{"line", "bar"} {
		e := examples["gap"]
		e.Kind = kind
		s := e.scene(t)
		month, march := s.find("Feb").x-s.find("Jan").x, s.find("Mar").x
		assert.InDelta(t, 3*month, s.find("May").x-s.find("Feb").x, 0.01)
		for _, shape := range s.plotted(0) {
			xs := xsOf(shape)
			assert.False(t, slices.Min(xs) <= march && march <= slices.Max(xs), "something is drawn over March")
		}
	}
}

func TestIdsOnALineAreNumbers(t *testing.T) {
	s := of("line", "x:whole y", over("200101", "200102", "200103")...).scene(t)
	assert.Equal(t, "200101", s.under(s.plotted(0)[0].points[0].x))
}

func TestALineOverMuchTextIsEvenAndThinned(t *testing.T) {
	s := examples["text-line"].scene(t)
	xs := xsOf(s.plotted(0)[0])
	require.Len(t, xs, 400)
	assertEven(t, xs)
	assert.EqualValues(t, usualWidth, s.width)

	labelled := 0
	for i, x := range xs {
		if label := s.under(x); label != "" {
			assert.Equal(t, dayNumber(i), label)
			labelled++
		}
	}
	assert.Greater(t, labelled, 4)
}

func TestCategoriesKeepTheResultsOrderAcrossSeries(t *testing.T) {
	// Each row is a category and its series.
	for name, c := range map[string]struct{ rows, want string }{
		"a later series fills a gap":  {"Jan:a Mar:a Jan:b Feb:b Mar:b", "Jan Feb Mar"},
		"a later series starts first": {"Feb:a Mar:a Jan:b Feb:b", "Jan Feb Mar"},
		"series share nothing":        {"W03:a W04:a W01:b W02:b", "W01 W02 W03 W04"},
		"series take turns":           {"W01:a W03:a W04:a W01:b W02:b W04:b", "W01 W02 W03 W04"},
		"newest first":                {"W03:a W01:a W04:b W02:b", "W04 W03 W02 W01"},
		"ordered by x":                {"Jan:a Feb:b Mar:a Mar:b", "Jan Feb Mar"},
		"a ranking":                   {"W03:a W01:b W02:c", "W03 W01 W02"},
		"series disagree":             {"tea:a jam:a jam:b tea:b", "tea jam"},
	} {
		e := of("line", "x y s", strings.Fields(strings.ReplaceAll(c.rows, ":", "|1|"))...)
		d, err := readData(e.ChartSpec, e.query)
		require.NoError(t, err)
		assert.Equal(t, c.want, strings.Join(d.categories, " "), name)
	}
}

func TestHoursAreToScaleAcrossAClockChange(t *testing.T) {
	for change, want := range map[time.Time]string{
		autumn: "01:00 Oct 26, 2025|02:00|02:00 UTC+01|03:00",
		spring: "00:00 Mar 30, 2025|01:00|03:00 UTC+02|04:00",
	} {
		for _, count := range []int{4, 72} {
			e := of("line", "x:timestamp y", hoursAround(change, count)...)
			require.NoError(t, Check(e.ChartSpec, e.query))
			s := e.scene(t)
			xs := xsOf(s.plotted(0)[0])
			require.Len(t, xs, count, "the line is broken")
			assertEven(t, xs)

			labels := numbered(count, func(i int) string { return s.under(xs[i]) })
			if count == 4 {
				assert.Equal(t, want, strings.Join(labels, "|"))
			}
			assert.NotEmpty(t, strings.Join(labels[count/2:], ""))
			for i, label := range labels {
				clock, _, _ := strings.Cut(label, " ")
				assert.Contains(t, *e.query.Kept[i][0], " "+clock)
			}
		}
	}
}

func TestARepeatedHourAmongCategoriesNamesItsOffset(t *testing.T) {
	e := of("pie", "x:timestamp y", hoursAround(autumn, 3)...)
	d, err := readData(e.ChartSpec, e.query)
	require.NoError(t, err)
	want := []string{"Oct 26, 2025 02:00 UTC+02", "Oct 26, 2025 02:00 UTC+01", "Oct 26, 2025 03:00"}
	assert.Equal(t, want, d.categories)
}

func TestMidnightsAreEvenAcrossAClockChange(t *testing.T) {
	for _, midnights := range [][]string{
		{"2025-10-25 00:00:00+02", "2025-10-26 00:00:00+02", "2025-10-27 00:00:00+01", "2025-10-28 00:00:00+01"},
		// In Santiago the clocks skip midnight itself.
		{"2025-09-05 00:00:00-04", "2025-09-06 00:00:00-04", "2025-09-07 01:00:00-03", "2025-09-08 00:00:00-03"},
	} {
		xs := xsOf(of("line", "x:timestamp y", over(midnights...)...).scene(t).plotted(0)[0])
		require.Len(t, xs, len(midnights))
		assertEven(t, xs)
	}
}
