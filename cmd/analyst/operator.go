package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"analyst/migrations"
)

// operatorSettings find the state for commands that change it directly: DATABASE_URL, or else dev's own.
type operatorSettings struct {
	stateSettings `embed:""`
	dataSettings  `embed:""`
}

func (s operatorSettings) withState(ctx context.Context, p *program, work func(*pgxpool.Pool) error) error {
	if err := s.check(); err != nil {
		return err
	}
	url := s.DatabaseURL
	if url == "" {
		fmt.Fprintln(p.stderr, "DATABASE_URL is not set, so this is the state of `analyst dev`.")
		dir, dev, err := s.claim(ctx, p.stderr)
		if err != nil {
			return err
		}
		if dev != nil {
			url = dev.DatabaseURL
		} else {
			defer dir.close()
			if url, err = dir.database(ctx, stateDatabase); err != nil {
				return err
			}
			if _, err := migrate(ctx, url); err != nil {
				return err
			}
		}
	}
	pool, err := openDatabase(ctx, url, s.DatabaseConnections)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := migrations.Check(ctx, pool); err != nil {
		return err
	}
	return work(pool)
}
