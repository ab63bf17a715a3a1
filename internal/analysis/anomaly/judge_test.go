package anomaly

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
)

var (
	monday  = time.Date(2025, 1, 6, 0, 0, 0, 0, time.UTC)
	someday = Window{Today: monday.AddDate(50, 0, 0)}
)

func seriesOf(grain Grain, count int, value func(i int) float64) Series {
	series := Series{Grain: grain}
	for i := range count {
		series.Points = append(series.Points, Point{Date: grain.Add(monday, i), Value: value(i)})
	}
	return series
}

// seeded has a level from 200 to 20,000, a trend of up to 0.4% a day either way, a weekly pattern and 3% noise.
func seeded(seed uint64, days int) Series {
	dice := rand.New(rand.NewPCG(seed, 17))
	level, trend := 200*math.Pow(100, dice.Float64()), 0.008*(dice.Float64()-0.5)
	var weekdays [7]float64
	for i := range weekdays {
		weekdays[i] = 0.9 + 0.2*dice.Float64()
		if i >= 5 {
			weekdays[i] = 0.5 + 0.9*dice.Float64()
		}
	}
	return seriesOf(Day, days, func(i int) float64 {
		return math.Round(level * (1 + trend*float64(i)) * weekdays[i%7] * (1 + 0.03*dice.NormFloat64()))
	})
}

func judged(t testing.TB, series Series, window Window) []Verdict {
	verdicts, err := Judge(t.Context(), series, window)
	require.NoError(t, err)
	return verdicts
}

func flagged(t testing.TB, series Series, window Window) map[int]analyst.AnomalyKind {
	kinds := map[int]analyst.AnomalyKind{}
	for _, verdict := range judged(t, series, window) {
		if verdict.Kind != "" {
			kinds[slices.IndexFunc(series.Points, func(p Point) bool { return p.Date.Equal(verdict.Date) })] = verdict.Kind
		}
	}
	return kinds
}

// departure is how far a day lies from the median of the same weekday in the four weeks before: the baseline.
func departure(series Series, day int) float64 {
	var same []float64
	for weeks := 1; weeks <= 4; weeks++ {
		same = append(same, series.Points[day-7*weeks].Value)
	}
	return series.Points[day].Value/median(same) - 1
}

func TestAFallOf15PercentIsCaughtOnItsFirstDay(t *testing.T) {
	t.Parallel()
	const seeds, history, days = 300, 56, 141
	var caught, alarms float64
	var quiet, fallen []float64
	for seed := range uint64(seeds) {
		series := seeded(seed, days)
		last := history + int(seed)%(days-history)
		for day := history; day < days; day++ {
			quiet = append(quiet, math.Abs(departure(series, day)))
		}
		alarms += float64(len(flagged(t, series, Window{First: series.Points[history].Date, Today: someday.Today})))

		series.Points = series.Points[:last+1]
		series.Points[last].Value = math.Round(0.85 * series.Points[last].Value)
		fallen = append(fallen, -departure(series, last))
		if flagged(t, series, someday)[last] == analyst.AnomalyFall {
			caught++
		}
	}

	// The baseline is given the threshold at which it raises just as many false alarms.
	slices.Sort(quiet)
	threshold := quiet[len(quiet)-1-int(alarms)]
	baseline := len(slices.DeleteFunc(fallen, func(fall float64) bool { return fall <= threshold }))
	t.Logf("caught %.1f%%, with a false alarm in %.0f quiet days; a same-weekday median catches %.1f%%",
		100*caught/seeds, float64(len(quiet))/alarms, 100*float64(baseline)/seeds)

	assert.GreaterOrEqual(t, caught/seeds, 0.95)
	assert.LessOrEqual(t, alarms/float64(len(quiet)), 1.0/200)
}

func TestNothingLaterChangesAVerdict(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		series := seeded(seed, 120)
		for _, day := range []int{40, 70, 71, 100} {
			series.Points[day].Value *= []float64{0, -1, 0.5, 3, math.NaN()}[(int(seed)+day)%5]
		}
		all := judged(t, series, someday)
		for _, length := range []int{30, 41, 72, 101} {
			some := judged(t, Series{Day, series.Points[:length]}, someday)
			assert.Equal(t, fmt.Sprint(all[:len(some)]), fmt.Sprint(some))
		}
	}
}

func TestChanceInSmallCountsIsNoAnomaly(t *testing.T) {
	t.Parallel()
	dice := rand.New(rand.NewPCG(1, 2))
	for _, usual := range []float64{0.1, 0.7, 3, 12, 60} {
		series := seriesOf(Day, 2000, func(int) (count float64) {
			for waited := dice.ExpFloat64(); waited < usual; waited += dice.ExpFloat64() {
				count++
			}
			if count == 0 {
				return math.NaN()
			}
			return count
		})
		assert.LessOrEqual(t, len(flagged(t, series, someday)), 2000/200, "around %v a day", usual)

		series.Points[1999].Value = math.Round(3*usual + 12)
		assert.Equal(t, analyst.AnomalyRise, flagged(t, series, someday)[1999])
	}
}

func TestARateOfFewIsLessSure(t *testing.T) {
	t.Parallel()
	series := seriesOf(Day, 60, func(i int) float64 { return 0.25 + 0.01*math.Sin(float64(i*i)) })
	for i := range series.Points {
		series.Points[i].Base = 2000
	}
	series.Points[59].Value = 0.2
	assert.Equal(t, analyst.AnomalyFall, flagged(t, series, someday)[59])
	series.Points[59].Base = 120
	assert.Empty(t, flagged(t, series, someday))
	series.Points[59].Base = 12
	assert.Equal(t, analyst.AnomalyMissing, flagged(t, series, someday)[59])
}

func wavy(i int) float64 { return 1000.5 + 20*math.Sin(float64(i*i)) }

func TestMissingDataIsToldFromAFall(t *testing.T) {
	t.Parallel()
	series := seriesOf(Day, 70, wavy)
	series.Points[50].Value, series.Points[55].Value, series.Points[60].Value = math.NaN(), 3, 500
	assert.Equal(t, map[int]analyst.AnomalyKind{50: "missing", 55: "missing", 60: "fall"}, flagged(t, series, someday))

	// Two days are over that have no rows yet.
	late := judged(t, series, Window{First: monday.AddDate(0, 0, 69), Today: monday.AddDate(0, 0, 72)})
	require.Len(t, late, 3)
	assert.Equal(t, analyst.AnomalyMissing, late[2].Kind)
	assert.Equal(t, late[1].Date, late[2].Since)
}

func TestAnIncompletePeriodIsNotJudged(t *testing.T) {
	t.Parallel()
	for _, grain := range []Grain{Day, Week, Month} {
		series := seriesOf(grain, 23, wavy)
		series.Points[22].Value = 400
		over := grain.Add(series.Points[22].Date, 1)
		assert.Empty(t, flagged(t, series, Window{Today: over.AddDate(0, 0, -1)}), grain)
		assert.Equal(t, map[int]analyst.AnomalyKind{22: "fall"}, flagged(t, series, Window{Today: over}), grain)
	}
}

func TestDaysThatAreAlwaysEmptyAreNotMissing(t *testing.T) {
	t.Parallel()
	for _, closed := range []float64{0, math.NaN()} {
		series := seriesOf(Day, 100, func(i int) float64 {
			if i%7 >= 5 {
				return closed
			}
			return wavy(i)
		})
		series.Points[93].Value = 800
		assert.Equal(t, map[int]analyst.AnomalyKind{93: "fall"}, flagged(t, series, someday))
	}
}

func TestALastingChangeBecomesNormalAndItsEndIsNoAlarm(t *testing.T) {
	t.Parallel()
	series := seriesOf(Day, 120, func(i int) float64 {
		if i >= 60 && i < 75 {
			return 0.7 * wavy(i)
		}
		return wavy(i)
	})
	var runs []time.Time
	for _, verdict := range judged(t, series, someday) {
		if verdict.Kind != "" {
			runs = append(runs, verdict.Since)
		}
	}
	assert.Equal(t, slices.Repeat([]time.Time{series.Points[60].Date}, 7), runs)
}

func TestSeriesThatAreFlatOrNegative(t *testing.T) {
	t.Parallel()
	for _, level := range []float64{0, 5, 1234.5, -40} {
		series := seriesOf(Day, 50, func(int) float64 { return level })
		assert.Empty(t, flagged(t, series, someday), level)
		series.Points[49].Value += 500
		assert.Equal(t, map[int]analyst.AnomalyKind{49: "rise"}, flagged(t, series, someday), level)
	}
}

func TestNoisyWeekendsHideNoFallOnAWorkingDay(t *testing.T) {
	t.Parallel()
	const wednesday = 7*18 + 2
	dice := rand.New(rand.NewPCG(1, 2))
	series := seriesOf(Day, wednesday+1, func(i int) float64 {
		if i%7 >= 5 {
			return 5000 * math.Exp(0.2*dice.NormFloat64())
		}
		return 20_000 * (1 + 0.02*dice.NormFloat64())
	})
	series.Points[wednesday].Value *= 0.8
	assert.Equal(t, analyst.AnomalyFall, flagged(t, series, someday)[wednesday])
}
