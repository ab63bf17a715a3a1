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

// ForeignTable names a table of a database that has never been migrated, or returns "".
func ForeignTable(ctx context.Context, pool *pgxpool.Pool) (name string, err error) {
	err = pool.QueryRow(ctx, `
		SELECT coalesce(min(nspname || '.' || relname), '')
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
		  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
		  AND NOT EXISTS (
			SELECT FROM pg_class JOIN pg_namespace ours ON ours.oid = relnamespace
			WHERE ours.nspname = 'analyst' AND relname = 'migrations')`).Scan(&name)
	return name, err
}
