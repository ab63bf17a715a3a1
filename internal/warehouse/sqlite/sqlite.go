// Package sqlite is the driver for SQLite files.
package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"analyst"
	"analyst/internal/panics"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

// maxHeapBytes bounds the memory of all SQLite queries in the process together.
const maxHeapBytes = 512 << 20

func init() {
	warehouse.Register(warehouse.Driver{Schemes: []string{"sqlite"}, Example: "sqlite:///PATH", Open: open})
}

var dialect = &warehouse.Dialect{
	Name: "SQLite",
	Advice: "A date is text in ISO form, unless its column says below what it holds. " +
		"Use date() and strftime(), and write dates out, since 'now' is in UTC. " +
		"There is no ::, date_trunc or ILIKE.",
	Admit: func(sql string) error {
		_, err := admit(sql)
		return err
	},
	FoldCase:         foldCase,
	Fingerprint:      fingerprint,
	DatesAreText:     true,
	NumbersStayWhole: true,
	RowAddress:       []string{"_rowid_"},
	DefinitionQuery: func(view *analyst.Table) string {
		return "SELECT sql FROM sqlite_schema WHERE type = 'view' AND name = " + sqltree.Literal(view.Name)
	},
}

// Warehouse is a database file. Each query opens it anew, so the file may be replaced at any time.
type Warehouse struct {
	config       warehouse.Config
	path         string
	maxCellBytes int
	// A query that cannot be interrupted keeps its slot, so the catalog has its own.
	querySlots, catalogSlot chan struct{}
}

func open(config warehouse.Config) (warehouse.Warehouse, error) {
	return &Warehouse{
		config:       config,
		path:         filepath.Clean(strings.TrimPrefix(config.URL, "sqlite://")),
		maxCellBytes: cmp.Or(config.MaxCellBytes, analyst.MaxKeptBytes),
		querySlots:   make(chan struct{}, warehouse.DefaultConnections-1),
		catalogSlot:  make(chan struct{}, 1),
	}, nil
}

// Dialect implements warehouse.Warehouse.
func (w *Warehouse) Dialect() *warehouse.Dialect { return dialect }

// Connections implements warehouse.Warehouse.
func (w *Warehouse) Connections() int { return cap(w.querySlots) + 1 }

// Close implements warehouse.Warehouse. There is nothing to close.
func (w *Warehouse) Close() {}

// Check implements warehouse.Warehouse.
func (w *Warehouse) Check(ctx context.Context) error {
	return w.read(ctx, w.catalogSlot, func(ctx context.Context, conn connection) error {
		return conn.each(ctx, "SELECT 1 FROM sqlite_schema LIMIT 1", func([]driver.Value) {})
	})
}

type connection struct{ *sqlite3.SQLiteConn }

func (w *Warehouse) connect() (connection, error) {
	if _, err := os.Stat(w.path); err != nil {
		return connection{}, w.refuse(fmt.Sprintf("%v; sqlite:///PATH is absolute, and sqlite://./PATH relative", err))
	}
	const readOnly = "?mode=ro&_query_only=true&_busy_timeout=1000"
	opened, err := new(sqlite3.SQLiteDriver).Open("file:" + (&url.URL{Path: w.path}).EscapedPath() + readOnly)
	if err != nil {
		return connection{}, err
	}
	conn := connection{opened.(*sqlite3.SQLiteConn)}
	conn.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	conn.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, w.maxCellBytes)
	if _, err := conn.Exec(fmt.Sprintf("PRAGMA hard_heap_limit = %d", maxHeapBytes), nil); err != nil {
		return connection{}, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// read runs work under the deadline. SQLite cannot be interrupted within one function call, so work that does not
// stop is left behind, holding its slot: the caller must then not read what work writes.
func (w *Warehouse) read(ctx context.Context, slots chan struct{}, work func(context.Context, connection) error) error {
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	config := w.config.For(ctx)
	limited, cancel := context.WithTimeoutCause(ctx, config.Timeout, config.TimedOut("the statement ran too long"))
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() { <-slots }()
		done <- panics.Catch(ctx, func() error {
			conn, err := w.connect()
			if err != nil {
				return w.classify(err)
			}
			defer conn.Close()
			return w.classify(work(limited, conn))
		})
	}()
	select {
	case err := <-done:
		if err == nil || limited.Err() == nil {
			return err
		}
	case <-limited.Done():
	}
	return context.Cause(limited)
}

func (w *Warehouse) refuse(reason string) error {
	return analyst.Errorf(analyst.CodeWarehouseLoginRefused, "warehouse %q cannot be opened: %s", w.config.Name, reason)
}

func (w *Warehouse) classify(err error) error {
	if warehouse.IsClassified(err) {
		return err
	}
	failure, _ := errors.AsType[sqlite3.Error](err)
	switch code := failure.Code; {
	case code == sqlite3.ErrBusy, code == sqlite3.ErrLocked:
		return w.config.Unavailable("it is locked by a writer")
	case code == sqlite3.ErrCantOpen, code == sqlite3.ErrNotADB, code == sqlite3.ErrCorrupt, code == sqlite3.ErrIoErr:
		return w.refuse(err.Error())
	case code == sqlite3.ErrAuth, code == sqlite3.ErrReadonly, strings.Contains(err.Error(), "not authorized"):
		return analyst.Errorf(analyst.CodeQueryRefused, "only reading the warehouse's tables is allowed: %v", err)
	case code == sqlite3.ErrTooBig:
		return analyst.Errorf(analyst.CodeQueryFailed, "a value is larger than the limit of %d KiB", w.maxCellBytes>>10)
	}
	return analyst.Errorf(analyst.CodeQueryFailed, "%s", analyst.Clip(err.Error(), warehouse.MaxMessageBytes))
}

// rows returns the declared types apart, and blanks them in the driver, which would otherwise rewrite the text of a
// date, and turn one that it cannot read into the year 1.
func (c connection) rows(ctx context.Context, sql string, args ...any) (rows *sqlite3.SQLiteRows, declared []string, err error) {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	result, err := c.QueryContext(ctx, sql, named)
	if err != nil {
		return nil, nil, err
	}
	rows = result.(*sqlite3.SQLiteRows)
	declared = slices.Clone(rows.DeclTypes())
	clear(rows.DeclTypes())
	return rows, declared, nil
}

func (c connection) each(ctx context.Context, sql string, use func([]driver.Value), args ...any) error {
	rows, declared, err := c.rows(ctx, sql, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	values := make([]driver.Value, len(declared))
	for err = rows.Next(values); err == nil; err = rows.Next(values) {
		use(values)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
