package ledger_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var ana = analyst.Identity{Team: "growth", User: "ana", Warehouse: "default"}

const runOut = -time.Second // A lease that has run out as soon as it is taken.

type books struct {
	*ledger.Ledger
	t *testing.T
}

func open(t *testing.T) books {
	t.Parallel()
	return books{ledger.New(testenv.State(t)), t}
}

func (b books) submit(who analyst.Identity, session string) (analyst.Investigation, ledger.Jobs) {
	inv, jobs, err := b.Submit(b.t.Context(), ledger.Submission{Owner: who, Question: "Q", SessionID: session}, 1000)
	require.NoError(b.t, err)
	return inv, jobs
}

func (b books) claim(id string, lease time.Duration) *ledger.Attempt {
	attempt, _, err := b.Claim(b.t.Context(), id, lease, true)
	require.NoError(b.t, err)
	return attempt
}

func (b books) expire() (ledger.Jobs, []ledger.Ending) {
	requeued, failed, err := b.ExpireLeases(b.t.Context(), 10)
	require.NoError(b.t, err)
	return requeued, failed
}

func TestAStaleAttemptWritesNothing(t *testing.T) {
	b, ctx := open(t), t.Context()
	inv, _ := b.submit(ana, "")
	stale := b.claim(inv.ID, runOut)
	saved := analyst.Step{Kind: analyst.StepBriefing, Transcript: []byte("\x00{ \"b\": 1, \"a\": 1.10 }")}
	require.NoError(t, b.SaveStep(ctx, stale, saved))
	require.NoError(t, b.SaveStep(ctx, stale, saved), "a repeat after a lost acknowledgement")
	requeued, _ := b.expire()
	require.Equal(t, ledger.Jobs{inv.ID}, requeued)
	current := b.claim(inv.ID, time.Hour)
	resumed, err := b.Steps(ctx, current)
	require.NoError(t, err)
	assert.Equal(t, []analyst.Step{saved}, resumed)

	assert.ErrorIs(t, b.SaveStep(ctx, stale, analyst.Step{Number: 1}), ledger.ErrLost)
	assert.ErrorIs(t, b.SaveStepWith(ctx, stale, func(pgx.Tx) (analyst.Step, error) { panic("must not write") }), ledger.ErrLost)
	assert.ErrorIs(t, b.Postpone(ctx, stale, "", 0), ledger.ErrLost)
	_, err = b.Finish(ctx, stale, analyst.Outcome{Answer: "Stale."})
	assert.ErrorIs(t, err, ledger.ErrLost)
	_, err = b.HandBack(ctx, stale)
	require.NoError(t, err)
	require.NoError(t, b.Renew(ctx, []*ledger.Attempt{stale}, runOut))
	requeued, _ = b.expire()
	assert.Empty(t, requeued)
	lost, err := b.Lost(ctx, []*ledger.Attempt{stale, current})
	require.NoError(t, err)
	assert.Equal(t, []*ledger.Attempt{stale}, lost)

	_, err = b.Finish(ctx, current, analyst.Outcome{Answer: "Current."})
	require.NoError(t, err)
	ending, err := b.Cancel(ctx, ana, inv.ID)
	require.NoError(t, err)
	assert.Empty(t, ending.ID)
	summary, steps, err := b.Progress(ctx, ana, inv.ID, -1)
	require.NoError(t, err)
	assert.Equal(t, "Current.", summary.Answer)
	assert.Len(t, steps, 1)
}

func TestOnlyOneOfManyClaimsWins(t *testing.T) {
	b := open(t)
	inv, _ := b.submit(ana, "")
	won := make(chan bool, 10)
	var racing sync.WaitGroup
	for range cap(won) {
		racing.Go(func() {
			if _, _, err := b.Claim(t.Context(), inv.ID, time.Hour, false); err == nil {
				won <- true
			}
		})
	}
	racing.Wait()
	assert.Len(t, won, 1)
}

func TestTurnsRunInOrderWhateverIsCancelled(t *testing.T) {
	b := open(t)
	first, _ := b.submit(ana, "")
	second, jobs := b.submit(ana, first.SessionID)
	assert.Empty(t, jobs)
	third, _ := b.submit(ana, first.SessionID)
	running := b.claim(first.ID, time.Hour)

	ending, err := b.Cancel(t.Context(), ana, second.ID)
	require.NoError(t, err)
	assert.Empty(t, ending.Jobs)
	_, _, err = b.Claim(t.Context(), third.ID, time.Hour, false)
	require.ErrorIs(t, err, ledger.ErrNotRunnable)

	ending, err = b.Finish(t.Context(), running, analyst.Outcome{})
	require.NoError(t, err)
	assert.Equal(t, ledger.Jobs{third.ID}, ending.Jobs)
}

func TestATurnSubmittedAsTheLastOneEndsIsNotStranded(t *testing.T) {
	b := open(t)
	inv, _ := b.submit(ana, "")
	for turn := 2; turn < 100; turn++ {
		running := b.claim(inv.ID, time.Hour)
		var racing sync.WaitGroup
		racing.Go(func() {
			_, err := b.Finish(t.Context(), running, analyst.Outcome{})
			assert.NoError(t, err)
		})
		inv, _ = b.submit(ana, inv.SessionID)
		racing.Wait()
		require.Equal(t, turn, inv.Turn)
	}
}

func TestEachUserHas32JobsAtMost(t *testing.T) {
	b := open(t)
	var ids, announced ledger.Jobs
	for range 40 {
		inv, jobs := b.submit(ana, "")
		ids, announced = append(ids, inv.ID), append(announced, jobs...)
	}
	assert.Equal(t, ids[:32], announced)
	_, jobs, err := b.Claim(t.Context(), ids[0], time.Hour, false)
	require.NoError(t, err)
	assert.Equal(t, ids[32:33], jobs)

	want := ids[1:33:33]
	for i := range 4 {
		inv, _ := b.submit(analyst.Identity{Team: "sales", User: fmt.Sprint(i), Warehouse: "default"}, "")
		want = append(want, inv.ID)
	}
	var swept ledger.Jobs
	sweep := &ledger.Sweep{}
	for range 3 {
		jobs, err := b.RunnableJobs(t.Context(), sweep, 2)
		require.NoError(t, err)
		swept = append(swept, jobs...)
	}
	assert.Equal(t, want, swept)
	assert.Empty(t, sweep.AfterUser, "the round starts again")
}

func TestLostLeasesMakeASuspectAndThenAFailure(t *testing.T) {
	b := open(t)
	inv, _ := b.submit(ana, "")
	next, _ := b.submit(ana, inv.SessionID)
	for range 3 {
		_, err := b.HandBack(t.Context(), b.claim(inv.ID, time.Hour))
		require.NoError(t, err)
		require.NoError(t, b.Postpone(t.Context(), b.claim(inv.ID, time.Hour), "an outage", 0))
	}
	for lost := range ledger.MaxLostLeases {
		_, _, err := b.Claim(t.Context(), inv.ID, runOut, false)
		if lost >= 2 {
			require.ErrorIs(t, err, ledger.ErrSuspect)
			b.claim(inv.ID, runOut)
		} else {
			require.NoError(t, err)
		}
		if _, failed := b.expire(); lost < 4 {
			require.Empty(t, failed)
		} else {
			require.Len(t, failed, 1)
			assert.Equal(t, analyst.CodeWorkerLost, failed[0].Error.Code)
			assert.Equal(t, ledger.Jobs{next.ID}, failed[0].Jobs)
		}
	}
}

func TestSuspectsDoNotHoldUpTheirUsersOtherWork(t *testing.T) {
	b := open(t)
	for range 32 {
		inv, _ := b.submit(ana, "")
		for range 2 {
			b.claim(inv.ID, runOut)
			b.expire()
		}
	}
	inv, jobs := b.submit(ana, "")
	assert.Equal(t, ledger.Jobs{inv.ID}, jobs)
	suspects, err := b.Suspects(t.Context())
	require.NoError(t, err)
	assert.Len(t, suspects, 8)
}

func TestOneSweepAtATime(t *testing.T) {
	b := open(t)
	begin := func(every time.Duration) *ledger.Sweep {
		sweep, err := b.BeginSweep(t.Context(), every)
		require.NoError(t, err)
		return sweep
	}
	frozen := begin(time.Hour)
	require.NotNil(t, frozen)
	require.Nil(t, begin(time.Hour))

	current := begin(0)
	current.ResultsEpoch, frozen.ResultsEpoch = "current", "stale"
	require.NoError(t, b.SaveSweep(t.Context(), current))
	require.NoError(t, b.SaveSweep(t.Context(), frozen))
	overtaken := begin(0)
	assert.Equal(t, "current", overtaken.ResultsEpoch)

	begin(0)
	overtaken.ResultsEpoch = "late"
	require.NoError(t, b.SaveSweep(t.Context(), overtaken))
	assert.Equal(t, "late", begin(0).ResultsEpoch)
}
