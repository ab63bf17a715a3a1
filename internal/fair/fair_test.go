package fair_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst/internal/fair"
)

// ask starts to acquire, and returns once that has succeeded or is waiting. The hold arrives on the channel.
func ask(ctx context.Context, s *fair.Semaphore, owner string, amount int64) chan *fair.Hold {
	granted := make(chan *fair.Hold, 1)
	go func() {
		if hold, err := s.Acquire(ctx, owner, amount); err == nil {
			granted <- hold
		}
	}()
	synctest.Wait()
	return granted
}

func TestTheSparePartIsForNewcomers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := fair.New(7, 1)
		for range 64 {
			ask(t.Context(), s, "busy", 1)
		}
		assert.EqualValues(t, 6, s.Used())
		assert.Len(t, ask(t.Context(), s, "new", 1), 1)
		assert.Empty(t, ask(t.Context(), s, "late", 1))
	})
}

func TestOwnersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := fair.New(1, 0)
		first := <-ask(t.Context(), s, "a", 1)
		var order []string
		for _, owner := range strings.Fields("a a a b b c") {
			go func() {
				hold, _ := s.Acquire(t.Context(), owner, 1)
				order = append(order, owner)
				hold.Release()
			}()
			synctest.Wait()
		}
		first.Release()
		synctest.Wait()
		assert.Equal(t, strings.Fields("a b c a b a"), order)
	})
}

func TestAWaiterThatGivesUpLetsTheNextIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := fair.New(10, 0)
		ask(t.Context(), s, "a", 5)
		impatient, giveUp := context.WithCancel(t.Context())
		ask(impatient, s, "large", 100)
		small := ask(t.Context(), s, "small", 1)
		require.Empty(t, small, "it must not overtake")
		giveUp()
		synctest.Wait()
		assert.Len(t, small, 1)
	})
}

func TestHoldsPassTheCapacityOnlyAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, held := fair.New(100, 20), map[*fair.Hold]int64{}
		var holds []*fair.Hold
		for _, owner := range []string{"a", "a", "b", "c"} {
			holds = append(holds, s.Open(owner))
		}
		for range 50 {
			hold, amount := rapid.SampledFrom(holds).Draw(t, "hold"), rapid.Int64Range(0, 60).Draw(t, "amount")
			if rapid.Bool().Draw(t, "shrink") {
				hold.ShrinkTo(amount)
				held[hold] = min(held[hold], amount)
			} else if hold.TryGrow(amount) {
				held[hold] += amount
				require.True(t, s.Used() <= 100 || s.Used() == held[hold])
			}
		}
		for _, hold := range holds {
			hold.Release()
			require.False(t, hold.TryGrow(1))
		}
		require.Zero(t, s.Used())
	})
}
