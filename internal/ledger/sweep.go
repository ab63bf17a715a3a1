package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

// Sweep is one worker's turn at sweeping. No lock stands behind it: the turn simply passes with time.
type Sweep struct {
	turn int64
	// Now is the database's clock, and Gap the time since the turn before.
	Now time.Time
	Gap time.Duration
	SweepProgress
}

// SweepProgress is where one sweep leaves off and the next goes on.
type SweepProgress struct {
	AfterTeam string `json:"after_team"`
	AfterUser string `json:"after_user"`
	// ResultsEpoch names the results stream that was last seen. Endings between RefillAfter and RefillUntil have
	// yet to be put back into it.
	ResultsEpoch string         `json:"results_epoch"`
	RefillAfter  store.Position `json:"refill_after"`
	RefillUntil  time.Time      `json:"refill_until"`
}

// BeginSweep takes the turn if the last one began at least every ago, and otherwise returns nil.
func (l *Ledger) BeginSweep(ctx context.Context, every time.Duration) (*Sweep, error) {
	var s Sweep
	err := l.pool.QueryRow(ctx, `
		UPDATE analyst.sweep SET turn = sweep.turn + 1, began_at = now()
		FROM (SELECT greatest(began_at, now() - interval '1 day') AS at FROM analyst.sweep) AS last
		WHERE began_at <= now() - $1::interval
		RETURNING turn, now(), now() - last.at, progress`, every).Scan(&s.turn, &s.Now, &s.Gap, &s.SweepProgress)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("begin a sweep: %w", err)
	}
	return &s, nil
}

// SaveSweep keeps a sweep's progress, unless a later turn has saved its own. A turn that has merely been overtaken
// must still count, or work that fills every turn would start afresh for ever.
func (l *Ledger) SaveSweep(ctx context.Context, s *Sweep) error {
	progress, err := json.Marshal(s.SweepProgress)
	if err != nil {
		return err
	}
	_, err = l.pool.Exec(ctx, `UPDATE analyst.sweep SET progress = $2, progress_turn = $1 WHERE progress_turn < $1`, s.turn, string(progress))
	return err
}

// queuedUsers lists $1 and $2, and then the users after them who have queued work. The recursion hops from user to
// user through the index, however long their backlogs are.
const queuedUsers = `
	WITH RECURSIVE users (team, user_name) AS (
		SELECT $1::text, $2::text
		UNION ALL
		SELECT following.* FROM users, LATERAL (
			SELECT i.team, i.user_name FROM analyst.investigations i
			WHERE status = 'queued' AND (i.team, i.user_name) > (users.team, users.user_name)
			ORDER BY 1, 2 LIMIT 1) following
	)`

// Waiting is an investigation that could run, and that no worker has taken.
type Waiting struct {
	ID    string
	Owner analyst.Identity
}

// Waiting returns, for up to limit users, their next investigations that have been runnable for a while, oldest first.
func (l *Ledger) Waiting(ctx context.Context, while time.Duration, limit int) ([]Waiting, error) {
	rows, _ := l.pool.Query(ctx, queuedUsers+`
		SELECT id, u.team, u.user_name FROM (SELECT * FROM users OFFSET 1 LIMIT $3) u, LATERAL (
			SELECT id, created_at FROM analyst.investigations i WHERE i.team = u.team AND i.user_name = u.user_name AND `+window+`
		) runnable
		WHERE created_at < now() - $4::interval ORDER BY created_at`, "", "", limit, while)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (w Waiting, err error) {
		err = row.Scan(&w.ID, &w.Owner.Team, &w.Owner.User)
		return w, err
	})
}

// RunnableJobs returns every job that should have a message, for the next users in the sweep's round.
func (l *Ledger) RunnableJobs(ctx context.Context, s *Sweep, users int) (Jobs, error) {
	rows, _ := l.pool.Query(ctx, queuedUsers+`
		SELECT team, user_name, ARRAY(
			SELECT id::text FROM analyst.investigations i WHERE i.team = u.team AND i.user_name = u.user_name AND `+window+`)
		FROM (SELECT * FROM users OFFSET 1 LIMIT $3) u`, s.AfterTeam, s.AfterUser, users)
	var jobs Jobs
	var ids []string
	tag, err := pgx.ForEachRow(rows, []any{&s.AfterTeam, &s.AfterUser, &ids}, func() error {
		jobs = append(jobs, ids...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("find runnable investigations: %w", err)
	}
	if tag.RowsAffected() < int64(users) {
		s.AfterTeam, s.AfterUser = "", ""
	}
	return jobs, nil
}

// Unpublished returns endings, older than grace, that the results stream has not acknowledged.
func (l *Ledger) Unpublished(ctx context.Context, grace time.Duration, limit int) ([]analyst.Summary, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT `+summaryColumns+` FROM analyst.investigations
		WHERE ended_at < now() - $1::interval AND NOT published ORDER BY ended_at LIMIT $2`, grace, limit)
	return pgx.CollectRows(rows, rowToSummary)
}

// EndedBetween returns endings in the order of their time.
func (l *Ledger) EndedBetween(ctx context.Context, after store.Position, until time.Time, limit int) ([]analyst.Summary, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT `+summaryColumns+` FROM analyst.investigations
		WHERE (ended_at, id) > ($1, $2) AND ended_at <= $3 ORDER BY ended_at, id LIMIT $4`, after.At, after.ID, until, limit)
	return pgx.CollectRows(rows, rowToSummary)
}

// Backlog counts the investigations that have not ended. A run that waits for its day is behind only from then on.
func (l *Ledger) Backlog(ctx context.Context) (b analyst.Backlog, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE is_behind), coalesce(now() - min(since) FILTER (WHERE is_behind), '0'),
			(SELECT count(*) FROM analyst.investigations WHERE status = 'running'), count(*) FILTER (WHERE spent)
		FROM (
			SELECT CASE WHEN scheduled AND outage_since IS NULL THEN not_before ELSE created_at END AS since,
				waiting_for = `+waitingForBudget+` AND not_before > now() AS spent
			FROM analyst.investigations WHERE status = 'queued') queued,
			LATERAL (SELECT NOT spent AND since <= clock_timestamp() AS is_behind) behind`,
	).Scan(&b.Queued, &b.OldestQueued, &b.Running, &b.OverBudget)
	return b, err
}
