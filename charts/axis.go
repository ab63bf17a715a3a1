package charts

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// axis is an x axis that is true to scale.
type axis interface {
	// ticks returns no more than about count of them, for points at xs.
	ticks(xs []float64, count int) []tick
}

type numberAxis struct{ whole, years bool }

func readNumbers(texts []string) (axis, []float64) {
	a, xs := numberAxis{true, true}, make([]float64, len(texts))
	for i, text := range texts {
		var ok bool
		if xs[i], ok = parseNumber(text); !ok {
			return nil, nil
		}
		a.whole = a.whole && xs[i] == math.Trunc(xs[i])
		a.years = a.years && a.whole && xs[i] >= 1900 && xs[i] <= 2100
	}
	return a, xs
}

func (a numberAxis) ticks(xs []float64, count int) []tick {
	ticks := roundTicks(xs[0], xs[len(xs)-1], count, a.whole)
	for i := range ticks {
		if a.years {
			ticks[i].lines = []string{fmt.Sprint(ticks[i].at)}
		}
	}
	return ticks
}

// dateAxis counts months if every date starts one, so that they are evenly spaced, and otherwise days.
type dateAxis struct{ inMonths bool }

const day = 24 * time.Hour

var (
	quarter = regexp.MustCompile(`^(\d{4})[- ]?Q([1-4])$`)
	isoWeek = regexp.MustCompile(`^(\d{4})[- ]?W([0-5]?\d)$`)
	dateKey = regexp.MustCompile(`^(19|20)\d\d[01]\d([0-3]\d)?$`)
	// The zone is left out, so that midnight stays midnight on the days that clocks change.
	dateAndTime = regexp.MustCompile(`^(\d{4}-\d\d)(-\d\d)?(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(?:Z|[+-][\d:]+)?)?$`)
)

func parseDate(text string) (time.Time, bool) {
	if parts := quarter.FindStringSubmatch(text); parts != nil {
		year, _ := strconv.Atoi(parts[1])
		return time.Date(year, time.Month(3*(parts[2][0]-'1')+1), 1, 0, 0, 0, 0, time.UTC), true
	}
	if parts := isoWeek.FindStringSubmatch(text); parts != nil {
		year, _ := strconv.Atoi(parts[1])
		week, _ := strconv.Atoi(parts[2])
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // It is always in week 1.
		return fourth.AddDate(0, 0, 7*(week-1)-(int(fourth.Weekday())+6)%7), true
	}
	if dateKey.MatchString(text) {
		at, err := time.Parse("20060102"[:len(text)], text)
		return at, err == nil
	}
	parts := dateAndTime.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	full := strings.TrimSpace(parts[1] + parts[2] + " " + parts[3] + parts[4])
	at, err := time.Parse(time.DateTime[:min(len(full), len(time.DateTime))], full)
	return at, err == nil
}

func readDates(texts []string) (axis, []float64) {
	a, dates := dateAxis{inMonths: true}, make([]time.Time, len(texts))
	for i, text := range texts {
		var ok bool
		if dates[i], ok = parseDate(text); !ok {
			return nil, nil
		}
		a.inMonths = a.inMonths && dates[i].Day() == 1 && dates[i].Equal(dates[i].Truncate(day))
	}
	xs := make([]float64, len(dates))
	for i, date := range dates {
		xs[i] = a.place(date)
	}
	return a, xs
}

func (a dateAxis) place(date time.Time) float64 {
	if a.inMonths {
		return float64(date.Year()*12 + int(date.Month()) - 1)
	}
	return float64(date.UnixMilli()) / float64(day.Milliseconds())
}

func (a dateAxis) date(x float64) time.Time {
	if a.inMonths {
		return time.Date(0, time.Month(x+1), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.UnixMilli(int64(math.Round(x * float64(day.Milliseconds())))).UTC()
}

func (a dateAxis) ticks(xs []float64, count int) (ticks []tick) {
	first, last := a.date(xs[0]), a.date(xs[len(xs)-1])
	var under string
	add := func(date time.Time, text, context string) {
		t := tick{a.place(date), []string{text}}
		if context != under {
			t.lines, under = append(t.lines, context), context
		}
		ticks = append(ticks, t)
	}
	if a.inMonths || xs[len(xs)-1]-xs[0] > 120 {
		a.monthTicks(xs, count, add)
		return ticks
	}
	// Steps are multiples of the data's own, so that weekly ticks fall on the weeks.
	own, least := time.Duration(slices.Min(gaps(xs))*float64(day)).Round(time.Second), last.Sub(first)/time.Duration(count)
	steps := []time.Duration{
		time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
		day, 2 * day, 7 * day, 14 * day, 28 * day, 126 * day,
	}
	step := steps[slices.IndexFunc(steps, func(step time.Duration) bool { return step >= least && step >= min(own, 7*day) })]
	for at := first.Truncate(min(step, day)); !at.After(last); at = at.Add(step) {
		switch {
		case at.Before(first):
		case step >= day:
			add(at, at.Format("Jan 2"), at.Format("2006"))
		case step >= time.Minute:
			add(at, at.Format("15:04"), at.Format("Jan 2, 2006"))
		default:
			add(at, at.Format(time.TimeOnly), at.Format("Jan 2, 2006"))
		}
	}
	return ticks
}

func (a dateAxis) monthTicks(xs []float64, count int, add func(date time.Time, text, context string)) {
	months := dateAxis{inMonths: true}
	first, last := months.place(a.date(xs[0])), months.place(a.date(xs[len(xs)-1]))
	allEvery := func(step float64) bool {
		return a.inMonths && len(xs) > 1 && !slices.ContainsFunc(xs, func(x float64) bool { return math.Mod(x, step) != 0 })
	}
	step := 1.0
	for _, step = range []float64{1, 2, 3, 6, 12, 24, 60, 120, 600, 6000, 120000} {
		if (last-first)/step <= float64(count) && (step >= 3 || !allEvery(3)) && (step >= 12 || !allEvery(12)) {
			break
		}
	}
	for x := math.Ceil(first/step) * step; x <= last; x += step {
		switch date := months.date(x); {
		case a.place(date) < xs[0]:
		case step >= 12:
			add(date, date.Format("2006"), "")
		case allEvery(3):
			add(date, fmt.Sprint("Q", int(date.Month()+2)/3), date.Format("2006"))
		default:
			add(date, date.Format("Jan"), date.Format("2006"))
		}
	}
}
