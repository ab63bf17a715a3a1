package schedule

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

// Runs returns a page of the runs of one of who's schedules, newest first, and the next page's cursor.
func (s *Store) Runs(
	ctx context.Context, who analyst.Identity, id string, page store.Page,
) ([]analyst.Run, string, error) {
	if _, err := s.Get(ctx, who, id); err != nil {
		return nil, "", err
	}
	before, err := page.Before()
	if err != nil {
		return nil, "", err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT i.id, session_id, tick, status, waiting_for, CASE WHEN status = 'failed' THEN outcome ELSE '{}' END,
			CASE WHEN is_monitor AND status = 'succeeded' THEN cardinality(findings) END, r.created_at, (
				SELECT coalesce(json_agg(d ORDER BY destination), '[]') FROM (
					SELECT id, destination, status, attempts, error, ended_at,
						CASE WHEN status = 'pending' THEN next_at END AS next_attempt_at
					FROM analyst.deliveries WHERE investigation_id = i.id) d)
		FROM analyst.runs r JOIN analyst.investigations i ON i.id = investigation_id
		WHERE schedule_id = $1 AND (r.created_at, investigation_id) < ($2, $3)
		ORDER BY r.created_at DESC, investigation_id DESC LIMIT $4`, id, before.At, before.ID, page.Limit+1)
	runs, err := pgx.CollectRows(rows, rowToRun)
	if err != nil {
		return nil, "", fmt.Errorf("list a schedule's runs: %w", err)
	}
	runs, next := store.Cut(page, runs, func(run analyst.Run) store.Position {
		return store.Position{At: run.CreatedAt, ID: run.InvestigationID}
	})
	return runs, next, nil
}

func rowToRun(row pgx.CollectableRow) (run analyst.Run, err error) {
	var outcome analyst.Outcome
	err = row.Scan(&run.InvestigationID, &run.SessionID, &run.Tick, &run.Status, &run.WaitingFor, &outcome,
		&run.NewFindings, &run.CreatedAt, &run.Deliveries)
	run.Error = outcome.Error
	inUTC(run.Tick, &run.CreatedAt)
	for _, delivery := range run.Deliveries {
		inUTC(delivery.EndedAt, delivery.NextAttemptAt)
	}
	return run, err
}

// Backlog measures how far behind the ticks and the outbox are.
func (s *Store) Backlog(ctx context.Context) (b analyst.ScheduleBacklog, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT (SELECT greatest(now() - min(next_at), '0') FROM analyst.schedules),
			count(*), coalesce(now() - min(created_at), '0')
		FROM analyst.deliveries WHERE status = 'pending'`).Scan(&b.Late, &b.Pending, &b.OldestPending)
	return b, err
}
