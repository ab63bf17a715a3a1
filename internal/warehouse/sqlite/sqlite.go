// Package sqlite is the driver for SQLite files.
package sqlite

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"

	"analyst"
	"analyst/internal/panics"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

func init() {
	warehouse.Register(warehouse.Driver{
		Schemes: []string{"sqlite", "sqlite3"}, Example: "sqlite:///PATH", Claims: beforePath.MatchString, Open: open,
	})
}

var (
	// beforePath also matches JDBC's form, which has no slashes of its own.
	beforePath = regexp.MustCompile(`^(jdbc:)?sqlite3?:(//)?`)
	// othersOptions, such as ?mode=ro, say how another program opens the file.
	othersOptions = regexp.MustCompile(`\?\w+=[^/]*$`)
)

var dialect = &warehouse.Dialect{
	Name: "SQLite",
	Advice: "A date is text in ISO form, unless its column says below what it holds. " +
		"Use date() and strftime(), and write dates out, since 'now' is in UTC. " +
		"There is no ::, date_trunc or ILIKE.",
	Admit: func(sql string) error {
		_, err := admit(sql)
		return err
	},
	Syntax:           syntax(),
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
	path := othersOptions.ReplaceAllString(beforePath.ReplaceAllString(config.URL, ""), "")
	return &Warehouse{
		config:       config,
		path:         filepath.Clean(path),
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
		return conn.exec(ctx, "SELECT 1 FROM sqlite_schema LIMIT 1")
	})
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
		done <- panics.Catch(ctx, func() error { return w.classify(w.withFile(limited, work)) })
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
