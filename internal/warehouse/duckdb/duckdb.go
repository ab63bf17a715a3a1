// Package duckdb is the driver for DuckDB databases, and for data files, which it imports into such databases. It is
// also the engine of scratch queries. DuckDB itself runs in the children of package sandbox.
package duckdb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

func init() {
	warehouse.Register(warehouse.Driver{Schemes: []string{"duckdb"}, Example: "duckdb:///PATH", Open: openDatabase})
	warehouse.Register(warehouse.Driver{Schemes: []string{"file"}, Example: "file:///PATH", Open: openFiles})
}

const (
	// upkeepTime is for what is not a user's statement, such as opening a database.
	upkeepTime = 2 * time.Minute
	// usualMemory is a worker's, for a warehouse that is opened outside one.
	usualMemory = 2 << 30
)

// store is where a warehouse's tables are.
type store interface {
	// current is cheap unless something has changed.
	current(ctx context.Context) (*edition, error)
	// failedToOpen classifies a failure to open an edition.
	failedToOpen(e *edition, message string) error
	close()
}

// edition is the tables as they were at one time.
type edition struct {
	version  string
	database sandbox.Database
	// isOwn is set for databases that were made here. They never change, so a child may keep them open, and all
	// about them is known.
	isOwn  bool
	tables []table
	// unread has the reason for each file that gave no table, by the name that it would have had.
	unread map[string]string
	// hint follows the complaint that a table does not exist.
	hint string
	// inherited are the notes of the results that are tables here, and unchecked is one that may lack some.
	inherited []analyst.Note
	unchecked string
}

// Warehouse is a database, a data file, a folder of those, or what a scratch query reads.
type Warehouse struct {
	config warehouse.Config
	store  store
	// hasOwnChildren is set if they end with it.
	hasOwnChildren bool
}

func newWarehouse(config warehouse.Config) *Warehouse {
	w := &Warehouse{config: config, hasOwnChildren: config.Local.Children == nil}
	if w.hasOwnChildren {
		w.config.Local.Children = sandbox.NewPool(budget.ForWorker(usualMemory))
	}
	return w
}

// othersOptions, such as ?access_mode=read_only, say how another program opens the file.
var othersOptions = regexp.MustCompile(`\?\w+=[^/]*$`)

// pathOf takes a path as it is written if there is such a file, and otherwise as percent-encoded.
func pathOf(address string) (string, error) {
	_, path, _ := strings.Cut(address, "://")
	if rest, isLocal := strings.CutPrefix(path, "localhost/"); isLocal {
		path = "/" + rest
	}
	if path == "" {
		return "", errors.New("the URL has no path")
	}
	if _, err := os.Stat(path); err != nil {
		path = othersOptions.ReplaceAllString(path, "")
		if decoded, err := url.PathUnescape(path); err == nil {
			path = decoded
		}
	}
	return filepath.Abs(path)
}

// Dialect implements warehouse.Warehouse.
func (w *Warehouse) Dialect() *warehouse.Dialect { return dialect }

// Connections implements warehouse.Warehouse. Each query uses several cores, so few run at once.
func (w *Warehouse) Connections() int { return sandbox.AtOnce + 1 }

// Close implements warehouse.Warehouse.
func (w *Warehouse) Close() {
	w.store.close()
	if w.hasOwnChildren {
		w.config.Local.Children.Close()
	}
}

// Check implements warehouse.Warehouse. It waits for data files to be imported.
func (w *Warehouse) Check(ctx context.Context) error {
	e, err := w.store.current(ctx)
	if err != nil {
		return err
	}
	return w.with(ctx, e, func(*sandbox.Child) error { return nil })
}

// CatalogVersion implements warehouse.Warehouse.
func (w *Warehouse) CatalogVersion(ctx context.Context) (string, error) {
	e, err := w.store.current(ctx)
	if err != nil {
		return "", err
	}
	return e.version, nil
}

// Catalog implements warehouse.Warehouse.
func (w *Warehouse) Catalog(ctx context.Context) (tables []analyst.Table, err error) {
	e, err := w.store.current(ctx)
	if err != nil {
		return nil, err
	}
	if e.isOwn {
		return e.catalog(), nil
	}
	err = w.with(ctx, e, func(child *sandbox.Child) (err error) {
		reading, cancel := context.WithTimeoutCause(ctx, upkeepTime, errSlow)
		defer cancel()
		tables, err = readCatalog(reading, child)
		return err
	})
	if err != nil && ctx.Err() == nil && !warehouse.IsClassified(err) {
		err = w.config.Unavailable("its catalog cannot be read: " + err.Error())
	}
	return tables, err
}

var errSlow = fmt.Errorf("it took over %s", upkeepTime)

// with lends a child that has an edition open.
func (w *Warehouse) with(ctx context.Context, e *edition, work func(*sandbox.Child) error) error {
	database := withSettings(e.database, w.config)
	child, err := w.config.Local.Children.Borrow(ctx, database)
	if err != nil {
		return noChild(ctx, w.config, err)
	}
	defer child.Return()
	opening, cancel := context.WithTimeoutCause(ctx, upkeepTime, errSlow)
	defer cancel()

	if err := child.Open(opening, database); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return w.store.failedToOpen(e, analyst.Clip(err.Error(), warehouse.MaxMessageBytes))
	}
	if !e.isOwn {
		// Even a reader's lock keeps the owner from writing.
		defer func() { _ = child.CloseDatabase(ctx) }() // A child that fails has ended.
	}
	return work(child)
}

// withSettings also makes 1/0 an error, which would be infinity and pass for a number.
func withSettings(database sandbox.Database, config warehouse.Config) sandbox.Database {
	settings := []string{"SET TimeZone = " + literal(config.Timezone.String()), "SET ieee_floating_point_ops = false"}
	database.Setup = append(settings, database.Setup...)
	return database
}
