package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"analyst"
	"analyst/internal/neterr"
	"analyst/internal/warehouse"
)

// bystanderKey marks a connection that the server has warned of a shutdown, or of another connection's crash.
const bystanderKey = "bystander"

func noteShutdown(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Code == pgerrcode.CrashShutdown || notice.Code == pgerrcode.AdminShutdown {
		conn.CustomData()[bystanderKey] = true
	}
}

// classify sorts a failure on an open connection by who can act on it: the statement's author, or nobody but time.
func (w *Warehouse) classify(ctx context.Context, err error) error {
	if warehouse.IsClassified(err) {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return warehouse.ErrRowTooLarge
	}
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case !answered:
		return w.config.Unavailable(neterr.Cause(err))
	case pgErr.SeverityUnlocalized == "FATAL" || pgErr.Severity == "FATAL":
		return w.config.Unavailable("it closed the connection (SQLSTATE " + pgErr.Code + ")")
	case pgErr.Code == pgerrcode.ReadOnlySQLTransaction:
		return analyst.Errorf(analyst.CodeQueryRefused, "only reading is allowed: %s", pgErr.Message)
	case pgErr.Code == pgerrcode.QueryCanceled:
		return w.config.For(ctx).TimedOut(pgErr.Message)
	}
	return &sqlError{pgErr}
}

// sqlError is the server's complaint about a statement.
type sqlError struct {
	*pgconn.PgError
}

// describe gives the complaint in full, so that a model can repair its statement.
func (e *sqlError) describe(place string) *analyst.Error {
	text := analyst.Clip(e.Message, warehouse.MaxMessageBytes) + place
	if e.Detail != "" {
		text += "\nDETAIL: " + analyst.Clip(e.Detail, warehouse.MaxMessageBytes)
	}
	if e.Hint != "" {
		text += "\nHINT: " + analyst.Clip(e.Hint, warehouse.MaxMessageBytes)
	}
	return &analyst.Error{Code: analyst.CodeQueryFailed, Message: fmt.Sprintf("%s\nSQLSTATE %s", text, e.Code)}
}
