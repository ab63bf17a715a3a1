package change_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/testing/testrows"
)

// pairs takes rows as "dimensions…:before:after".
func pairs(columns string, rows ...string) analyst.Query {
	var both []string
	for _, row := range rows {
		parts := strings.Split(row, ":")
		both = append(both, "before|"+parts[0]+"|"+parts[1], "after|"+parts[0]+"|"+parts[2])
	}
	return testrows.Query("q1", "period "+columns, both...)
}

func TestSmallCases(t *testing.T) {
	for want, query := range map[string]analyst.Query{
		"[region = APAC]":         pairs("region value", "APAC:10:4", "EMEA:10:10", "US:10:9"),
		"[region = small]":        pairs("region value", "huge:9000:8100", "a:500:452", "b:700:628", "c:300:271", "small:400:100"),
		"[]":                      pairs("region value", "huge:9000:7200", "a:500:404", "b:700:555", "c:300:238"),
		"[os = ios]":              pairs("os value", "android:1000:1000", "ios:3000:2400"),
		"[region = a region = b]": pairs("region value", "a:1000:400", "b:1000:500", "c:1000:1005", "d:1000:990"),
		"[region is NULL]":        pairs("region value", ":500:100", "NULL:500:500", "b:500:505"),
		"[region = new]":          pairs("region value", "new::300", "a:500:500", "b:500:505"),
		"[os = ios, region = a]":  pairs("region os value", "a|ios:100:30", "a|web:100:100", "b|ios:100:99", "b|web:100:101"),
		"[os = mobile]":           pairs("os value base", "desktop:500|10000:250|5000", "mobile:100|10000:150|15000"),
		"[shop = A]":              pairs("shop value", "A:1000:700", "B:800:850", "C:500:460", "D:300:330", "E:200:180"),
		"[shop = big]":            pairs("shop value", "big:100000:97500", "a:30000:30010", "b:20000:19995", "c:10000:10002"),
		"[country = US]": pairs("country value", "US:100000:70000", "UK:8000:8200", "DE:5000:4900", "FR:3000:3100",
			"a:20:35", "b:10:2", "c:5:12", "d:8:", "e::6"),
		"[line = loss]":               pairs("line value", "loss:-100:-900", "a:500:505", "b:400:398"),
		"[bank = b]":                  pairs("bank value base", "a:9900|10000:9905|10000", "b:990|1000:900|1000", "c:4950|5000:4948|5000"),
		"[channel = paid (only mix)]": pairs("channel value base", "paid (only mix):20|1000:100|5000", "a:200|1000:200|1000", "b:400|2000:404|2000"),
	} {
		segments := []analyst.Segment{}
		for _, driver := range explain(t, query).Drivers {
			segments = append(segments, driver.Segment)
		}
		assert.Equal(t, want, fmt.Sprint(segments))
	}
}

func TestARatioIsSplitIntoRateAndMix(t *testing.T) {
	explained := explain(t, pairs("os value base", "ios:20|100:30|300", "web:30|100:30|100", "tv:60|200:60|200"))
	require.Len(t, explained.Drivers, 1)
	driver := explained.Drivers[0]
	assert.Equal(t, []float64{0.275, 0.2, 0.2, 0.1, -0.0375, -0.0375, 0},
		[]float64{explained.Before, explained.After, driver.Before, driver.After, *driver.Rate, *driver.Mix, explained.Remainder})
	assert.Equal(t, "The rate went **from 27.5% to 20.0%**. What stands out:\n\n- **os = ios** went from 20.0% to 10.0%, which accounts for "+
		"-7.5 points: -3.8 points from its own rate, and -3.8 points from its share of the base."+
		"\n\nEverything else accounts for +0.0 points.",
		change.Describe(explained))
}

func TestSharesThatFallByOneFactorHaveNoDriver(t *testing.T) {
	explained := explain(t, pairs("plan value base",
		"a:9000|10000:8100|10000", "b:500|10000:451|10000", "c:400|10000:359|10000", "d:600|10000:540|10000"))
	assert.Empty(t, explained.Drivers)
	assert.Nil(t, explained.Spared)
}

func TestARateNearOneKeepsItsDigits(t *testing.T) {
	assert.Contains(t, change.Describe(explain(t, pairs("a value base", "x:99990|100000:99900|100000"))), "from 99.990% to 99.900%")
}

func TestSparseDatesSayNothingOfAPeriodsLength(t *testing.T) {
	assert.Nil(t, explain(t, testrows.Query("q1", "period date value",
		"before|2025-01-01|1", "before|2025-01-04|1", "before|2025-01-07|1", "after|2025-01-10|1", "after|2025-01-12|1")).LikeForLike)
}

func TestJulyFellOnlyBecauseItIsNotOver(t *testing.T) {
	var rows []string
	for day := 1; day <= 30; day++ {
		for region, sales := range map[string]int{"EMEA": 100, "US": 900} {
			if rows = append(rows, fmt.Sprintf("before|2025-06-%02d|%s|%d", day, region, sales)); day <= 27 {
				rows = append(rows, fmt.Sprintf("after|2025-07-%02d 00:00:00+00|%s|%d", day, region, sales))
			}
		}
	}
	query := testrows.Query("q1", "period date region value", rows...)
	explained, notes, err := change.Explain(t.Context(), query, change.Periods{})
	require.NoError(t, err)
	assert.Equal(t, []analyst.Note{{Code: change.UnequalPeriods, Message: "The periods differ in length: before has 30 days (2025-06-01 to 2025-06-30), " +
		"and after has 27 days (2025-07-01 to 2025-07-27). Over the first 27 of each, the metric went from 27,000 to 27,000."}}, notes)
	assert.Equal(t, "The total went **from 30,000 to 27,000 (-10.0%)**. But the periods are unequal, 30 days against 27. "+
		"Like for like it went **from 27,000 to 27,000 (+0.0%)**. No segment stands out from that."+
		"\n\nThe largest movers, each within noise:\n\n"+
		"- **region = US** went from 27,000 to 24,300 (-10.0%), which accounts for -2,700.\n"+
		"- **region = EMEA** went from 3,000 to 2,700 (-10.0%), which accounts for -300.",
		change.Describe(explained))
}

// grid has 1% of noise, and an effect on each leaf.
func grid(effect func(region, os string) float64) analyst.Query {
	dice := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for _, region := range []string{"APAC", "EMEA", "LATAM", "US"} {
		for _, os := range []string{"android", "ios", "web"} {
			for plan := range 3 {
				size := 500 + 1000*dice.Float64()
				rows = append(rows, fmt.Sprintf("%s|%s|%d:%f:%f", region, os, plan, size, size*effect(region, os)*(1+dice.NormFloat64()/100)))
			}
		}
	}
	return pairs("region os plan value", rows...)
}

func factor(holds bool, by float64) float64 { return map[bool]float64{true: by, false: 1}[holds] }

func TestASecondCauseThatCrossesTheFirstIsNamedInPieces(t *testing.T) {
	explained := explain(t, grid(func(region, os string) float64 { return factor(region == "APAC", 0.5) * factor(os == "ios", 0.75) }))
	var segments []string
	for _, driver := range explained.Drivers {
		segments = append(segments, driver.Segment.String())
	}
	assert.ElementsMatch(t, []string{"region = APAC", "os = ios, region = EMEA", "os = ios, region = LATAM", "os = ios, region = US"}, segments)
	assert.Less(t, math.Abs(explained.Remainder/(explained.After-explained.Before)), 0.05)
}

func TestABroadChangeNamesWhatItSpared(t *testing.T) {
	explained := explain(t, grid(func(region, _ string) float64 { return factor(region != "LATAM", 0.6) }))
	assert.Contains(t, change.Describe(explained), "The change is broad, with one exception: **region = LATAM** went from ")
	assert.Nil(t, explain(t, grid(func(string, string) float64 { return 0.6 })).Spared)
}

func TestWithNoSegmentsNothingIsCalledBroad(t *testing.T) {
	explained := explain(t, testrows.Query("q1", "period value", "before|10", "after|5"))
	assert.False(t, explained.BroadBased)
	assert.Contains(t, change.Describe(explained), "no cause was looked for")
}

func TestASegmentThatIsGoneHasNoRate(t *testing.T) {
	explained := explain(t, pairs("plan value base", "ent:500|1000:0|0", "pro:100|1000:101|1000", "free:200|2000:199|2000"))
	assert.Contains(t, change.Describe(explained), "**plan = ent** was at 50.0% and is gone")
}

func TestDaysWithoutRowsAreNamed(t *testing.T) {
	notesWithout := func(missing ...int) []analyst.Note {
		var rows []string
		for day := 1; day <= 14; day++ {
			if !slices.Contains(missing, day) {
				rows = append(rows, fmt.Sprintf("%s|2025-07-%02d|100", []string{"before", "after"}[day/8], day))
			}
		}
		query := testrows.Query("q1", "period date value", rows...)
		_, notes, err := change.Explain(t.Context(), query, change.Periods{})
		require.NoError(t, err)
		return notes
	}
	assert.Empty(t, notesWithout(5, 6, 12, 13), "weekends")
	assert.Contains(t, notesWithout(10, 11)[0].Message, "The period after has no rows on 2 of its days (2025-07-10, 2025-07-11), against 0")
}

func TestRefusals(t *testing.T) {
	truncated := pairs("region value", "a:1:2")
	truncated.Truncated = true
	for says, query := range map[string]analyst.Query{
		"GROUP BY fewer dimensions": truncated,
		"needs a column period":     testrows.Query("q1", "week n"),
		`not "June"`:                testrows.Query("q1", "period value", "June|1"),
		`"after" has no rows`:       testrows.Query("q1", "period value", "before|1"),
		"value must be a number":    pairs("region value", "a:NaN:2"),
		"date must be a date":       pairs("date value", "June:1:2"),
		"two columns are named":     pairs("a a value", "x|y:1:2"),
	} {
		_, _, err := change.Explain(t.Context(), query, change.Periods{})
		assert.ErrorContains(t, err, says)
	}
}

func TestDriversNeverOverlap(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		amount := rapid.SampledFrom([]int{0, 1, 100, 100, 100, 101, 5000})
		var leaves []map[string]string
		var rows []string
		for i := range 27 {
			leaf := map[string]string{"a": fmt.Sprint(i % 3), "b": fmt.Sprint(i / 3 % 3), "c": fmt.Sprint(i / 9)}
			leaves = append(leaves, leaf)
			rows = append(rows, fmt.Sprintf("%s|%s|%s:100|900:%d|%d", leaf["a"], leaf["b"], leaf["c"], amount.Draw(r, "value"), 1+amount.Draw(r, "base")))
		}
		explained := explain(t, pairs("a b c value base", rows...))
		require.False(r, math.IsNaN(explained.Remainder))
		for _, leaf := range leaves {
			holders := 0
			for _, driver := range explained.Drivers {
				holds := true
				for dimension, value := range driver.Segment {
					holds = holds && leaf[dimension] == *value
				}
				if holds {
					holders++
				}
			}
			require.LessOrEqual(r, holders, 1)
		}
	})
}
