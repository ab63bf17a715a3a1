package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst/internal/store"
)

var errLocked = errors.New("its row is locked")

// Claim starts an attempt on a runnable investigation. It never waits in the database for a locked row, since the
// sweep would send one claim after another to wait there, until no connection was left.
func (l *Ledger) Claim(ctx context.Context, id string, lease time.Duration, takeSuspect bool) (*Attempt, Jobs, error) {
	if !store.IsID(id) {
		return nil, nil, ErrNotRunnable
	}
	for delay := 5 * time.Millisecond; ; delay *= 5 {
		attempt, due, err := l.claim(ctx, id, lease, takeSuspect)
		if !errors.Is(err, errLocked) || delay > time.Second/2 {
			return attempt, due, err
		}
		time.Sleep(delay)
	}
}

func (l *Ledger) claim(ctx context.Context, id string, lease time.Duration, takeSuspect bool) (*Attempt, Jobs, error) {
	attempt := &Attempt{Lease: lease, claimed: time.Now(), prices: l.Prices}
	var heldBack bool
	batch := &pgx.Batch{}
	batch.Queue(`
		UPDATE analyst.investigations claimed
		SET status = 'running', attempt = attempt + 1, lease_until = clock_timestamp() + $2::interval,
			started_at = coalesce(started_at, clock_timestamp()),
			waiting_for = replace(waiting_for, `+waitingForBudget+`, '')
		WHERE id = (
			SELECT id FROM analyst.investigations
			WHERE id = $1 AND `+store.Unindexed(runnable)+` AND (NOT `+suspect+` OR $3) AND `+mayClaim+`
			FOR NO KEY UPDATE SKIP LOCKED)
		RETURNING `+briefColumns+`, attempt, trace_parent, interrupted_queries, EXISTS (
			SELECT FROM analyst.investigations
			WHERE team = claimed.team AND user_name = claimed.user_name
			  AND status = 'queued' AND NOT announced AND NOT blocked),
			coalesce((SELECT edition FROM analyst.reviewed_editions WHERE warehouse = claimed.warehouse), 0),
			EXISTS (SELECT FROM analyst.attachments WHERE session_id = claimed.session_id), scheduled`,
		id, lease, takeSuspect, l.DailyTokens,
	).QueryRow(intoSummary(&attempt.Summary, &attempt.Number, &attempt.TraceParent, &attempt.Interrupted,
		&heldBack, &attempt.ReviewedEdition, &attempt.HasFiles, &attempt.Scheduled))
	err := l.writes.Send(ctx, batch)
	if err == nil {
		err = l.readLongTexts(ctx, &attempt.Summary)
	}
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("claim: %w", err)
	case attempt.ID == "":
		if err = l.whyNotClaimed(ctx, id, takeSuspect); errors.Is(err, errLocked) {
			return nil, nil, err
		}
		return nil, l.Due(ctx, id), err
	case heldBack:
		return attempt, l.Due(ctx, id), nil
	}
	return attempt, nil, nil
}

func (l *Ledger) whyNotClaimed(ctx context.Context, id string, takeSuspect bool) error {
	var isSuspect bool
	err := l.pool.QueryRow(ctx, `SELECT `+suspect+` FROM analyst.investigations WHERE id = $1 AND `+store.Unindexed(runnable), id).Scan(&isSuspect)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return ErrNotRunnable
	case err != nil:
		return err
	}
	switch spent, err := l.waitForBudget(ctx, id); {
	case err != nil || spent:
		return cmp.Or(err, ErrNotRunnable)
	case isSuspect && !takeSuspect:
		return ErrSuspect
	}
	return errLocked
}
