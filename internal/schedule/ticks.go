package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

const (
	// maxRunsOfUser is how many of one user's ticks are worked on at once. It leaves some of a warehouse's connections
	// to their live questions, and some of the workers' slots to other users' ticks.
	maxRunsOfUser = 6
	// maxOpenRuns of one schedule may wait for an outage or a budget. Further ticks are skipped, not piled up.
	maxOpenRuns = 3
	// dueBatch is the most schedules that are looked at in one round.
	dueBatch = 32
)

// Verdict is what becomes of a tick.
type Verdict string

// The verdicts.
const (
	Started Verdict = "started"
	Skipped Verdict = "skipped"
	Paused  Verdict = "paused"
)

// Tick is the latest time at which a schedule was due. Any worker may find it, and QueueTaking lets one have it.
type Tick struct {
	Schedule analyst.Schedule
	At       time.Time
	Verdict  Verdict
	// InvestigationID and Run are set if it is started.
	InvestigationID string
	Run             Start

	edition       int
	next          *time.Time
	pausedBecause string
}

// UntilDue returns how long it is until a schedule is due, and until a run's wait is over, each at most longest.
// It is all that an idle worker asks.
func (s *Store) UntilDue(ctx context.Context, longest time.Duration) (tick, resume time.Duration, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT (SELECT least(min(next_at) - now(), $1) FROM analyst.schedules),
			(SELECT least(min(not_before) - now(), $1) FROM analyst.investigations WHERE `+parked+`)`,
		longest).Scan(&tick, &resume)
	return tick, resume, err
}

const (
	// underWay selects the runs that have a slot or want one.
	underWay = `FROM analyst.investigations WHERE scheduled AND ended_at IS NULL AND NOT blocked`
	// userHasRoom is a condition for a statement that has busyUsers, and maxRunsOfUser as $1.
	userHasRoom = `(team, user_name) NOT IN (SELECT team, user_name FROM busy WHERE runs >= $1)`
	busyUsers   = `busy AS (SELECT team, user_name, count(*) AS runs ` + underWay + ` GROUP BY 1, 2)`
)

// QueuedRuns counts the runs that want a slot.
func (s *Store) QueuedRuns(ctx context.Context) (count int, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) `+underWay+` AND status = 'queued'`).Scan(&count)
	return count, err
}

// Due returns at most room of the ticks that have waited longest. The rest stay due here, where no live question has
// to wait behind them.
func (s *Store) Due(ctx context.Context, room int) ([]Tick, error) {
	rows, _ := s.pool.Query(ctx, `
		WITH `+busyUsers+`, due AS (
			SELECT * FROM analyst.schedules WHERE next_at <= now() AND `+userHasRoom+`
			ORDER BY next_at LIMIT $2
		)
		SELECT `+columns+`, edition, now(), `+policy.IsActive("due")+`,
			(SELECT count(*) FROM analyst.runs WHERE schedule_id = due.id AND NOT settled), coalesce(runs, 0)
		FROM due LEFT JOIN busy USING (team, user_name) ORDER BY next_at`, maxRunsOfUser, min(room, dueBatch))
	defer rows.Close()

	var ticks []Tick
	startedFor := map[string]int{}
	for rows.Next() {
		var tick Tick
		var now time.Time
		var isActive bool
		var openRuns, runsOfUser int
		var err error
		if tick.Schedule, err = scan(rows, &tick.edition, &now, &isActive, &openRuns, &runsOfUser); err != nil {
			return nil, fmt.Errorf("find the schedules that are due: %w", err)
		}
		user := tick.Schedule.Owner.Person()
		if runsOfUser+startedFor[user] >= maxRunsOfUser {
			continue
		}

		tick.judge(now, isActive, openRuns)
		if tick.Verdict == Started {
			startedFor[user]++
		}
		ticks = append(ticks, tick)
	}
	return ticks, rows.Err()
}

func (t *Tick) judge(now time.Time, isActive bool, openRuns int) {
	times, err := parseTimetable(t.Schedule.Cron, t.Schedule.Timezone)
	if !isActive {
		err = policy.ErrInactive
	}
	if err != nil {
		t.Verdict, t.pausedBecause = Paused, err.Error()
		return
	}

	t.At = times.latest(*t.Schedule.NextRunAt, now)
	if next := times.next(now); !next.IsZero() {
		t.next = &next
	}
	if openRuns >= maxOpenRuns {
		t.Verdict = Skipped
		return
	}
	t.Verdict, t.InvestigationID = Started, store.NewID()
	t.Run = startAt(t.Schedule, t.edition, t.At, t.next)
}

// QueueTaking moves a schedule past its tick and records the run, unless another worker or its owner came first. The
// batch must go on to insert the investigation, if HasRun.
func QueueTaking(batch *pgx.Batch, tick Tick, taken *bool) {
	batch.Queue(`
		WITH taken AS (
			UPDATE analyst.schedules SET next_at = @next, paused_because = @paused_because
			WHERE id = (
				SELECT id FROM analyst.schedules
				WHERE id = @id AND `+store.Unindexed("next_at = @due AND edition = @found_edition")+`
				FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING id
		), run AS (
			INSERT INTO analyst.runs (investigation_id, schedule_id, tick, `+runColumns+`)
			SELECT nullif(@run, '')::uuid, id, @tick, `+runValues+` FROM taken WHERE @run <> ''
			ON CONFLICT (schedule_id, tick) DO NOTHING
		)
		SELECT EXISTS (SELECT FROM taken)`, tick.Run.args(pgx.NamedArgs{
		"id": tick.Schedule.ID, "due": tick.Schedule.NextRunAt, "found_edition": tick.edition,
		"next": tick.next, "paused_because": tick.pausedBecause, "run": tick.InvestigationID, "tick": tick.At,
	})).QueryRow(func(row pgx.Row) error { return row.Scan(taken) })
}

// HasRun is the condition that a schedule has started an investigation, whose id is given in SQL.
func HasRun(id string) string {
	return "EXISTS (SELECT FROM analyst.runs WHERE investigation_id = " + id + ")"
}
