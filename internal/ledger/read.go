package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

func intoSteps(steps *[]analyst.Step) func(pgx.Rows) error {
	return func(rows pgx.Rows) (err error) {
		*steps, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (step analyst.Step, err error) {
			var transcript []byte
			err = row.Scan(&step, &transcript)
			step.Transcript = transcript
			upgrade(&step)
			return step, err
		})
		return err
	}
}

// Get returns one of who's investigations with its evidence.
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
	var steps []analyst.Step
	batch := &pgx.Batch{}
	batch.Queue(`SELECT `+summaryColumns+` FROM analyst.investigations WHERE id = @id AND `+store.AlsoOwned,
		store.Args(who, pgx.NamedArgs{"id": id})).QueryRow(intoSummary(&summary))
	if after != noSteps {
		batch.Queue(`SELECT body, NULL::bytea FROM analyst.steps WHERE investigation_id = $1 AND number > $2 ORDER BY number`,
			id, after).Query(intoSteps(&steps))
	}
	if err := l.reads.Send(ctx, batch); err != nil {
		return analyst.Summary{}, nil, fmt.Errorf("read the investigation: %w", err)
	}
	if summary.ID == "" {
		return analyst.Summary{}, nil, ErrNotFound
	}
	return summary, steps, nil
}

// Filter narrows a list. Empty fields match everything.
type Filter struct {
	SessionID string
	Status    analyst.Status
}

// List returns a page of who's investigations, newest first, and the next page's cursor.
func (l *Ledger) List(ctx context.Context, who analyst.Identity, filter Filter, page store.Page) ([]analyst.Summary, string, error) {
	before, err := page.Before()
	if err != nil {
		return nil, "", err
	}
	where := store.Owned + " AND (created_at, id) < (@at, @id)"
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
	found, err := pgx.CollectRows(rows, rowToSummary)
	if err != nil {
		return nil, "", fmt.Errorf("list investigations: %w", err)
	}
	found, next := store.Cut(page, found, func(s analyst.Summary) store.Position { return store.Position{At: s.CreatedAt, ID: s.ID} })
	return found, next, nil
}

// historyBytes bounds the earlier queries that an attempt holds in memory. The oldest are left out.
const historyBytes = 2 * analyst.MaxKeptBytes

// History is what came before an investigation in its session.
type History struct {
	// Turns are the latest earlier turns, oldest first, with their queries as the only evidence.
	Turns []analyst.Investigation
	// Queries counts the queries of all earlier turns.
	Queries int
}

// History returns up to limit turns before an investigation.
func (l *Ledger) History(ctx context.Context, of analyst.Summary, limit int) (History, error) {
	var history History
	if of.Turn == 1 {
		return history, nil
	}
	batch := &pgx.Batch{}
	batch.Queue(`
		WITH turns AS (
			SELECT * FROM analyst.investigations WHERE session_id = $1 AND turn < $2 ORDER BY turn DESC LIMIT $3
		), queries AS (
			SELECT investigation_id, number, body, sum(octet_length(body::text)) OVER (ORDER BY turn DESC, number DESC) AS bytes
			FROM turns JOIN analyst.steps ON investigation_id = id WHERE query_id IS NOT NULL
		)
		SELECT `+summaryColumns+`, (SELECT json_agg(body ORDER BY number) FROM queries WHERE investigation_id = id AND bytes <= $4)
		FROM turns ORDER BY turn DESC`,
		of.SessionID, of.Turn, limit, historyBytes,
	).Query(func(rows pgx.Rows) (err error) {
		history.Turns, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (analyst.Investigation, error) {
			var steps []analyst.Step
			summary, err := scanSummary(row, &steps)
			for i := range steps {
				upgrade(&steps[i])
			}
			return Assemble(summary, steps), err
		})
		slices.Reverse(history.Turns)
		return err
	})
	batch.Queue(`
		SELECT count(query_id) FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = $1 AND turn < $2`, of.SessionID, of.Turn,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&history.Queries) })
	if err := l.pool.SendBatch(ctx, batch).Close(); err != nil {
		return History{}, fmt.Errorf("read the session's history: %w", err)
	}
	return history, nil
}

// Query returns a query of one of who's sessions with all its kept rows.
func (l *Ledger) Query(ctx context.Context, who analyst.Identity, sessionID, queryID string) (analyst.Query, error) {
	var step analyst.Step
	var kept []analyst.Row
	err := l.pool.QueryRow(ctx, `
		SELECT body, kept_rows FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = @session AND query_id = @query AND `+store.AlsoOwned,
		store.Args(who, pgx.NamedArgs{"session": sessionID, "query": analyst.Storable(queryID)})).Scan(&step, &kept)
	if errors.Is(err, pgx.ErrNoRows) {
		return analyst.Query{}, analyst.Errorf(analyst.CodeNotFound, "the session has no such query")
	}
	if err != nil {
		return analyst.Query{}, fmt.Errorf("read query rows: %w", err)
	}
	upgrade(&step)
	query := *step.Query
	if query.Kept = kept; kept == nil {
		query.Kept = query.Rows
	}
	return query, nil
}

// LastResult returns the id of the latest query that succeeded in one of who's sessions.
func (l *Ledger) LastResult(ctx context.Context, who analyst.Identity, sessionID string) (queryID string, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT query_id FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = @session AND has_rows AND `+store.AlsoOwned+` ORDER BY turn DESC, number DESC LIMIT 1`,
		store.Args(who, pgx.NamedArgs{"session": sessionID})).Scan(&queryID)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", analyst.Errorf(analyst.CodeNotFound, "there is no such session, or no query has succeeded in it")
	}
	return queryID, err
}
