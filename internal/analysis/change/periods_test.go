package change_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/testing/testrows"
)

func month(m time.Month) change.Span {
	first := time.Date(2025, m, 1, 0, 0, 0, 0, time.UTC)
	return change.Span{First: first, Last: first.AddDate(0, 1, -1)}
}

func months(before, after time.Month) change.Periods {
	return change.Periods{Before: month(before), After: month(after)}
}

// sales has a sale of 100 on some days of two periods.
func sales(periods change.Periods, sold func(day time.Time) bool) analyst.Query {
	var rows []string
	for i, span := range []change.Span{periods.Before, periods.After} {
		name := []string{"before", "after"}[i]
		for day := span.First; !day.After(span.Last); day = day.AddDate(0, 0, 1) {
			if sold(day) {
				rows = append(rows, name+"|"+day.Format(time.DateOnly)+"|100")
			}
		}
	}
	return testrows.Query("q1", "period date value", rows...)
}

// lengthsOf gives the lengths that were found unequal, or nothing, and the notes.
func lengthsOf(t *testing.T, query analyst.Query, stated change.Periods) (string, []analyst.Note) {
	explained, notes, err := change.Explain(t.Context(), query, stated)
	require.NoError(t, err)
	if like := explained.LikeForLike; like != nil {
		return fmt.Sprint(like.BeforeLength, " ", like.Unit, " against ", like.AfterLength), notes
	}
	return "", notes
}

func TestSparseMonthsAreNotTakenForShortOnes(t *testing.T) {
	periods := months(time.March, time.April)
	for _, density := range []float64{0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85} {
		unstated, stated := 0, 0
		for seed := range uint64(cases) {
			dice := rand.New(rand.NewPCG(seed, 17))
			// Each month has at least one sale.
			isSure := func(day time.Time) bool { return day.YearDay() == 70 || day.YearDay() == 108 }
			query := sales(periods, func(day time.Time) bool { return dice.Float64() < density || isSure(day) })
			if lengths, _ := lengthsOf(t, query, change.Periods{}); lengths != "" {
				unstated++
			}
			if lengths, _ := lengthsOf(t, query, periods); lengths != "31 days against 30" {
				stated++
			}
		}
		t.Logf("density %v: wrong in %d of %d, and in %d with the periods stated", density, unstated, cases, stated)
		assert.LessOrEqual(t, max(unstated, stated), cases/100, "density %v", density)
	}
}

func TestALastSaleInMidMonthDoesNotEndTheMonth(t *testing.T) {
	periods := months(time.March, time.April)
	for _, every := range []int{3, 4, 6, 9, 15} {
		query := sales(periods, func(day time.Time) bool {
			if day.Month() == time.April {
				return day.Day() <= 18 && (18-day.Day())%every == 0
			}
			return (31-day.Day())%every == 0
		})
		lengths, notes := lengthsOf(t, query, change.Periods{})
		assert.Empty(t, lengths, "every %d days", every)
		assert.Empty(t, notes, "every %d days", every)

		lengths, _ = lengthsOf(t, query, periods)
		assert.Equal(t, "31 days against 30", lengths, "every %d days", every)
	}
}

func TestDenseDataThatStopsEarlyIsShort(t *testing.T) {
	periods := months(time.June, time.July)
	for name, isOpen := range map[string]func(time.Time) bool{
		"every day":     func(time.Time) bool { return true },
		"but a holiday": func(day time.Time) bool { return day.YearDay() != 170 },
		"but Saturdays": func(day time.Time) bool { return day.Weekday() != time.Saturday },
	} {
		query := sales(periods, func(day time.Time) bool {
			return isOpen(day) && (day.Month() == time.June || day.Day() <= 27)
		})
		lengths, notes := lengthsOf(t, query, periods)
		require.Equal(t, "30 days against 27", lengths, name)
		assert.Equal(t, "The period after is stated as 2025-07-01 to 2025-07-31, "+
			"but its rows cover only 2025-07-01 to 2025-07-27.", notes[1].Message, name)
	}
}

func TestSparseDataOverVeryUnequalPeriodsIsStillCaught(t *testing.T) {
	periods := months(time.January, time.July)
	periods.Before.Last = month(time.June).Last
	lengths, _ := lengthsOf(t, sales(periods, func(day time.Time) bool { return day.Day()%5 == 1 }), change.Periods{})
	assert.Equal(t, "177 days against 31", lengths)
}

func TestWeeksAreCounted(t *testing.T) {
	query := sales(months(time.June, time.July), func(day time.Time) bool { return day.Weekday() == time.Monday })
	lengths, _ := lengthsOf(t, query, change.Periods{})
	assert.Equal(t, "5 dates against 4", lengths)
}

func TestStatedPeriodsNeedNoDates(t *testing.T) {
	query := pairs("region value", "a:310:280")
	lengths, notes := lengthsOf(t, query, months(time.January, time.February))
	assert.Empty(t, lengths)
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0].Message, "before has 31 days (2025-01-01 to 2025-01-31), and after has 28 days")

	_, notes = lengthsOf(t, query, months(time.July, time.August))
	assert.Empty(t, notes)
}

func TestPeriodsThatDoNotFitAreRefused(t *testing.T) {
	june, july := month(time.June), month(time.July)
	query := sales(months(time.June, time.July), func(time.Time) bool { return true })
	for says, stated := range map[string]change.Span{
		"to 2025-06-30, but has a row dated 2025-07-01": june,
		"but has a row dated 2025-07-31":                {First: july.First, Last: july.Last.AddDate(0, 0, -1)},
		"ends on 2025-07-01, before it starts":          {First: july.Last, Last: july.First},
		"needs both its first and its last day":         {First: july.First},
	} {
		_, _, err := change.Explain(t.Context(), query, change.Periods{After: stated})
		assert.ErrorContains(t, err, says)
	}
}
