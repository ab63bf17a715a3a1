// Package ledger is the truth about sessions and investigations: their rows, steps and leases in PostgreSQL.
//
// Every change of status is one method, and commits in one round trip, so a frozen process never holds a lock.
// A method that locks both a session and an investigation locks the session first.
package ledger

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/store"
)

// Ledger reads and changes investigations.
type Ledger struct {
	// DailyTokens is each user's budget, or 0 for none. It and Prices are set before the first use.
	DailyTokens int64
	Prices      analyst.Prices

	pool *pgxpool.Pool
	// Reads have a batcher of their own, so that they never wait for the disk.
	reads, writes *store.Batcher
}

// New returns the ledger in a migrated database.
func New(pool *pgxpool.Pool) *Ledger {
	return &Ledger{pool: pool, reads: store.NewReadBatcher(pool), writes: store.NewBatcher(pool)}
}

// Jobs are the ids of investigations that a change made due for a message on the work queue.
type Jobs []string

// runnable is the condition that a row may be claimed.
const runnable = "status = 'queued' AND NOT blocked AND not_before <= now()"

// window ends a query for the rows of one user that may have messages. Holding back the rest is what keeps one
// user's backlog from starving another. Suspects, which wait for room of their own, must not fill it.
// Scheduled runs come after live questions.
const window = runnable + " AND NOT " + suspect + " ORDER BY scheduled, created_at, id LIMIT " + windowSize

const windowSize = "32"

// Due returns the jobs that are now due for the user who owns id. It follows a committed change, so an error only
// leaves them to the sweep.
func (l *Ledger) Due(ctx context.Context, id string) Jobs {
	rows, _ := l.pool.Query(ctx, `
		UPDATE analyst.investigations SET announced = true
		WHERE id = ANY (ARRAY(
			SELECT id FROM analyst.investigations
			WHERE NOT announced AND id = ANY (ARRAY(
				SELECT id FROM analyst.investigations
				WHERE team = (SELECT team FROM analyst.investigations WHERE id = $1)
				  AND user_name = (SELECT user_name FROM analyst.investigations WHERE id = $1)
				  AND `+window+`))
			FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING id`, id)
	jobs, _ := pgx.CollectRows(rows, pgx.RowTo[string])
	slices.Sort(jobs)
	return jobs
}

const summaryColumns = `id, session_id, turn, team, user_name, warehouse, question, sql, computation,
	status, waiting_for, coalesce(outcome, '{}'), created_at, started_at, ended_at, scratch`

// briefColumns are summaryColumns for a write, with a long question or SQL left out. The server holds a write's locks
// until its reply has been sent, so that must fit in the socket of a process that has frozen.
var briefColumns = strings.Replace(summaryColumns, "question, sql, computation", `
	CASE WHEN octet_length(question) > 1000 THEN '' ELSE question END,
	CASE WHEN octet_length(sql) > 1000 THEN '' ELSE sql END,
	CASE WHEN octet_length(computation::text) > 1000 THEN '{}' ELSE computation END`, 1)

// readLongTexts puts back what briefColumns left out.
func (l *Ledger) readLongTexts(ctx context.Context, s *analyst.Summary) error {
	if s.ID == "" || s.Question != "" || s.SQL != "" || s.IsSet() {
		return nil
	}
	err := l.pool.QueryRow(ctx, `SELECT question, sql, computation FROM analyst.investigations WHERE id = $1`, s.ID).
		Scan(&s.Question, &s.SQL, &s.Computation)
	if errors.Is(err, pgx.ErrNoRows) {
		*s, err = analyst.Summary{}, nil // Its session has just been deleted.
	}
	return err
}

// scanSummary reads summaryColumns, and then any further columns into extra.
func scanSummary(row pgx.Row, extra ...any) (analyst.Summary, error) {
	var s analyst.Summary
	err := row.Scan(append([]any{
		&s.ID, &s.SessionID, &s.Turn, &s.Owner.Team, &s.Owner.User, &s.Owner.Warehouse, &s.Question, &s.SQL,
		&s.Computation, &s.Status, &s.WaitingFor, &s.Outcome, &s.CreatedAt, &s.StartedAt, &s.EndedAt, &s.Scratch,
	}, extra...)...)
	s.ResultSubject = address.ResultSubject(s.Owner, s.ID)
	s.Assumptions, s.Figures = append([]string{}, s.Assumptions...), append([]analyst.Figure{}, s.Figures...) // Never null in JSON.
	for _, at := range []*time.Time{&s.CreatedAt, s.StartedAt, s.EndedAt} {
		if at != nil {
			*at = at.UTC()
		}
	}
	return s, err
}

func rowToSummary(row pgx.CollectableRow) (analyst.Summary, error) { return scanSummary(row) }

// intoSummary reads a batched statement's one row. If there is none, the summary's ID stays empty.
func intoSummary(summary *analyst.Summary, extra ...any) func(pgx.Row) error {
	return func(row pgx.Row) error {
		found, err := scanSummary(row, extra...)
		if errors.Is(err, pgx.ErrNoRows) {
			found, err = analyst.Summary{}, nil
		}
		*summary = found
		return err
	}
}

// ErrNotFound is returned alike for an investigation that does not exist and for one that is somebody else's.
var ErrNotFound = analyst.Errorf(analyst.CodeNotFound, "there is no such investigation")

// Assemble makes an investigation of its row and its steps, with the addresses of its charts.
func Assemble(summary analyst.Summary, steps []analyst.Step) analyst.Investigation {
	inv := analyst.NewInvestigation(summary, steps)
	for i := range inv.Charts {
		inv.Charts[i].PNGURL = address.Chart(inv.ID, i+1, "png")
		inv.Charts[i].SVGURL = address.Chart(inv.ID, i+1, "svg")
	}
	return inv
}
