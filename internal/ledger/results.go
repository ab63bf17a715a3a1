package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/fair"
	"analyst/internal/policy"
	"analyst/internal/store"
)

var errNoQuery = analyst.Errorf(analyst.CodeNotFound, "the session has no such query")

// Result is a saved query whose rows are decoded as they are read. It holds memory until it is closed.
type Result struct {
	// Query has no rows.
	Query analyst.Query
	rows  encodedRows
	hold  *fair.Hold
}

// Rows yields them in order.
func (r *Result) Rows() iter.Seq[analyst.Row] { return r.rows.all }

// Close gives the memory back.
func (r *Result) Close() { r.hold.Release() }

// OpenResult reads a query of one of who's sessions with all its kept rows.
func (l *Ledger) OpenResult(ctx context.Context, who analyst.Identity, sessionID, queryID string) (*Result, error) {
	return l.openResult(ctx, who, sessionID, queryID, true)
}

// ShownRows returns a source of the rows that an investigation's abridged queries lack.
func (l *Ledger) ShownRows(ctx context.Context, of analyst.Summary) analyst.RowSource {
	return func(queryID string, use func(iter.Seq[analyst.Row]) error) error {
		result, err := l.openResult(ctx, of.Owner, of.SessionID, queryID, false)
		if err != nil {
			return err
		}
		defer result.Close()
		return use(result.Rows())
	}
}

// Query is OpenResult with the rows decoded, and charged for if ctx is gathering.
func (l *Ledger) Query(ctx context.Context, who analyst.Identity, sessionID, queryID string) (analyst.Query, error) {
	result, err := l.OpenResult(ctx, who, sessionID, queryID)
	if err != nil {
		return analyst.Query{}, err
	}
	defer result.Close()
	query := result.Query
	if err := budget.Charge(ctx, int64(len(result.rows)+query.RowCount*len(query.Columns)*analyst.CellBytes)); err != nil {
		return analyst.Query{}, err
	}
	query.Keep(slices.Collect(result.Rows()))
	return query, nil
}

func (l *Ledger) openResult(ctx context.Context, who analyst.Identity, sessionID, queryID string, allKept bool) (*Result, error) {
	step := `FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = @session AND query_id = @query AND ` + policy.OwnsByID
	const kept = `coalesce(CASE WHEN @all THEN kept_rows::text END, '')`
	args := store.Args(who, pgx.NamedArgs{"session": sessionID, "query": analyst.Storable(queryID), "all": allKept})

	var bytes int64
	err := l.pool.QueryRow(ctx, `SELECT octet_length(body::text) + octet_length(`+kept+`) `+step, args).Scan(&bytes)
	if err != nil {
		return nil, resultError(err)
	}
	hold, err := budget.Work(ctx, copiesToRead*bytes)
	if err != nil {
		return nil, err
	}
	result, err := scanResult(l.pool.QueryRow(ctx, `SELECT body::text, `+kept+` `+step, args))
	if err != nil {
		hold.Release()
		return nil, resultError(err)
	}

	result.hold = hold
	held := int64(len(result.rows))
	if strings.Contains(string(result.rows), `\`) {
		held += min(held, analyst.MaxKeptBytes) // A cell with an escape is copied.
	}
	hold.ShrinkTo(held)
	return result, nil
}

func scanResult(row pgx.Row) (*Result, error) {
	var body, kept string
	if err := row.Scan(&body, &kept); err != nil {
		return nil, err
	}
	step, shown, err := decodeStep(body)
	if err != nil {
		return nil, err
	}
	return &Result{Query: *step.Query, rows: cmp.Or(encodedRows(kept), shown)}, nil
}

func resultError(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errNoQuery
	}
	return fmt.Errorf("read a query's rows: %w", err)
}

// LastResult returns the id of the latest query that succeeded in one of who's sessions.
func (l *Ledger) LastResult(ctx context.Context, who analyst.Identity, sessionID string) (queryID string, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT query_id FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = @session AND has_rows AND `+policy.OwnsByID+` ORDER BY turn DESC, number DESC LIMIT 1`,
		store.Args(who, pgx.NamedArgs{"session": sessionID})).Scan(&queryID)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", analyst.Errorf(analyst.CodeNotFound, "there is no such session, or no query has succeeded in it")
	}
	return queryID, err
}
