package postgres

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// clientEncoding has a SQL_ASCII database send its bytes as they are. It would otherwise fail a whole statement at the
// first that are not UTF-8, and it does not know what they are instead.
const clientEncoding = `CASE current_setting('server_encoding') WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END`

// readable marks the bytes that are not UTF-8.
func readable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// isUntranslatable is true if the server holds a byte that its own encoding leaves undefined, as 0x81 in WIN1252.
func isUntranslatable(err error) bool {
	if complaint, ok := errors.AsType[*sqlError](err); ok {
		err = complaint.PgError
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == pgerrcode.UntranslatableCharacter
}

// maxUntranslatable is how many rows are stepped over before the rest is given up, since each costs a new query.
const maxUntranslatable = 20

// forEachTranslatable is pgx.ForEachRow without the rows that the server cannot send. Their order must be total.
func forEachTranslatable(ctx context.Context, conn *pgx.Conn, sql string, args, fields []any, use func() error) error {
	if _, err := conn.Exec(ctx, "SAVEPOINT translating"); err != nil {
		return err
	}
	passed := 0
	for range maxUntranslatable {
		rows, _ := conn.Query(ctx, sql+" OFFSET "+strconv.Itoa(passed), args...)
		_, err := pgx.ForEachRow(rows, fields, func() error {
			passed++
			return use()
		})
		if !isUntranslatable(err) {
			return err
		}
		if _, err := conn.Exec(ctx, "ROLLBACK TO translating"); err != nil {
			return err
		}
		passed++
	}
	return nil
}
