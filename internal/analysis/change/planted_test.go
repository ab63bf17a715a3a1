package change_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/testing/testrows"
)

// world is a metric over dimensions of very unequal values, with an overall drift, noise, and perhaps a cause.
type world struct {
	*rand.Rand
	shares        [][]float64
	ratio, counts bool
	cause         map[int]int
}

func newWorld(seed uint64, causeDepth int, sizes ...int) world {
	w := world{Rand: rand.New(rand.NewPCG(seed, 7)), ratio: seed%2 == 1, counts: seed%4 < 2, cause: map[int]int{}}
	for want := max(causeDepth, 1+w.IntN(4)); len(sizes) < want; {
		sizes = append(sizes, 3+w.IntN(5))
	}
	for _, size := range sizes {
		shares := make([]float64, size)
		for i := range shares {
			shares[i] = math.Exp(0.6 * w.NormFloat64())
		}
		w.shares = append(w.shares, shares)
	}
	for _, dimension := range w.Perm(len(sizes))[:causeDepth] {
		w.cause[dimension] = w.IntN(sizes[dimension])
	}
	return w
}

func (w world) planted() analyst.Segment {
	segment := analyst.Segment{}
	for dimension, value := range w.cause {
		segment[fmt.Sprint("d", dimension)] = new(fmt.Sprint("v", value))
	}
	return segment
}

func (w world) query() analyst.Query {
	noise, drift := 0.01+0.05*w.Float64(), 0.92+0.16*w.Float64()
	effect := []float64{0.3, 0.45, 0.6, 1.7, 2.2}[w.IntN(5)]
	draw := func(mean float64) float64 {
		if mean *= math.Exp(noise * w.NormFloat64()); w.counts {
			return distuv.Poisson{Lambda: mean, Src: w.Rand}.Rand()
		}
		return mean
	}
	columns, rows := "period value:number", []string{}
	if w.ratio {
		columns += " base:number"
	}
	for d := range w.shares {
		columns += fmt.Sprint(" d", d)
	}
	var fill func(path []string, size float64, hit bool)
	fill = func(path []string, size float64, hit bool) {
		if d := len(path); d < len(w.shares) {
			for value, share := range w.shares[d] {
				wanted, constrained := w.cause[d]
				fill(append(path[:d:d], fmt.Sprint("v", value)), size*share, hit && (!constrained || value == wanted))
			}
			return
		}
		rate := 0.1 * math.Exp(0.3*w.NormFloat64())
		for period, factor := range []float64{1, drift * map[bool]float64{true: effect, false: 1}[hit]} {
			cells := fmt.Sprintf("%.2f", draw(size*factor))
			if w.ratio {
				base := draw(10 * size)
				cells = fmt.Sprintf("%.2f|%.2f", draw(base*rate*factor), base)
			}
			rows = append(rows, []string{"before", "after"}[period]+"|"+cells+"|"+strings.Join(path, "|"))
		}
	}
	fill(nil, 1000, len(w.cause) > 0)
	return testrows.Query("q1", columns, rows...)
}

func explain(t testing.TB, query analyst.Query) analyst.Change {
	explained, _, err := change.Explain(t.Context(), query, change.Periods{})
	require.NoError(t, err)
	total := explained.Remainder
	for _, driver := range explained.Drivers {
		total += driver.Contribution
	}
	require.InDelta(t, explained.After-explained.Before, total, 1e-9*math.Abs(explained.Before), "the parts must add up")
	require.False(t, explained.BroadBased && len(explained.Drivers) > 0)
	return explained
}

const cases = 200

func TestThePlantedCauseComesFirst(t *testing.T) {
	right := 0
	for seed := range uint64(cases) {
		w := newWorld(seed, 1+int(seed%3))
		if drivers := explain(t, w.query()).Drivers; len(drivers) > 0 && drivers[0].Segment.String() == w.planted().String() {
			right++
		}
	}
	t.Logf("right first in %d of %d", right, cases)
	assert.GreaterOrEqual(t, right, cases*97/100)
}

func TestNoiseHasNoCause(t *testing.T) {
	named := 0
	for seed := range uint64(cases) {
		if explained := explain(t, newWorld(1000+seed, 0).query()); !explained.BroadBased || explained.Spared != nil {
			named++
		}
	}
	t.Logf("a cause was named in %d of %d", named, cases)
	assert.LessOrEqual(t, named, cases*5/100)
}

// longTail has a few huge leaves and many tiny ones, with the noise of counts and a little more.
func longTail(seed uint64, fall float64) analyst.Query {
	dice, rows := rand.New(rand.NewPCG(seed, 9)), []string{}
	steepness := 1.5 + dice.Float64()
	for country := 1; country <= 30; country++ {
		for platform := 1; platform <= 4; platform++ {
			for period, name := range []string{"before", "after"} {
				mean := 50_000 * math.Pow(float64(country), -steepness) / float64(platform*platform) * math.Exp(0.02*dice.NormFloat64())
				if country == 1 && period == 1 {
					mean *= 1 - fall
				}
				rows = append(rows, fmt.Sprintf("%s|%.0f|%d|%d", name, distuv.Poisson{Lambda: mean, Src: dice}.Rand(), country, platform))
			}
		}
	}
	return testrows.Query("q1", "period value country platform", rows...)
}

func TestALongTailNeitherHidesACauseNorMakesOne(t *testing.T) {
	right, named := 0, 0
	for seed := range uint64(100) {
		if drivers := explain(t, longTail(seed, 0.25)).Drivers; len(drivers) > 0 && drivers[0].Segment.String() == "country = 1" {
			right++
		}
		named += min(1, len(explain(t, longTail(seed, 0)).Drivers))
	}
	t.Logf("right first in %d of 100; a cause was named in %d of 100 that had none", right, named)
	assert.GreaterOrEqual(t, right, 90)
	assert.LessOrEqual(t, named, 5)
}

func BenchmarkTenThousandRowsOfSixDimensions(b *testing.B) {
	query := newWorld(1, 2, 5, 5, 5, 5, 4, 2).query()
	require.Len(b, query.Kept, 10_000)
	for b.Loop() {
		require.NotEmpty(b, explain(b, query).Drivers)
	}
}
