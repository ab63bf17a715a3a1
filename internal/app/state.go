package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgxpool"

	"analyst/internal/store"
	"analyst/migrations"
)

func openDatabase(ctx context.Context, url string, connections int32) (*pgxpool.Pool, error) {
	if url == "" {
		return nil, errors.New("DATABASE_URL is not set; to run without one, use `analyst dev`")
	}
	pool, err := store.Open(ctx, url, connections)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	return pool, nil
}

// Migrate brings a state database up to date, and returns the number of migrations that this took.
func Migrate(ctx context.Context, url string) (applied int, err error) {
	pool, err := openDatabase(ctx, url, 2)
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	return migrations.Apply(ctx, pool)
}

// refuseForeign is needed because many applications have a DATABASE_URL, and .env is read wherever a command runs.
func refuseForeign(ctx context.Context, pool *pgxpool.Pool) error {
	foreign, err := store.ForeignTable(ctx, pool)
	if foreign == "" {
		return err
	}
	return fmt.Errorf("DATABASE_URL names a database with another application's tables, such as %s, and none of ours. "+
		"It is for analyst's own state: to ask about that data, set WAREHOUSE_URL instead; "+
		"to keep the state there all the same, run `analyst migrate` first; to ignore it, add --database-url=", foreign)
}

// CheckSchema fails unless the state is up to date. It never simply advises migrating somebody else's database.
func CheckSchema(ctx context.Context, pool *pgxpool.Pool) error {
	if err := refuseForeign(ctx, pool); err != nil {
		return err
	}
	return migrations.Check(ctx, pool)
}

// OperatorSettings find the state for commands that change it directly: DATABASE_URL, or else dev's own.
type OperatorSettings struct {
	StateSettings `embed:""`
	DataSettings  `embed:""`
}

// WithState runs work on the state database.
func (s OperatorSettings) WithState(ctx context.Context, progress io.Writer, work func(*pgxpool.Pool) error) error {
	if err := s.Check(); err != nil {
		return err
	}
	var started Closers
	defer started.Close()
	url, err := s.stateURL(ctx, progress, &started)
	if err != nil {
		return err
	}
	pool, err := openDatabase(ctx, url, s.DatabaseConnections)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := CheckSchema(ctx, pool); err != nil {
		return err
	}
	return work(pool)
}

func (s OperatorSettings) stateURL(ctx context.Context, progress io.Writer, started *Closers) (string, error) {
	if s.DatabaseURL != "" {
		return s.DatabaseURL, nil
	}
	fmt.Fprintln(progress, "DATABASE_URL is not set, so this is the state of `analyst dev`.")
	dir, dev, err := s.Claim(ctx, progress)
	if err != nil {
		return "", err
	}
	if dev != nil {
		return dev.DatabaseURL, nil
	}
	started.Add(dir.Close)
	url, err := dir.StateDatabase(ctx)
	if err == nil {
		_, err = Migrate(ctx, url)
	}
	return url, err
}
