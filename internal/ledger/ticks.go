package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"analyst/internal/schedule"
	"analyst/internal/store"
)

// TakeTick moves a schedule past a tick and queues its run, both or neither, so each tick runs once whichever worker
// dies. The run has a session of its own. If its owner's budget is spent, it waits as any queued question does.
func (l *Ledger) TakeTick(ctx context.Context, tick schedule.Tick) (taken bool, jobs Jobs, err error) {
	batch := &pgx.Batch{}
	schedule.QueueTaking(batch, tick, &taken)
	if tick.Verdict == schedule.Started {
		queueRun(batch, tick, &jobs)
	}
	if err := l.writes.Send(ctx, batch); err != nil {
		return false, nil, fmt.Errorf("take a tick: %w", err)
	}
	return taken, jobs, nil
}

// queueRun gives no job for a user whose window is full: their live questions then come first.
func queueRun(batch *pgx.Batch, tick schedule.Tick, jobs *Jobs) {
	ask := tick.Run.Ask
	s := Submission{Question: ask.Question, SQL: ask.SQL, Computation: ask.Computation}
	batch.Queue(`
		WITH session AS (
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns)
			SELECT @session, @team, @user, @warehouse, @title, 1 WHERE `+schedule.HasRun("@id")+` RETURNING id
		), run AS (
			INSERT INTO analyst.investigations (id, session_id, turn, team, user_name, warehouse, question, sql,
				computation, scheduled, blocked, announced, created_at)
			SELECT @id, id, 1, @team, @user, @warehouse, @question, @sql, @computation::text::json, true, false, (
				SELECT count(*) < `+windowSize+` FROM analyst.investigations
				WHERE team = @team AND user_name = @user AND `+runnable+`), clock_timestamp()
			FROM session RETURNING id, announced
		)
		SELECT ARRAY(SELECT id::text FROM run WHERE announced)`,
		store.Args(tick.Schedule.Owner, pgx.NamedArgs{
			"id": tick.InvestigationID, "session": store.NewID(), "title": s.title(),
			"question": s.Question, "sql": s.SQL, "computation": s.computation(),
		})).QueryRow(func(row pgx.Row) error { return row.Scan(jobs) })
}
