// Package memory keeps the corrections that users ask to have remembered.
package memory

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

// DefaultMaxPerUser is the usual limit on the active memories that one user has written, of every scope and warehouse.
const DefaultMaxPerUser = 1000

// sharedLimits is how many users' limits a team's shared memories on one warehouse may fill. Each question reads them all.
const sharedLimits = 3

// maxProposed is per user. Proposals are counted apart, since a misled model can make any number.
const maxProposed = 100

// Store reads and changes memories.
type Store struct {
	pool       *pgxpool.Pool
	reads      *store.Batcher
	maxPerUser int
}

// New returns the store in a migrated database.
func New(pool *pgxpool.Pool, maxPerUser int) *Store {
	return &Store{pool: pool, reads: store.NewReadBatcher(pool), maxPerUser: maxPerUser}
}

var errNoMemory = analyst.Errorf(analyst.CodeNotFound, "there is no such memory")

const memoryColumns = "id, note, scope, status, user_name, replaces, created_at, team"

func rowToMemory(row pgx.CollectableRow) (analyst.Memory, error) {
	m, err := pgx.RowToStructByPos[analyst.Memory](row)
	m.CreatedAt = m.CreatedAt.UTC()
	return m, err
}

func newMemoryID() string { return strings.ReplaceAll(uuid.NewString(), "-", "") }

// Memories returns those that who's questions follow, and who's proposals, newest first.
func (s *Store) Memories(ctx context.Context, who analyst.Identity) ([]analyst.Memory, error) {
	return s.list(ctx, policy.FollowsMemory, store.Args(who, pgx.NamedArgs{}))
}

// Visible is Memories, and for an admin also those that other teams share.
func (s *Store) Visible(ctx context.Context, who analyst.Caller) ([]analyst.Memory, error) {
	return s.list(ctx, policy.SeesMemory, policy.Args(who, pgx.NamedArgs{}))
}

func (s *Store) list(ctx context.Context, rule string, args pgx.NamedArgs) (memories []analyst.Memory, err error) {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT `+memoryColumns+` FROM analyst.memories WHERE `+rule+` ORDER BY created_at DESC, id`, args).
		Query(func(rows pgx.Rows) (err error) {
			memories, err = pgx.CollectRows(rows, rowToMemory)
			return err
		})
	if err := s.reads.Send(ctx, batch); err != nil {
		return nil, fmt.Errorf("list memories: %w", err)
	}
	return memories, nil
}

// Add keeps a note that who typed, as an active memory.
func (s *Store) Add(
	ctx context.Context, who analyst.Caller, note string, scope analyst.Scope,
) (saved analyst.Memory, err error) {
	if err := policy.MayRemember(who, scope); err != nil {
		return saved, err
	}
	err = store.Transact(ctx, s.pool, func(tx pgx.Tx) error {
		typed := analyst.Memory{Note: note, Scope: scope, Status: analyst.MemoryActive}
		saved, err = s.add(ctx, tx, who.Identity, typed, "")
		return err
	})
	return saved, err
}

// AddIn keeps a memory within a transaction, or returns who's identical one. A proposed memory lasts only as long
// as the investigation that proposed it, until it is confirmed.
func (s *Store) AddIn(ctx context.Context, tx pgx.Tx, who analyst.Identity, m analyst.Memory, investigationID string) (analyst.Memory, error) {
	// An investigation has no role, whoever asked it.
	if err := policy.MayRemember(analyst.Caller{Identity: who}, m.Scope); err != nil {
		return m, err
	}
	return s.add(ctx, tx, who, m, investigationID)
}

func (s *Store) add(
	ctx context.Context, tx pgx.Tx, who analyst.Identity, m analyst.Memory, investigationID string,
) (analyst.Memory, error) {
	if err := m.Validate(); err != nil {
		return m, err
	}
	args := store.Args(who, pgx.NamedArgs{
		"id": newMemoryID(), "note": strings.TrimSpace(m.Note), "scope": string(m.Scope), "status": string(m.Status),
		"replaces": m.Replaces, "investigation": nil,
	})
	if m.Status == analyst.MemoryProposed {
		args["investigation"] = investigationID
	}
	if err := lockTeam(ctx, tx, who.Team); err != nil {
		return m, err
	}
	rows, _ := tx.Query(ctx, `
		SELECT `+memoryColumns+` FROM analyst.memories
		WHERE `+policy.Owns+` AND note = @note AND scope = @scope AND status = @status AND replaces = @replaces`, args)
	if same, err := pgx.CollectOneRow(rows, rowToMemory); !errors.Is(err, pgx.ErrNoRows) {
		return same, err
	}
	rows, _ = tx.Query(ctx, `
		INSERT INTO analyst.memories (id, team, user_name, warehouse, note, scope, status, replaces, proposed_in)
		VALUES (@id, @team, @user, @warehouse, @note, @scope, @status, @replaces, @investigation)
		RETURNING `+memoryColumns, args)
	saved, err := pgx.CollectOneRow(rows, rowToMemory)
	if err != nil {
		return m, fmt.Errorf("add a memory: %w", err)
	}
	if saved.Status == analyst.MemoryProposed {
		return saved, checkProposals(ctx, tx, who)
	}
	return saved, s.checkLimits(ctx, tx, who, saved.Scope)
}

func checkProposals(ctx context.Context, tx pgx.Tx, who analyst.Identity) error {
	var count int
	err := tx.QueryRow(ctx, `SELECT count(*) FROM analyst.memories WHERE status = 'proposed' AND `+policy.Owns,
		store.Args(who, pgx.NamedArgs{})).Scan(&count)
	if count > maxProposed {
		return analyst.Errorf(analyst.CodeTooManyMemories, "a user can have at most %d proposed memories; confirm or delete some first", maxProposed)
	}
	return err
}

// lockTeam makes a team's additions take turns, so that they cannot pass the limit together.
func lockTeam(ctx context.Context, tx pgx.Tx, team string) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('analyst.memories'), hashtext($1))`, team)
	return err
}

// checkLimits follows the addition of an active memory. What others have written never stands in the way of a personal one.
func (s *Store) checkLimits(ctx context.Context, tx pgx.Tx, who analyst.Identity, added analyst.Scope) error {
	var own, shared int
	err := tx.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE user_name = @user), count(*) FILTER (WHERE scope = 'team' AND warehouse = @warehouse)
		FROM analyst.memories WHERE team = @team AND status = 'active'`, store.Args(who, pgx.NamedArgs{})).Scan(&own, &shared)
	switch {
	case err != nil:
		return fmt.Errorf("count memories: %w", err)
	case own > s.maxPerUser:
		return analyst.Errorf(analyst.CodeTooManyMemories, "a user can keep at most %d memories; delete some first", s.maxPerUser)
	case added == analyst.ScopeTeam && shared > sharedLimits*s.maxPerUser:
		return analyst.Errorf(analyst.CodeTooManyMemories,
			"a team can share at most %d memories; keep this one as personal, or delete some first", sharedLimits*s.maxPerUser)
	}
	return nil
}

// Confirm makes one of who's memories active, and deletes the one of theirs that it replaces. If the same
// note is in force already, in that scope, the proposal is dropped and that memory is returned.
func (s *Store) Confirm(ctx context.Context, who analyst.Identity, id string) (confirmed analyst.Memory, err error) {
	err = store.Transact(ctx, s.pool, func(tx pgx.Tx) error {
		if err := lockTeam(ctx, tx, who.Team); err != nil {
			return err
		}
		if confirmed, err = confirm(ctx, tx, who, id); err != nil {
			return err
		}
		return s.checkLimits(ctx, tx, who, confirmed.Scope)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return confirmed, s.notTheirs(ctx, analyst.Caller{Identity: who}, id)
	}
	return confirmed, err
}

func confirm(ctx context.Context, tx pgx.Tx, who analyst.Identity, id string) (analyst.Memory, error) {
	args := store.Args(who, pgx.NamedArgs{"id": analyst.Storable(id)})
	rows, _ := tx.Query(ctx, `
		WITH replaced AS (
			DELETE FROM analyst.memories WHERE `+policy.Owns+`
			AND id = (SELECT replaces FROM analyst.memories WHERE id = @id AND `+policy.Owns+`)
		)
		UPDATE analyst.memories SET status = 'active', replaces = '', proposed_in = NULL
		WHERE id = @id AND `+policy.Owns+` RETURNING `+memoryColumns, args)
	confirmed, err := pgx.CollectOneRow(rows, rowToMemory)
	if err != nil {
		return confirmed, err
	}

	args["note"], args["scope"] = confirmed.Note, string(confirmed.Scope)
	rows, _ = tx.Query(ctx, `
		SELECT `+memoryColumns+` FROM analyst.memories WHERE `+policy.FollowsMemory+`
		AND id <> @id AND status = 'active' AND scope = @scope AND lower(note) = lower(@note) LIMIT 1`, args)
	same, err := pgx.CollectOneRow(rows, rowToMemory)
	if errors.Is(err, pgx.ErrNoRows) {
		return confirmed, nil
	}
	if err == nil {
		_, err = tx.Exec(ctx, `DELETE FROM analyst.memories WHERE id = @id AND `+policy.Owns, args)
	}
	return same, err
}

// Delete removes a memory. A file that was imported for two teams gave both the same ids, and then team says whose
// is meant. If it is empty, who's own team comes first.
func (s *Store) Delete(ctx context.Context, who analyst.Caller, id, team string) error {
	tag, err := s.pool.Exec(ctx, `
		DELETE FROM analyst.memories WHERE (team, warehouse, id) = (
			SELECT team, warehouse, id FROM analyst.memories
			WHERE id = @id AND @of IN ('', team) AND `+policy.RemovesMemory+` ORDER BY team <> @team, team LIMIT 1)`,
		policy.Args(who, pgx.NamedArgs{"id": analyst.Storable(id), "of": analyst.Storable(team)}))
	if err == nil && tag.RowsAffected() == 0 {
		return s.notTheirs(ctx, who, id)
	}
	return err
}

// notTheirs explains why who cannot change a memory, and admits that it exists only if they can see it.
func (s *Store) notTheirs(ctx context.Context, who analyst.Caller, id string) error {
	var seen bool
	err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM analyst.memories WHERE id = @id AND `+policy.SeesMemory+`)`,
		policy.Args(who, pgx.NamedArgs{"id": analyst.Storable(id)})).Scan(&seen)
	switch {
	case err != nil:
		return err
	case seen:
		return analyst.Errorf(analyst.CodeForbidden, "only a memory's author can change it, or an admin delete it")
	}
	return errNoMemory
}
