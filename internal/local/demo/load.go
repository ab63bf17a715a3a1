package demo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// edition changes whenever the generators do, so that an older demo is replaced.
const edition = 1

const seed = 42

// stampPrefix starts the comment on each schema that the demo has made.
const stampPrefix = "Demo data, edition "

//go:embed context.yaml
var contextTemplate string

// ContextFile is the demo's context, in YAML, for data loaded at now.
func ContextFile(now time.Time) []byte {
	return []byte(strings.ReplaceAll(contextTemplate, "{{last Monday}}", date(lastMonday(now))))
}

// Load brings schemas shop and analytics up to today, in one transaction, and lets a role read them.
func Load(ctx context.Context, conn *pgx.Conn, reader string, now time.Time) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		stamp := stampPrefix + strconv.Itoa(edition)
		if err := loadSchema(ctx, tx, "shop", stamp, reader, func() []Table { return Shop(seed, DemoStory) }); err != nil {
			return err
		}
		stamp += ", for " + now.Format("2006-01-02 -0700")
		return loadSchema(ctx, tx, "analytics", stamp, reader, func() []Table { return Analytics(now) })
	})
}

// loadSchema replaces the demo's tables in a schema, unless its comment is already the stamp. It leaves any other
// table, and fails rather than drop a view that somebody has built on ours.
func loadSchema(ctx context.Context, tx pgx.Tx, schema, stamp, reader string, generate func() []Table) error {
	var current bool
	err := tx.QueryRow(ctx, `SELECT obj_description(to_regnamespace($1), 'pg_namespace') IS NOT DISTINCT FROM $2`, schema, stamp).Scan(&current)
	if err != nil || current {
		return err
	}
	if _, err := tx.Exec(ctx, fmt.Sprintf(`
		CREATE SCHEMA IF NOT EXISTS %[1]s; COMMENT ON SCHEMA %[1]s IS '%[2]s'; SET LOCAL search_path = %[1]s;
		GRANT USAGE ON SCHEMA %[1]s TO %[3]s; ALTER DEFAULT PRIVILEGES IN SCHEMA %[1]s GRANT SELECT ON TABLES TO %[3]s`,
		schema, stamp, pgx.Identifier{reader}.Sanitize())); err != nil {
		return err
	}
	tables := generate()
	var names []string
	for _, table := range tables {
		names = append(names, schema+"."+table.Name)
	}
	if _, err := tx.Exec(ctx, "DROP TABLE IF EXISTS "+strings.Join(names, ", ")); err != nil {
		return fmt.Errorf("replace the demo's tables in schema %s: %w", schema, err)
	}
	for _, table := range tables {
		if _, err := tx.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", table.Name, table.Columns)); err != nil {
			return err
		}
		if _, err := tx.Conn().PgConn().CopyFrom(ctx, table.csv(), "COPY "+table.Name+" FROM STDIN (FORMAT csv)"); err != nil {
			return fmt.Errorf("load %s.%s: %w", schema, table.Name, err)
		}
		if _, err := tx.Exec(ctx, "ANALYZE "+table.Name); err != nil {
			return err
		}
	}
	return nil
}

func (t Table) csv() *bytes.Buffer {
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	for _, row := range t.Rows {
		record := make([]string, len(row))
		for i, value := range row {
			if value != nil {
				record[i] = fmt.Sprint(value)
			}
		}
		_ = writer.Write(record) // A buffer takes everything.
	}
	writer.Flush()
	return &text
}
