package change_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/testing/testenv"
	"analyst/internal/testing/testrows"
)

// widest has as many rows, dimensions and values as a call can.
func widest() analyst.Query { return tenDimensions(1000) }

func tenDimensions(values int) analyst.Query {
	dice := rand.New(rand.NewPCG(1, 2))
	rows := make([]string, analyst.MaxKeptRows)
	for i := range rows {
		rows[i] = fmt.Sprint([]string{"before|", "after|"}[i%2], dice.IntN(100))
		for range 10 {
			rows[i] += fmt.Sprint("|v", dice.IntN(values))
		}
	}
	return testrows.Query("q1", "period value a b c d e f g h i j", rows...)
}

func TestTheWidestCallTakesLittleMemory(t *testing.T) {
	// Dimensions of few values all take part in the search, and those of many are each tried and left out.
	for _, values := range []int{2, 3, 10, 1000} {
		query := tenDimensions(values)
		assert.Less(t, testenv.AllocatedMegabytes(func() {
			_, _, err := change.Explain(t.Context(), query, change.Periods{})
			require.NoError(t, err)
		}), 21.0, "%d values", values)
	}
}

func TestACancelStopsTheSearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := change.Explain(ctx, widest(), change.Periods{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAnyNumbersAreRefusedOrGiveAChangeThatCanBeSaved(t *testing.T) {
	tiny := testrows.Query("q1", "period value base", "before|1e10|1e-300", "after|1|1")
	_, _, err := change.Explain(t.Context(), tiny, change.Periods{})
	require.ErrorContains(t, err, "base has \"1e-300\"")

	numbers := rapid.SampledFrom(strings.Fields("0 1 3 1e-50 1e50 1e-300 1e300 NaN Infinity 0 1 7 1e-50 1e50 1e10"))
	rapid.Check(t, func(t *rapid.T) {
		var rows []string
		for i := range rapid.IntRange(2, 8).Draw(t, "rows") {
			sign := rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")
			rows = append(rows, fmt.Sprintf("%s|%d|%s%s|%s", []string{"before", "after"}[i%2], i/2, sign, numbers.Draw(t, "value"), numbers.Draw(t, "base")))
		}
		query := testrows.Query("q1", "period region value base", rows...)
		if explained, _, err := change.Explain(t.Context(), query, change.Periods{}); err == nil {
			_, err = json.Marshal(explained)
			require.NoError(t, err)
		}
	})
}

func BenchmarkLimitsOfExplain(b *testing.B) {
	query := widest()
	b.ReportAllocs()
	for b.Loop() {
		_, _, _ = change.Explain(b.Context(), query, change.Periods{})
	}
}
