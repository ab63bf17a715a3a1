package budget_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/budget"
)

const megabyte = 1 << 20

func TestWorkThatFindsNoRoomIsRepeatedInItsTurn(t *testing.T) {
	b := budget.ForWorker(32 * megabyte) // Results that are gathered ahead have 3 MiB.
	ctx := b.For(t.Context(), "ana")
	first, release := budget.Gather(ctx)
	require.NoError(t, budget.Charge(first, 2*megabyte))
	assert.EqualValues(t, 2*megabyte, b.Used())

	runs := 0
	gather := func(bytes int64) {
		require.NoError(t, budget.Fit(ctx, func(ctx context.Context) error {
			runs++
			return budget.Charge(ctx, bytes)
		}))
	}
	gather(1000)
	assert.Equal(t, 1, runs, "a small result is never held up")
	gather(2 * megabyte)
	assert.Equal(t, 3, runs)

	release()
	assert.Zero(t, b.Used())
}

func TestAReplyWaitsUntilAnotherHasBeenSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.ForAPI(32 * megabyte) // Replies have 4 MiB.
		load := func() (string, error) { return strings.Repeat("x", megabyte), nil }
		first, sent := context.WithCancel(b.For(t.Context(), "ana"))
		_, err := budget.Load(first, load)
		require.NoError(t, err)

		var second atomic.Int64
		go func() {
			reply, _ := budget.Load(b.For(t.Context(), "ana"), load)
			second.Store(int64(len(reply)))
		}()
		synctest.Wait()
		assert.Zero(t, second.Load())
		sent()
		synctest.Wait()
		assert.EqualValues(t, megabyte, second.Load())
	})
}

func TestSizeOfCountsCellsAndTheirText(t *testing.T) {
	row := analyst.Row{new(strings.Repeat("x", 1000)), nil}
	assert.EqualValues(t, 24+2*8+16+1000, budget.SizeOf(row))
}
