package ledger

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/schedule"
	"analyst/internal/store"
)

// Ending is a committed ending, with the jobs that it made due.
type Ending struct {
	analyst.Summary
	Jobs Jobs
}

// Finish ends an attempt's investigation: as failed if the outcome has an error, and otherwise as succeeded.
func (l *Ledger) Finish(ctx context.Context, a *Attempt, outcome analyst.Outcome) (Ending, error) {
	status := analyst.StatusSucceeded
	if outcome.Error != nil {
		status = analyst.StatusFailed
	}
	how := schedule.Ended{Status: status, Outcome: outcome, ReportsFrom: a.ReportsFrom}
	ending, err := l.end(ctx, held, a.args(pgx.NamedArgs{}), how, a.Scheduled)
	if err == nil && ending.ID == "" {
		return ending, ErrLost
	}
	return ending, err
}

// Cancel ends an investigation as cancelled. If it has ended already, or is not who's, the Ending has no ID.
func (l *Ledger) Cancel(ctx context.Context, who analyst.Identity, id string) (Ending, error) {
	if !store.IsID(id) {
		return Ending{}, nil
	}
	return l.end(ctx, "id = @id AND ended_at IS NULL AND "+policy.OwnsByID, store.Args(who, pgx.NamedArgs{"id": id}),
		schedule.Ended{Status: analyst.StatusCancelled}, true)
}

// end ends investigation @id if it meets the condition, and lets its session's next turn run. A scheduled run's
// deliveries are committed with it.
func (l *Ledger) end(
	ctx context.Context, condition string, args pgx.NamedArgs, how schedule.Ended, mayBeScheduled bool,
) (Ending, error) {
	encoded, err := json.Marshal(how.Outcome)
	if err != nil {
		return Ending{}, fmt.Errorf("encode the outcome: %w", err)
	}
	args["status"], args["outcome"] = string(how.Status), string(encoded)

	var ending Ending
	var turns int
	batch := &pgx.Batch{}
	// Without this lock, a turn being submitted could see this one as open, and stay blocked for ever.
	batch.Queue(`SELECT turns FROM analyst.sessions WHERE id = (SELECT session_id FROM analyst.investigations WHERE id = @id) FOR NO KEY UPDATE`, args).
		Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, []any{&turns}, func() error { return nil })
			return err
		})
	batch.Queue(`
		WITH ended AS (
			UPDATE analyst.investigations
			SET status = @status, outcome = @outcome, ended_at = clock_timestamp(), waiting_for = ''
			WHERE `+condition+` RETURNING *
		), next AS (
			UPDATE analyst.investigations SET blocked = false
			WHERE blocked AND id = (
				SELECT id FROM analyst.investigations
				WHERE session_id = (SELECT session_id FROM ended) AND id <> @id AND ended_at IS NULL ORDER BY turn LIMIT 1)
		)
		SELECT `+briefColumns+` FROM ended`, args).QueryRow(intoSummary(&ending.Summary))
	if mayBeScheduled {
		schedule.QueueSettling(batch, args["id"], how)
	}
	if err = l.writes.Send(ctx, batch); err == nil {
		err = l.readLongTexts(ctx, &ending.Summary)
	}
	if err != nil {
		return Ending{}, fmt.Errorf("end as %s: %w", how.Status, err)
	}
	// A later turn may now run, and a cancelled one may have left room in its user's window.
	if ending.ID != "" && (ending.Turn < turns || how.Status == analyst.StatusCancelled) {
		ending.Jobs = l.Due(ctx, ending.ID)
	}
	return ending, nil
}

// MarkPublished records that the results stream has some endings. It returns those that still exist.
func (l *Ledger) MarkPublished(ctx context.Context, ids []string) (marked []string, err error) {
	batch := &pgx.Batch{}
	// Losing this write in a crash only publishes the results again, so it need not wait for the disk.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`UPDATE analyst.investigations SET published = true WHERE id = ANY ($1) RETURNING id`, ids).
		Query(func(rows pgx.Rows) (err error) {
			marked, err = pgx.CollectRows(rows, pgx.RowTo[string])
			return err
		})
	if err := l.pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, fmt.Errorf("mark published: %w", err)
	}
	return marked, nil
}
