package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/schedule"
	"analyst/internal/store"
)

// MaxLostLeases is the number of lost leases that fails an investigation.
const MaxLostLeases = 5

// heldAmong is the fence for many attempts at once. As a subplan, the list of attempts is hashed once, and cannot
// become a join.
var heldAmong = "id = ANY ($1::uuid[]) AND " +
	store.Unindexed("status = 'running' AND (id, attempt) IN (SELECT * FROM unnest($1::uuid[], $2::integer[]))")

func idsAndNumbers(attempts []*Attempt) (ids []string, numbers []int) {
	for _, a := range attempts {
		ids, numbers = append(ids, a.ID), append(numbers, a.Number)
	}
	return ids, numbers
}

// Renew extends the leases of a worker's attempts. It passes over a locked row, which is saving a step, and so
// renewing its own lease, or is ending.
func (l *Ledger) Renew(ctx context.Context, attempts []*Attempt, lease time.Duration) error {
	ids, numbers := idsAndNumbers(attempts)
	_, err := l.pool.Exec(ctx, `
		UPDATE analyst.investigations SET lease_until = clock_timestamp() + $3::interval
		WHERE id = ANY (ARRAY(SELECT id FROM analyst.investigations WHERE `+heldAmong+` FOR NO KEY UPDATE SKIP LOCKED))`,
		ids, numbers, lease)
	return err
}

// Lost returns those of the attempts whose investigation was cancelled, deleted or given to another worker.
func (l *Ledger) Lost(ctx context.Context, attempts []*Attempt) ([]*Attempt, error) {
	ids, numbers := idsAndNumbers(attempts)
	rows, _ := l.pool.Query(ctx, `SELECT id, attempt FROM analyst.investigations WHERE `+heldAmong, ids, numbers)
	holder := map[string]int{}
	var id string
	var number int
	if _, err := pgx.ForEachRow(rows, []any{&id, &number}, func() error { holder[id] = number; return nil }); err != nil {
		return nil, err
	}
	var lost []*Attempt
	for _, a := range attempts {
		if holder[a.ID] != a.Number {
			lost = append(lost, a)
		}
	}
	return lost, nil
}

const expired = "status = 'running' AND lease_until < now()"

// ExpireLeases requeues up to limit investigations whose lease has run out, and fails those that have lost too many.
func (l *Ledger) ExpireLeases(ctx context.Context, limit int) (requeued Jobs, failed []Ending, err error) {
	rows, _ := l.pool.Query(ctx, `
		UPDATE analyst.investigations SET status = 'queued', lost_leases = lost_leases + 1
		WHERE id = ANY (ARRAY(
			SELECT id FROM analyst.investigations WHERE `+expired+` AND lost_leases + 1 < $1
			LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING id`, MaxLostLeases, limit)
	if requeued, err = pgx.CollectRows(rows, pgx.RowTo[string]); err != nil {
		return nil, nil, fmt.Errorf("expire leases: %w", err)
	}
	rows, _ = l.pool.Query(ctx, `
		SELECT id FROM analyst.investigations WHERE `+expired+` AND lost_leases + 1 >= $1 LIMIT $2`, MaxLostLeases, limit)
	hopeless, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return requeued, nil, fmt.Errorf("find investigations that lost too many leases: %w", err)
	}
	outcome := analyst.Outcome{Error: analyst.Errorf(analyst.CodeWorkerLost,
		"%d workers stopped while running this investigation, so it is not tried again", MaxLostLeases)}
	how := schedule.Ended{Status: analyst.StatusFailed, Outcome: outcome}
	for _, id := range hopeless {
		ending, err := l.end(ctx, "id = @id AND "+expired, pgx.NamedArgs{"id": id}, how, true)
		if err != nil {
			return requeued, failed, err
		}
		if ending.ID != "" {
			failed = append(failed, ending)
		}
	}
	return requeued, failed, nil
}

// Suspects returns the jobs of the oldest runnable suspects.
func (l *Ledger) Suspects(ctx context.Context) (Jobs, error) {
	rows, _ := l.pool.Query(ctx, `SELECT id FROM analyst.investigations WHERE `+suspect+` AND `+runnable+` ORDER BY created_at LIMIT 8`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
