// Package migrations brings schema analyst up to date.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed *.sql
var files embed.FS

const (
	versionTable = "analyst.migrations"
	lockID       = 0x616e616c797374 // "analyst"
)

// ErrBehind means that the database lacks a migration that this program needs.
var ErrBehind = errors.New("the database's schema is not up to date: run `analyst migrate`")

// Apply runs the missing migrations and returns their number. Several processes may call it at once.
// It needs two connections of the pool.
func Apply(ctx context.Context, pool *pgxpool.Pool) (applied int, err error) {
	db := stdlib.OpenDB(*pool.Config().ConnConfig) // Not the pool, whose connections give up waiting for a lock.
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName(versionTable))
	if err != nil {
		return 0, fmt.Errorf("read migrations: %w", err)
	}
	// Goose's own lock would not cover the schema's creation, nor hold through a transaction pooler.
	err = pgx.BeginFunc(ctx, pool, func(lock pgx.Tx) error {
		if _, err := lock.Exec(ctx, fmt.Sprintf("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(%d)", lockID)); err != nil {
			return err
		}
		if err := createSchema(ctx, pool); err != nil {
			return err
		}
		results, err := provider.Up(ctx)
		applied = len(results)
		return err
	})
	if err != nil {
		return applied, fmt.Errorf("migrate: %w", err)
	}
	return applied, nil
}

// createSchema looks first, because IF NOT EXISTS needs a right that the owner of a ready-made schema may lack.
func createSchema(ctx context.Context, pool *pgxpool.Pool) error {
	var exists bool
	if err := pool.QueryRow(ctx, "SELECT to_regnamespace('analyst') IS NOT NULL").Scan(&exists); err != nil || exists {
		return err
	}
	_, err := pool.Exec(ctx, "CREATE SCHEMA analyst")
	return err
}

// Check returns ErrBehind unless every migration is applied. A newer schema passes, as it must in a rolling upgrade.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return err
	}
	var version int
	err = pool.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&version)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.UndefinedTable {
		return ErrBehind
	}
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if version < len(names) {
		return ErrBehind
	}
	return nil
}
