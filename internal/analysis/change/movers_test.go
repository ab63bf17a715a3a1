package change_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/testing/testrows"
)

func moversOf(explained analyst.Change) (movers []string) {
	for _, mover := range explained.Movers {
		movers = append(movers, fmt.Sprint(mover.Segment, " ", mover.Contribution, " ", mover.WithinNoise))
	}
	return movers
}

func TestTheLargestMoversAreListedThoughNoneStandsOut(t *testing.T) {
	explained := explain(t, pairs("shop value", "a:400:356", "b:300:271", "c:500:547"))
	assert.Equal(t, `The total went **from 1,200 to 1,174 (-2.2%)**. No segment stands out from that.

The largest movers, each within noise:

- **shop = c** went from 500 to 547 (+9.4%), which accounts for +47.
- **shop = a** went from 400 to 356 (-11.0%), which accounts for -44.
- **shop = b** went from 300 to 271 (-9.7%), which accounts for -29.`, change.Describe(explained))
}

func TestMoversAreTheFiveLargestAndOnlyADriverIsBeyondNoise(t *testing.T) {
	explained := explain(t, pairs("shop value",
		"a:500:501", "b:500:498", "c:500:100", "d:500:503", "e:500:496", "f:500:505", "g:500:500"))
	assert.Equal(t,
		[]string{"shop = c -400 false", "shop = f 5 true", "shop = e -4 true", "shop = d 3 true", "shop = b -2 true"},
		moversOf(explained))
}

func TestMoversAreOfTheDimensionThatMovedMost(t *testing.T) {
	explained := explain(t, pairs("os shop value", "ios|a:200:180", "web|a:200:176", "ios|b:250:272", "web|b:250:275"))
	assert.Equal(t, []string{"shop = b 47 true", "shop = a -44 true"}, moversOf(explained))
}

func TestTheOtherSideOfAShiftDoesNotClaimItAgain(t *testing.T) {
	explained := explain(t, meanBy(payments(1), []string{"rating"}, 1))
	require.Equal(t, "price = 0.99", verdict(explained))
	others := 0.0
	for _, mover := range explained.Movers {
		if mover.WithinNoise {
			others += mover.Contribution
		}
	}
	assert.NotZero(t, others)
	assert.InDelta(t, explained.Remainder, others, 1e-9)
}

func TestMoversAreNeverNull(t *testing.T) {
	encoded, err := json.Marshal(explain(t, testrows.Query("q1", "period value", "before|10", "after|5")))
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `"movers":[]`)
}
