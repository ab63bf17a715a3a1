// Package files keeps the files that users upload, in PostgreSQL, so that any worker can read them. A file is its
// owner's alone: nothing here takes a share, a team or a role.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/plainjson"
	"analyst/internal/policy"
	"analyst/internal/store"
)

// ErrNotFound is returned alike for a file that does not exist and for one that is somebody else's.
var ErrNotFound = analyst.Errorf(analyst.CodeNotFound,
	"there is no such file; one that is not attached to a session is deleted after a day")

// Store reads and changes files.
type Store struct{ pool *pgxpool.Pool }

// New returns the store in a migrated database.
func New(pool *pgxpool.Pool) *Store { return &Store{pool} }

const fileColumns = "id, name, bytes, tables, created_at"

func (s *Store) list(ctx context.Context, sql string, args ...any) ([]analyst.File, error) {
	rows, _ := s.pool.Query(ctx, sql, args...)
	files, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f analyst.File, err error) {
		err = row.Scan(&f.ID, &f.Name, &f.Bytes, &f.Tables, &f.CreatedAt)
		f.CreatedAt = f.CreatedAt.UTC()
		return f, err
	})
	if err != nil {
		return nil, fmt.Errorf("read files: %w", err)
	}
	return files, nil
}

// Get returns one of who's files. It has no tables until a worker has read it.
func (s *Store) Get(ctx context.Context, who analyst.Identity, id string) (analyst.File, error) {
	if !store.IsID(id) {
		return analyst.File{}, ErrNotFound
	}
	found, err := s.list(ctx, `SELECT `+fileColumns+` FROM analyst.files WHERE id = @id AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"id": id}))
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return analyst.File{}, err
	}
	return found[0], nil
}

// All returns who's files, oldest first, without their tables.
func (s *Store) All(ctx context.Context, who analyst.Identity) ([]analyst.File, error) {
	return s.list(ctx, `
		SELECT id, name, bytes, '[]'::json, created_at FROM analyst.files
		WHERE tables IS NOT NULL AND `+policy.Owns+` ORDER BY created_at, id`, store.Args(who, pgx.NamedArgs{}))
}

// Attached returns the files that one of who's sessions has by some turn, in the order in which they were attached.
func (s *Store) Attached(
	ctx context.Context, who analyst.Identity, sessionID string, turn int,
) ([]analyst.File, error) {
	if !store.IsID(sessionID) {
		return []analyst.File{}, nil
	}
	return s.list(ctx, `
		SELECT `+fileColumns+` FROM analyst.attachments JOIN analyst.files ON id = file_id
		WHERE session_id = @session AND turn <= @turn AND `+policy.OwnsByID+` ORDER BY turn, place`,
		store.Args(who, pgx.NamedArgs{"session": sessionID, "turn": turn}))
}

// ReadPart writes one part of a file, counted from 0, and returns its size.
func (s *Store) ReadPart(ctx context.Context, id string, number int, to io.Writer) (int, error) {
	var content []byte
	err := s.pool.QueryRow(ctx, `SELECT content FROM analyst.file_parts WHERE file_id = $1 AND number = $2`, id, number).
		Scan(&content)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, ErrNotFound
	}
	if err != nil {
		return 0, fmt.Errorf("read a file: %w", err)
	}
	return to.Write(content)
}

// SetTables makes a file ready to be attached.
func (s *Store) SetTables(ctx context.Context, id string, tables []analyst.Table) error {
	encoded, err := plainjson.Marshal(tables)
	if err != nil {
		return err
	}
	if _, err := s.pool.Exec(ctx, `UPDATE analyst.files SET tables = $2 WHERE id = $1`, id, string(encoded)); err != nil {
		return fmt.Errorf("save a file's tables: %w", err)
	}
	return nil
}

// Delete removes one of who's files, from its sessions too.
func (s *Store) Delete(ctx context.Context, who analyst.Identity, id string) error {
	if !store.IsID(id) {
		return ErrNotFound
	}
	deleted, err := s.pool.Exec(ctx, `DELETE FROM analyst.files WHERE id = @id AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"id": id}))
	if err != nil {
		return fmt.Errorf("delete a file: %w", err)
	}
	if deleted.RowsAffected() == 0 {
		return ErrNotFound
	}
	return nil
}

// DeleteUnattached removes a few of the files that no session has taken in time, and of the uploads that were cut off.
func (s *Store) DeleteUnattached(ctx context.Context) (count int64, err error) {
	const atOnce = 10
	deleted, err := s.pool.Exec(ctx, `
		DELETE FROM analyst.files WHERE id = ANY (ARRAY(
			SELECT id FROM analyst.files
			WHERE created_at < now() - CASE WHEN tables IS NULL THEN $1::interval ELSE $2::interval END
			  AND NOT EXISTS (SELECT FROM analyst.attachments WHERE file_id = id)
			LIMIT $3 FOR UPDATE SKIP LOCKED))`, longestUpload, analyst.UnattachedFileAge, atOnce)
	return deleted.RowsAffected(), err
}
