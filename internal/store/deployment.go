package store

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// MarkDeployed records that a database holds a deployment's work.
func MarkDeployed(ctx context.Context, pool *pgxpool.Pool) error {
	_, err := pool.Exec(ctx, "INSERT INTO analyst.deployment DEFAULT VALUES ON CONFLICT DO NOTHING")
	return err
}

// IsDeployed may be asked of a database that has not been migrated.
func IsDeployed(ctx context.Context, pool *pgxpool.Pool) (deployed bool, err error) {
	if err = pool.QueryRow(ctx, "SELECT to_regclass('analyst.deployment') IS NOT NULL").Scan(&deployed); deployed {
		err = pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM analyst.deployment)").Scan(&deployed)
	}
	return deployed, err
}
