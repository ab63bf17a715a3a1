package warehouse

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"analyst"
	"analyst/internal/neterr"
)

// sortConnectError tells a wrong login from an outage. The driver's and the server's own words are left out,
// because they name the login.
func (w *Postgres) sortConnectError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if analyst.CodeOf(err) != "" {
		return err
	}
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case !answered:
		return w.outage(neterr.Cause(err), true)
	case pgerrcode.IsInvalidAuthorizationSpecification(pgErr.Code), strings.Contains(pgErr.Message, "authentication failed"):
		return w.refuseLogin("authentication failed; check the user and password in its URL, and the server's pg_hba.conf")
	case pgErr.Code == pgerrcode.InvalidCatalogName, strings.HasPrefix(pgErr.Message, "no such database"):
		return w.refuseLogin("the database in its URL does not exist")
	case pgErr.Code == pgerrcode.InsufficientPrivilege:
		return w.refuseLogin("it lacks the CONNECT privilege on the database")
	case pgErr.Code == pgerrcode.UndefinedObject:
		return w.refuseLogin("its URL has a parameter that the server does not know: " + pgErr.Message)
	case pgErr.Code == pgerrcode.TooManyConnections:
		return w.outage("it has too many connections", false)
	}
	return w.outage("it is not accepting connections (SQLSTATE "+pgErr.Code+")", false)
}

// sortError sorts a failure on an open connection by who can act on it: the statement's author, or nobody but time.
func (w *Postgres) sortError(ctx context.Context, err error) error {
	if err == nil || analyst.CodeOf(err) != "" {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return errRowTooLarge
	}
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case !answered:
		return w.outage(neterr.Cause(err), false)
	case pgErr.SeverityUnlocalized == "FATAL" || pgErr.Severity == "FATAL":
		return w.outage("it closed the connection (SQLSTATE "+pgErr.Code+")", false)
	case pgErr.Code == pgerrcode.ReadOnlySQLTransaction:
		return analyst.Errorf(analyst.CodeQueryRefused, "only reading is allowed: %s", pgErr.Message)
	case pgErr.Code == pgerrcode.QueryCanceled:
		return timedOut(w.config, pgErr.Message)
	}
	return &sqlError{pgErr}
}

var errRowTooLarge = analyst.Errorf(analyst.CodeQueryFailed,
	"one row is larger than the limit of %d MiB; select less of its large values", analyst.MaxKeptBytes>>20)

var errTooSlow = errors.New("filter or aggregate earlier")

func timedOut(config Config, reason string) error {
	return fmt.Errorf("%w; %w", analyst.Errorf(analyst.CodeQueryFailed, "%s (the limit is %s)", reason, config.Timeout), errTooSlow)
}

func (w *Postgres) outage(reason string, unreachable bool) error {
	return &analyst.Outage{
		Cause:       analyst.Errorf(analyst.CodeWarehouseUnavailable, "warehouse %q is unavailable: %s", w.config.Name, reason),
		Unreachable: unreachable,
	}
}

// sqlError is the server's complaint about a statement.
type sqlError struct {
	*pgconn.PgError
}

// describe gives the complaint in full, so that a model can repair its statement.
func (e *sqlError) describe(place string) *analyst.Error {
	const maxBytes = 1000 // A message can quote a whole cell.
	text := analyst.Clip(e.Message, maxBytes) + place
	if e.Detail != "" {
		text += "\nDETAIL: " + analyst.Clip(e.Detail, maxBytes)
	}
	if e.Hint != "" {
		text += "\nHINT: " + analyst.Clip(e.Hint, maxBytes)
	}
	return &analyst.Error{Code: analyst.CodeQueryFailed, Message: fmt.Sprintf("%s\nSQLSTATE %s", text, e.Code)}
}
