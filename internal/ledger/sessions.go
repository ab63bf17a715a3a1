package ledger

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

var errNoSession = analyst.Errorf(analyst.CodeNotFound, "there is no such session")

const sessionColumns = "id, title, turns, created_at, updated_at"

func rowToSession(row pgx.CollectableRow) (analyst.Session, error) {
	s, err := pgx.RowToStructByPos[analyst.Session](row)
	s.CreatedAt, s.UpdatedAt = s.CreatedAt.UTC(), s.UpdatedAt.UTC()
	return s, err
}

// Session returns one of who's sessions.
func (l *Ledger) Session(ctx context.Context, who analyst.Identity, id string) (analyst.Session, error) {
	if !store.IsID(id) {
		return analyst.Session{}, errNoSession
	}
	rows, _ := l.pool.Query(ctx, `SELECT `+sessionColumns+` FROM analyst.sessions WHERE id = @id AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"id": id}))
	session, err := pgx.CollectOneRow(rows, rowToSession)
	if errors.Is(err, pgx.ErrNoRows) {
		return session, errNoSession
	}
	return session, err
}

// Sessions returns a page of who's sessions, the one last asked in first, and the next page's cursor.
// If search has words, one turn of each session has them all in its question or its SQL. withoutRuns leaves
// out the scheduled runs that nobody has followed up.
func (l *Ledger) Sessions(
	ctx context.Context, who analyst.Identity, search string, withoutRuns bool, page store.Page,
) ([]analyst.Session, string, error) {
	before, err := page.Before()
	if err != nil {
		return nil, "", err
	}
	rows, _ := l.pool.Query(ctx, `
		SELECT `+sessionColumns+` FROM analyst.sessions WHERE `+policy.Owns+` AND (updated_at, id) < (@at, @id)
		AND (cardinality(@patterns::text[]) = 0 OR EXISTS (
			SELECT FROM analyst.investigations WHERE session_id = sessions.id AND question || sql ILIKE ALL (@patterns)
			OFFSET 0))
		AND NOT (@without_runs AND turns = 1 AND EXISTS (
			SELECT FROM analyst.investigations i JOIN analyst.runs ON investigation_id = i.id
			WHERE session_id = sessions.id OFFSET 0))
		ORDER BY updated_at DESC, id DESC LIMIT @limit`,
		store.Args(who, pgx.NamedArgs{
			"at": before.At, "id": before.ID, "limit": page.Limit + 1, "patterns": containing(search),
			"without_runs": withoutRuns,
		}))
	found, err := pgx.CollectRows(rows, rowToSession)
	if err != nil {
		return nil, "", fmt.Errorf("list sessions: %w", err)
	}
	found, next := store.Cut(page, found, func(s analyst.Session) store.Position { return store.Position{At: s.UpdatedAt, ID: s.ID} })
	return found, next, nil
}

var likeSigns = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// containing gives a LIKE pattern for each word.
func containing(words string) []string {
	patterns := []string{}
	for word := range strings.FieldsSeq(analyst.Storable(words)) {
		patterns = append(patterns, "%"+likeSigns.Replace(word)+"%")
	}
	return patterns
}

// CountSessions counts who's sessions.
func (l *Ledger) CountSessions(ctx context.Context, who analyst.Identity) (count int, err error) {
	err = l.pool.QueryRow(ctx, `SELECT count(*) FROM analyst.sessions WHERE `+policy.Owns,
		store.Args(who, pgx.NamedArgs{})).Scan(&count)
	return count, err
}

// Purge is a deleted investigation whose result may still be in the results stream.
type Purge struct {
	InvestigationID string
	analyst.Identity
}

const purgeColumns = "investigation_id, team, user_name, warehouse"

// DeleteSession removes one of who's sessions with its investigations, steps and unconfirmed memories. An attempt
// that is running in it finds its row gone, and stops.
func (l *Ledger) DeleteSession(ctx context.Context, who analyst.Identity, id string) ([]Purge, error) {
	if !store.IsID(id) {
		return nil, errNoSession
	}
	purges, err := l.deleteSessions(ctx, "id = @id AND "+policy.OwnsByID+" FOR UPDATE",
		store.Args(who, pgx.NamedArgs{"id": id}))
	if err == nil && len(purges) == 0 {
		return nil, errNoSession
	}
	return purges, err
}

// DeleteOldSessions removes up to limit sessions in which nothing is open, and nothing was asked for age.
func (l *Ledger) DeleteOldSessions(ctx context.Context, age time.Duration, limit int) ([]Purge, error) {
	return l.deleteSessions(ctx, `
		updated_at < now() - @age::interval
		AND NOT EXISTS (SELECT FROM analyst.investigations WHERE session_id = sessions.id AND ended_at IS NULL)
		ORDER BY updated_at LIMIT @limit FOR UPDATE SKIP LOCKED`, pgx.NamedArgs{"age": age, "limit": limit})
}

func (l *Ledger) deleteSessions(ctx context.Context, which string, args pgx.NamedArgs) (purges []Purge, err error) {
	err = store.Transact(ctx, l.pool, func(tx pgx.Tx) error {
		// Locked in a statement of its own, so that the next one sees every turn.
		rows, _ := tx.Query(ctx, `SELECT id FROM analyst.sessions WHERE `+which, args)
		ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil || len(ids) == 0 {
			return err
		}
		rows, _ = tx.Query(ctx, `
			WITH deleted AS (DELETE FROM analyst.sessions WHERE id = ANY ($1::uuid[]))
			INSERT INTO analyst.purges (`+purgeColumns+`)
			SELECT id, team, user_name, warehouse FROM analyst.investigations WHERE session_id = ANY ($1::uuid[])
			RETURNING `+purgeColumns, ids)
		purges, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Purge])
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("delete sessions: %w", err)
	}
	return purges, nil
}

// Purges returns up to limit purges that are older than age.
func (l *Ledger) Purges(ctx context.Context, age time.Duration, limit int) ([]Purge, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT `+purgeColumns+` FROM analyst.purges WHERE deleted_at < now() - $1::interval ORDER BY deleted_at LIMIT $2`, age, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Purge])
}

// ForgetPurge records that a purge is done.
func (l *Ledger) ForgetPurge(ctx context.Context, purge Purge) error {
	_, err := l.pool.Exec(ctx, `DELETE FROM analyst.purges WHERE investigation_id = $1`, purge.InvestigationID)
	return err
}
