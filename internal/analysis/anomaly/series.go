// Package anomaly judges each period of a series from the ones before it.
//
// A forecast allows for the trend and the weekday, and its own past errors say how far it may be off. Nothing that comes
// later changes a verdict, so a scan of the past shows when a monitor would have fired.
package anomaly

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"analyst"
)

// Grain is the length of a series' periods: one of analyst.ScanGrains.
type Grain string

// The grains.
const (
	Day   Grain = "day"
	Week  Grain = "week"
	Month Grain = "month"
)

// Add moves the start of a period by some periods.
func (g Grain) Add(start time.Time, count int) time.Time {
	switch g {
	case Month:
		return start.AddDate(0, count, 0)
	case Week:
		return start.AddDate(0, 0, 7*count)
	}
	return start.AddDate(0, 0, count)
}

// Start is that of the calendar's period that holds a day. A week starts on Monday.
func (g Grain) Start(day time.Time) time.Time {
	switch g {
	case Month:
		return day.AddDate(0, 0, 1-day.Day())
	case Week:
		return day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	}
	return day
}

// maxPeriods bounds the work on a series whose few rows lie far apart.
const maxPeriods = analyst.MaxKeptRows

// Series has a point for every period, with no gaps.
type Series struct {
	Grain  Grain
	Points []Point
}

// Point is one period.
type Point struct {
	Date time.Time
	// Value is NaN if the period has none.
	Value float64
	// Base is what a rate is of, or 0. A rate of few is less sure.
	Base float64
	// Row is its place in the result, or -1.
	Row int
}

// Columns are the places of a series in a result. Base may be -1.
type Columns struct {
	Date, Value, Base int
	// IsDivided says that the value has been divided by the base already.
	IsDivided bool
}

// FindColumns takes those named date, value and base, or else the two columns that a result has.
func FindColumns(query analyst.Query) (Columns, error) {
	named := func(name string) int {
		return slices.IndexFunc(query.Columns, func(c analyst.Column) bool { return strings.EqualFold(c.Name, name) })
	}
	found := Columns{Date: named("date"), Value: named("value"), Base: named("base")}
	switch {
	case found.Date >= 0 && found.Value >= 0:
		return found, nil
	case len(query.Columns) == 2 && query.Columns[1].IsNumeric():
		return Columns{Date: 0, Value: 1, Base: -1}, nil
	}
	return found, invalid("a scan needs the columns date and value, and base if the series is value/base")
}

// Read takes the grain from the dates, unless it is given.
func Read(query analyst.Query, columns Columns, grain Grain) (Series, error) {
	if query.Truncated {
		return Series{}, invalid("the series has %s; scan a shorter time", query.CountRows())
	}
	points := make([]Point, len(query.Kept))
	for i, row := range query.Kept {
		var err error
		if points[i], err = readPoint(row, columns); err != nil {
			return Series{}, err
		}
		points[i].Row = i
	}
	slices.SortFunc(points, func(a, b Point) int { return a.Date.Compare(b.Date) })

	series := Series{Grain: cmp.Or(grain, grainOf(points))}
	for i, point := range points {
		if i > 0 && point.Date.Equal(points[i-1].Date) {
			return series, invalid("%s has two rows; a scan takes one for each day, week or month", dateOf(point.Date))
		}
		if err := series.add(point); err != nil {
			return series, err
		}
	}
	return series, nil
}

func (s *Series) add(point Point) error {
	s.fillUntil(point.Date)
	switch {
	case len(s.Points) >= maxPeriods:
		return invalid("the series spans more than %d %ss; scan a shorter time", maxPeriods, s.Grain)
	case len(s.Points) > 0 && !s.next().Equal(point.Date):
		return invalid("%s does not start a %s, as %s does", dateOf(point.Date), s.Grain, dateOf(s.Points[0].Date))
	}
	s.Points = append(s.Points, point)
	return nil
}

// next is the start of the period after its last.
func (s *Series) next() time.Time { return s.Grain.Add(s.Points[0].Date, len(s.Points)) }

func (s *Series) fillUntil(end time.Time) {
	for len(s.Points) > 0 && len(s.Points) < maxPeriods && s.next().Before(end) {
		s.Points = append(s.Points, Point{Date: s.next(), Value: math.NaN(), Row: -1})
	}
}

func readPoint(row analyst.Row, columns Columns) (point Point, err error) {
	cell := "NULL"
	if row[columns.Date] != nil {
		cell = *row[columns.Date]
	}
	if point.Date, err = time.Parse(time.DateOnly, cell[:min(len(cell), len(time.DateOnly))]); err != nil {
		return point, invalid("date must be a date in every row, not %q", analyst.Clip(cell, 40))
	}

	if point.Value, err = number(row[columns.Value]); err != nil || columns.Base < 0 {
		return point, err
	}
	point.Base, err = number(row[columns.Base])
	switch {
	case !(point.Base > 0):
		point.Base = 0
		if !columns.IsDivided {
			point.Value = math.NaN()
		}
	case !columns.IsDivided:
		point.Value /= point.Base
	}
	return point, err
}

// largest keeps the squares of values from overflowing.
const largest = 1e100

func number(cell *string) (float64, error) {
	if cell == nil {
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(*cell, 64)
	if err != nil || !(math.Abs(value) <= largest) {
		return 0, invalid("a series must be of numbers, and has %q", analyst.Clip(*cell, 40))
	}
	return value, nil
}

func grainOf(points []Point) Grain {
	all := func(holds func(Point) bool) bool {
		return len(points) > 1 && !slices.ContainsFunc(points, func(p Point) bool { return !holds(p) })
	}
	switch {
	case all(func(p Point) bool { return p.Date.Day() == 1 }):
		return Month
	case all(func(p Point) bool { return p.Date.Weekday() == points[0].Date.Weekday() }):
		return Week
	}
	return Day
}

func dateOf(day time.Time) string { return day.Format(time.DateOnly) }

func invalid(format string, args ...any) error {
	return &analyst.Error{Code: analyst.CodeInvalid, Message: fmt.Sprintf(format, args...)}
}
