package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst/internal/local/localpg"
	"analyst/internal/store"
)

// The demo's database, and the login that reads it.
const (
	Database = "demo"
	Reader   = "demo_reader"
)

// Install brings the demo up to now, in a database of its own. Several processes may call it at once.
func Install(ctx context.Context, adminURL, password string, now time.Time) error {
	config, err := store.ParseURL(adminURL, 1)
	if err != nil {
		return err
	}
	admin, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	if _, err := admin.Exec(ctx, "SELECT pg_advisory_lock(hashtext('analyst.demo'))"); err != nil {
		return err
	}
	if err := localpg.CreateDatabase(ctx, admin, Database); err != nil {
		return fmt.Errorf("create the demo's database: %w", err)
	}

	config.ConnConfig.Database = Database
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := setUpReader(ctx, conn, password); err != nil {
		return fmt.Errorf("create the demo's login: %w", err)
	}
	return Load(ctx, conn, Reader, now)
}

func setUpReader(ctx context.Context, conn *pgx.Conn, password string) error {
	escaped, err := conn.PgConn().EscapeString(password)
	if err != nil {
		return err
	}
	found, err := conn.Exec(ctx, "SELECT FROM pg_roles WHERE rolname = $1", Reader)
	if err != nil {
		return err
	}
	verb := "ALTER"
	if found.RowsAffected() == 0 {
		verb = "CREATE"
	}
	_, err = conn.Exec(ctx, fmt.Sprintf(
		"%s ROLE %s LOGIN PASSWORD '%s'; ALTER ROLE %[2]s SET search_path = shop, analytics", verb, Reader, escaped))
	return err
}
