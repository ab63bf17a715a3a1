// Package reviewed keeps the reviewed queries that admins add, beside those of the context files.
package reviewed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

const (
	// maxPerWarehouse bounds what every worker holds and indexes.
	maxPerWarehouse     = 1000
	maxDescriptionBytes = 1000

	columns = "id, description, sql, author, created_at"
)

var errNotFound = analyst.Errorf(analyst.CodeNotFound, "there is no such reviewed query")

// Store reads and changes reviewed queries.
type Store struct{ pool *pgxpool.Pool }

// New returns the store in a migrated database.
func New(pool *pgxpool.Pool) *Store { return &Store{pool} }

func rowToQuery(row pgx.CollectableRow) (analyst.ReviewedQuery, error) {
	query, err := pgx.RowToStructByPos[analyst.ReviewedQuery](row)
	query.CreatedAt = query.CreatedAt.UTC()
	return query, err
}

// List returns those of a named warehouse, newest first.
func (s *Store) List(ctx context.Context, warehouse string) ([]analyst.ReviewedQuery, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT `+columns+` FROM analyst.reviewed_queries WHERE `+policy.ReadsReviewedQuery+` ORDER BY id DESC`,
		pgx.NamedArgs{"warehouse": warehouse})
	found, err := pgx.CollectRows(rows, rowToQuery)
	if err != nil {
		return nil, fmt.Errorf("list the reviewed queries: %w", err)
	}
	return found, nil
}

// Edition counts the changes to a warehouse's list.
func (s *Store) Edition(ctx context.Context, warehouse string) (edition int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(max(edition), 0) FROM analyst.reviewed_editions WHERE warehouse = $1`,
		warehouse).Scan(&edition)
	return edition, err
}

// Check says whether who could keep this query, short of running it.
func Check(who analyst.Caller, description, sql string) error {
	return cmp.Or(policy.MayReview(who),
		analyst.ValidateText("description", description, maxDescriptionBytes),
		analyst.ValidateText("sql", sql, analyst.MaxSQLBytes))
}

// Keep adds a query, in place of any with the same description.
func (s *Store) Keep(
	ctx context.Context, who analyst.Caller, description, sql string,
) (kept analyst.ReviewedQuery, err error) {
	if err := Check(who, description, sql); err != nil {
		return kept, err
	}
	args := policy.Args(who, pgx.NamedArgs{
		"id": store.NewID(), "description": analyst.OneLine(description), "sql": strings.TrimSpace(sql),
		"author": cmp.Or(who.Email, who.User), "max": maxPerWarehouse,
	})
	err = s.change(ctx, args, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `
			DELETE FROM analyst.reviewed_queries WHERE `+policy.Reviews+`
			AND lower(rtrim(description, ' ?.')) = lower(rtrim(@description, ' ?.'))`, args); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `
			INSERT INTO analyst.reviewed_queries (id, warehouse, description, sql, author)
			SELECT @id, @warehouse, @description, @sql, @author
			WHERE (SELECT count(*) FROM analyst.reviewed_queries WHERE warehouse = @warehouse) < @max
			RETURNING `+columns, args)
		kept, err = pgx.CollectOneRow(rows, rowToQuery)
		return err
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return kept, analyst.Errorf(analyst.CodeInvalid,
			"a warehouse can keep %d reviewed queries; delete some, or move them to a context file", maxPerWarehouse)
	}
	return kept, err
}

// Delete removes a query.
func (s *Store) Delete(ctx context.Context, who analyst.Caller, id string) error {
	if err := policy.MayReview(who); err != nil || !store.IsID(id) {
		return cmp.Or[error](err, errNotFound)
	}
	args := policy.Args(who, pgx.NamedArgs{"id": id})
	return s.change(ctx, args, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `DELETE FROM analyst.reviewed_queries WHERE id = @id AND `+policy.Reviews, args)
		if err == nil && tag.RowsAffected() == 0 {
			return errNotFound
		}
		return err
	})
}

// change counts the edition first, whose lock makes a warehouse's changes take turns.
func (s *Store) change(ctx context.Context, args pgx.NamedArgs, write func(pgx.Tx) error) error {
	return store.Transact(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `
			INSERT INTO analyst.reviewed_editions VALUES (@warehouse, 1)
			ON CONFLICT (warehouse) DO UPDATE SET edition = reviewed_editions.edition + 1`, args); err != nil {
			return err
		}
		return write(tx)
	})
}
