package change_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"analyst"
	"analyst/internal/testing/testrows"
)

// refunds are counts by product and channel. Those of the first product are multiplied by own, and the others by
// about rest, each channel of each product by a factor of its own.
func refunds(seed uint64, own, rest, unevenness float64) analyst.Query {
	dice, rows := rand.New(rand.NewPCG(seed, 17)), []string{}
	for product := 1; product <= 4; product++ {
		for channel := 1; channel <= 3; channel++ {
			usual, factor := 2000/float64(product*channel), own
			if product > 1 {
				factor = rest * math.Exp(unevenness*dice.NormFloat64())
			}
			for period, mean := range []float64{usual, usual * factor} {
				name, count := []string{"before", "after"}[period], distuv.Poisson{Lambda: mean, Src: dice}.Rand()
				rows = append(rows, fmt.Sprintf("%s|%.0f|%d|%d", name, count, product, channel))
			}
		}
	}
	return testrows.Query("q1", "period value product channel", rows...)
}

func TestASurgeThatSpillsOverIsPutDownToItsSource(t *testing.T) {
	right := 0
	for seed := range uint64(cases) {
		if verdict(explain(t, refunds(seed, 15, 2.5, 0.6))) == "product = 1" {
			right++
		}
	}
	t.Logf("right first in %d of %d", right, cases)
	assert.GreaterOrEqual(t, right, cases*85/100)
}

func TestASurgeEverywhereIsNotPutDownToTheLargestSegment(t *testing.T) {
	named := 0
	for seed := range uint64(cases) {
		factor := []float64{0.25, 0.5, 2, 4}[seed%4]
		if verdict(explain(t, refunds(seed, factor, factor, 0.2))) == "product = 1" {
			named++
		}
	}
	t.Logf("it was named in %d of %d", named, cases)
	assert.LessOrEqual(t, named, cases*2/100)
}
