package ledger

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/policy"
	"analyst/internal/store"
)

// Get returns one of who's investigations with its evidence. Large results are abridged; ShownRows has them whole.
func (l *Ledger) Get(ctx context.Context, who analyst.Identity, id string) (analyst.Investigation, error) {
	summary, steps, err := l.Progress(ctx, who, id, -1)
	return Assemble(summary, steps), err
}

// Summary returns one of who's investigations without its evidence.
func (l *Ledger) Summary(ctx context.Context, who analyst.Identity, id string) (analyst.Summary, error) {
	summary, _, err := l.Progress(ctx, who, id, noSteps)
	return summary, err
}

const noSteps = math.MaxInt

// Progress returns one of who's investigations and its steps with numbers above after. If it has ended, no step is
// missing, because the steps are read second.
func (l *Ledger) Progress(ctx context.Context, who analyst.Identity, id string, after int) (analyst.Summary, []analyst.Step, error) {
	if !store.IsID(id) {
		return analyst.Summary{}, nil, ErrNotFound
	}
	var summary analyst.Summary
	var stored []storedStep
	batch := &pgx.Batch{}
	batch.Queue(`SELECT `+summaryColumns+` FROM analyst.investigations WHERE id = @id AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"id": id})).QueryRow(intoSummary(&summary))
	if after != noSteps {
		batch.Queue(stepsAfter, id, after).Query(intoStoredSteps(&stored))
	}
	if err := l.reads.Send(ctx, batch); err != nil {
		return analyst.Summary{}, nil, fmt.Errorf("read the investigation: %w", err)
	}
	if summary.ID == "" {
		return analyst.Summary{}, nil, ErrNotFound
	}
	steps, err := l.readSteps(ctx, stored, math.MaxInt64)
	return summary, steps, err
}

// Filter narrows a list. Empty fields match everything.
type Filter struct {
	SessionID string
	Status    analyst.Status
}

// maxPageBytes ends a page of very long answers early.
const maxPageBytes = 8 << 20

// List returns a page of who's investigations, newest first, and the next page's cursor.
func (l *Ledger) List(ctx context.Context, who analyst.Identity, filter Filter, page store.Page) ([]analyst.Summary, string, error) {
	before, err := page.Before()
	if err != nil {
		return nil, "", err
	}
	where := policy.Owns + " AND (created_at, id) < (@at, @id)"
	if filter.SessionID != "" {
		if !store.IsID(filter.SessionID) {
			return []analyst.Summary{}, "", nil
		}
		where += " AND session_id = @session"
	}
	if filter.Status != "" {
		where += " AND status = @status"
	}
	rows, _ := l.pool.Query(ctx, `
		SELECT `+summaryColumns+` FROM analyst.investigations WHERE `+where+` ORDER BY created_at DESC, id DESC LIMIT @limit`,
		store.Args(who, pgx.NamedArgs{
			"at": before.At, "id": before.ID, "session": filter.SessionID, "status": string(filter.Status), "limit": page.Limit + 1,
		}))
	defer rows.Close()
	found, bytes := []analyst.Summary{}, int64(0)
	for len(found) <= page.Limit && rows.Next() {
		summary, err := scanSummary(rows)
		if err != nil {
			return nil, "", fmt.Errorf("list investigations: %w", err)
		}
		found = append(found, summary)
		if bytes += budget.SizeOf(summary); bytes > maxPageBytes {
			page.Limit = min(page.Limit, len(found))
		}
	}
	if err := rows.Err(); err != nil {
		return nil, "", fmt.Errorf("list investigations: %w", err)
	}
	found, next := store.Cut(page, found, func(s analyst.Summary) store.Position {
		return store.Position{At: s.CreatedAt, ID: s.ID}
	})
	return found, next, nil
}
