package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

// Record is a memory with its owner, as operators list, export and import it.
type Record struct {
	ID        string               `json:"id"`
	Note      string               `json:"note"`
	Scope     analyst.Scope        `json:"scope"`
	User      string               `json:"user_id"`
	CreatedAt time.Time            `json:"created_at"`
	Team      string               `json:"team"`
	Warehouse string               `json:"warehouse"`
	Status    analyst.MemoryStatus `json:"status"`
	Replaces  string               `json:"replaces,omitempty"`
}

// matching is the condition that a row fits an identity whose empty parts match everything.
const matching = "@team IN ('', team) AND @user IN ('', user_name) AND @warehouse IN ('', warehouse)"

// Records returns everybody's memories that match the filter, oldest first.
func (s *Store) Records(ctx context.Context, filter analyst.Identity) ([]Record, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, note, scope, user_name, created_at AT TIME ZONE 'UTC', team, warehouse, status, replaces
		FROM analyst.memories WHERE `+matching+` ORDER BY created_at, id`, store.Args(filter, pgx.NamedArgs{}))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Record])
}

// DeleteRecord removes anybody's memory. A file imported for two teams gives both the same ids, and then the
// filter must say which is meant.
func (s *Store) DeleteRecord(ctx context.Context, filter analyst.Identity, id string) error {
	return store.Transact(ctx, s.pool, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `DELETE FROM analyst.memories WHERE id = @id AND `+matching,
			store.Args(filter, pgx.NamedArgs{"id": id}))
		switch {
		case err != nil:
			return err
		case tag.RowsAffected() == 0:
			return errNoMemory
		case tag.RowsAffected() > 1:
			return analyst.Errorf(analyst.CodeInvalid, "%d memories have this id; name the team and the warehouse", tag.RowsAffected())
		}
		return nil
	})
}

// Import adds the records whose ids are new to their team and warehouse, all or none, and returns their number.
func (s *Store) Import(ctx context.Context, records []Record) (added int, err error) {
	teams := map[string]bool{}
	scopes := map[analyst.Identity]analyst.Scope{} // The widest that each author has.
	batch := &pgx.Batch{}
	for _, r := range records {
		teams[r.Team] = true
		author := analyst.Identity{Team: r.Team, User: r.User, Warehouse: r.Warehouse}
		if scopes[author] != analyst.ScopeTeam {
			scopes[author] = r.Scope
		}
		batch.Queue(`
			INSERT INTO analyst.memories (id, note, scope, user_name, created_at, team, warehouse, status, replaces)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING true`,
			r.ID, r.Note, string(r.Scope), r.User, r.CreatedAt, r.Team, r.Warehouse, string(r.Status), r.Replaces,
		).Query(func(rows pgx.Rows) error {
			if rows.Next() {
				added++
			}
			return nil
		})
	}
	err = store.Transact(ctx, s.pool, func(tx pgx.Tx) error {
		if err := tx.SendBatch(ctx, batch).Close(); err != nil {
			return fmt.Errorf("import memories: %w", err)
		}
		for _, team := range slices.Sorted(maps.Keys(teams)) {
			if err := lockTeam(ctx, tx, team); err != nil {
				return err
			}
		}
		for author, scope := range scopes {
			if err := s.checkLimits(ctx, tx, author, scope); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}
