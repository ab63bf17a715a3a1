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
// It changes nothing if somebody else has a database or a login of the same name.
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
	if err := checkReader(ctx, admin); err != nil {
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
	if err := checkDatabase(ctx, conn); err != nil {
		return err
	}
	if err := setUpReader(ctx, conn, password); err != nil {
		return fmt.Errorf("create the demo's login: %w", err)
	}
	return Load(ctx, conn, Reader, now)
}

// checkReader refuses a role that has rights outside the demo, since its password is about to be replaced.
func checkReader(ctx context.Context, admin *pgx.Conn) error {
	var inUse bool
	err := admin.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM pg_roles r WHERE rolname = $1 AND (
				rolsuper OR rolcreatedb OR rolcreaterole
				OR EXISTS (SELECT FROM pg_auth_members WHERE member = r.oid)
				OR EXISTS (
					SELECT FROM pg_shdepend JOIN pg_database d ON d.oid = CASE dbid WHEN 0 THEN objid ELSE dbid END
					WHERE refobjid = r.oid AND datname <> $2)))`, Reader, Database).Scan(&inUse)
	if inUse {
		return fmt.Errorf("this server has a login %s that is used for something else, so nothing was changed; "+
			"load the demo into another server, or use `analyst dev`", Reader)
	}
	return err
}

// checkDatabase refuses a database that has a schema of the demo's names, or any table, unless the demo made it.
func checkDatabase(ctx context.Context, conn *pgx.Conn) error {
	var foreign string
	err := conn.QueryRow(ctx, `
		WITH schemas AS (
			SELECT oid, nspname, coalesce(starts_with(obj_description(oid, 'pg_namespace'), $1), false) AS ours
			FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
		)
		SELECT coalesce(min(nspname), '') FROM schemas s
		WHERE NOT ours AND (
			nspname IN ('shop', 'analytics')
			OR NOT EXISTS (SELECT FROM schemas WHERE ours) AND EXISTS (
				SELECT FROM pg_class c WHERE relnamespace = s.oid AND relkind IN ('r', 'p', 'v', 'm', 'f')
				AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')))`, stampPrefix).Scan(&foreign)
	if foreign != "" {
		return fmt.Errorf("the database %s is somebody else's: the demo did not make its schema %s, so nothing was changed; "+
			"load the demo into another server, or use `analyst dev`", Database, foreign)
	}
	return err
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
