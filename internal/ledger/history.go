package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"analyst"
)

// These bound the earlier queries that an attempt reads, and that it then holds in memory. The oldest are left out.
const (
	historyReadBytes = 2 * analyst.MaxKeptBytes
	historyHeldBytes = 8 << 20
)

// History is what came before an investigation in its session.
type History struct {
	// Turns are the latest earlier turns, oldest first, with their queries as the only evidence.
	Turns []analyst.Investigation
	// Queries is the number of the last query of all earlier turns. A copy of a shared answer may have gaps before it.
	Queries int
}

const earlierTurns = `(SELECT * FROM analyst.investigations WHERE session_id = $1 AND turn < $2 ORDER BY turn DESC LIMIT $3) turns`

// History returns up to limit turns before an investigation.
func (l *Ledger) History(ctx context.Context, of analyst.Summary, limit int) (History, error) {
	var history History
	if of.Turn == 1 {
		return history, nil
	}
	var turns []analyst.Summary
	var stored []storedStep
	batch := &pgx.Batch{}
	batch.Queue(`SELECT `+summaryColumns+` FROM `+earlierTurns+` ORDER BY turn`, of.SessionID, of.Turn, limit).
		Query(func(rows pgx.Rows) (err error) {
			turns, err = pgx.CollectRows(rows, rowToSummary)
			return err
		})
	batch.Queue(`
		SELECT `+storedColumns+` FROM `+earlierTurns+` JOIN `+sizedSteps+` ON investigation_id = id
		WHERE query_id IS NOT NULL WINDOW so_far AS (ORDER BY turn DESC, number DESC) ORDER BY turn DESC, number DESC`,
		of.SessionID, of.Turn, limit,
	).Query(intoStoredSteps(&stored))
	batch.Queue(`
		SELECT coalesce(max(substr(query_id, 2)::integer), 0)
		FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = $1 AND turn < $2`, of.SessionID, of.Turn,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&history.Queries) })
	if err := l.pool.SendBatch(ctx, batch).Close(); err != nil {
		return History{}, fmt.Errorf("read the session's history: %w", err)
	}

	steps, err := l.readSteps(ctx, firstWithin(stored, historyReadBytes), historyHeldBytes)
	if err != nil {
		return History{}, err
	}
	stepsOf := map[string][]analyst.Step{}
	for i, step := range slices.Backward(steps) {
		stepsOf[stored[i].InvestigationID] = append(stepsOf[stored[i].InvestigationID], step)
	}
	for _, turn := range turns {
		history.Turns = append(history.Turns, Assemble(turn, stepsOf[turn.ID]))
	}
	return history, nil
}

func firstWithin(stored []storedStep, bytes int64) []storedStep {
	for i, s := range stored {
		if bytes -= s.Bytes; bytes < 0 {
			return stored[:i]
		}
	}
	return stored
}
