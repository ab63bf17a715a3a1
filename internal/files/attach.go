package files

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

var errTooMany = analyst.Errorf(analyst.CodeTooLarge, "a session can have at most %d files", analyst.MaxSessionFiles)

// CheckAttaching refuses files that are not who's, or for which a session has no room. sessionID may be empty.
func (s *Store) CheckAttaching(ctx context.Context, who analyst.Identity, sessionID string, ids []string) error {
	switch {
	case len(ids) == 0:
		return nil
	case len(ids) > analyst.MaxSessionFiles:
		return errTooMany
	case slices.ContainsFunc(ids, func(id string) bool { return !store.IsID(id) }):
		return ErrNotFound
	}
	var missing, total int
	err := s.pool.QueryRow(ctx, `
		WITH own AS (SELECT id FROM analyst.files WHERE tables IS NOT NULL AND `+policy.Owns+`)
		SELECT (SELECT count(*) FROM unnest(@ids::text[]::uuid[]) wanted WHERE wanted NOT IN (TABLE own)),
			(SELECT count(*) FROM own WHERE id = ANY (@ids::text[]::uuid[]) OR id IN (
				SELECT file_id FROM analyst.attachments WHERE session_id = nullif(@session, '')::uuid))`,
		store.Args(who, pgx.NamedArgs{"ids": ids, "session": sessionID})).Scan(&missing, &total)
	switch {
	case err != nil:
		return fmt.Errorf("look up the files: %w", err)
	case missing > 0:
		return ErrNotFound
	case total > analyst.MaxSessionFiles:
		return errTooMany
	}
	return nil
}

// QueueAttaching adds files to the session of an investigation that the same batch inserts, if it does.
func QueueAttaching(batch *pgx.Batch, who analyst.Identity, investigationID any, ids []string) {
	if len(ids) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO analyst.attachments (session_id, file_id, turn, place)
		SELECT session_id, file_id, turn, place
		FROM analyst.investigations, unnest(@ids::text[]::uuid[]) WITH ORDINALITY AS wanted (file_id, place)
		WHERE id = @id AND EXISTS (SELECT FROM analyst.files WHERE id = file_id AND `+policy.OwnsByID+`)
		ON CONFLICT DO NOTHING`, store.Args(who, pgx.NamedArgs{"id": investigationID, "ids": ids}))
}
