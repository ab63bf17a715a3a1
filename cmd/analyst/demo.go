package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst/internal/local/demo"
	"analyst/internal/store"
)

type demoCommand struct {
	DatabaseURL string `env:"DATABASE_URL" required:"" placeholder:"URL" help:"A superuser's login, with which the database demo and its reader are made."`
	Password    string `env:"ANALYST_DEMO_PASSWORD" required:"" help:"The password to give the login demo_reader."`
	ContextFile string `placeholder:"FILE" help:"Where to write the demo's context."`
}

func (c *demoCommand) Run(ctx context.Context, p *program) error {
	now := time.Now().UTC()
	if err := installDemo(ctx, c.DatabaseURL, c.Password, now); err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "The login %s can read the demo in database %s.\n", demoReader, demoDatabase)
	if c.ContextFile == "" {
		return nil
	}
	return os.WriteFile(c.ContextFile, demo.ContextFile(now), 0o644)
}

// installDemo brings the demo up to now, in a database of its own. Several processes may call it at once.
func installDemo(ctx context.Context, adminURL, password string, now time.Time) error {
	config, err := store.ParseURL(adminURL, 1)
	if err != nil {
		return err
	}
	admin, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	quoted, err := admin.PgConn().EscapeString(password)
	if err == nil {
		_, err = admin.Exec(ctx, "SELECT pg_advisory_lock(hashtext('analyst.demo'))")
	}
	if err := cmp.Or(err, createOnce(ctx, admin, "SELECT FROM pg_database WHERE datname = $1", "DATABASE", demoDatabase),
		createOnce(ctx, admin, "SELECT FROM pg_roles WHERE rolname = $1", "ROLE", demoReader)); err != nil {
		return fmt.Errorf("create the demo's database and login: %w", err)
	}
	if _, err := admin.Exec(ctx, fmt.Sprintf(
		"ALTER ROLE %[1]s LOGIN PASSWORD '%[2]s'; ALTER ROLE %[1]s SET search_path = shop, analytics", demoReader, quoted)); err != nil {
		return err
	}
	config.ConnConfig.Database = demoDatabase
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return demo.Load(ctx, conn, demoReader, now)
}
