// Package warehouse runs read-only SQL on a company's data, and reads its catalog.
package warehouse

import (
	"context"
	"fmt"
	"strings"
	"time"

	"analyst"
)

// DefaultTimeout is how long a query may run.
const DefaultTimeout = 30 * time.Second

const (
	defaultConnections = 8
	// cancelWait is how long a database has to act on a cancel request before it is given up on.
	cancelWait = time.Second
)

// Config describes one login to a warehouse.
type Config struct {
	Name     string
	URL      string
	Timezone *time.Location
	Timeout  time.Duration
}

// Warehouse is a login to a database of either kind.
type Warehouse interface {
	// Dialect names the SQL that the warehouse speaks.
	Dialect() string
	// Check connects, and so reports an outage or a login that is refused.
	Check(ctx context.Context) error
	// Query runs one statement. A statement that is refused or fails is a Query with its Error set. The returned
	// error is for what is not the statement's fault: an outage, a refused login, or the end of ctx.
	Query(ctx context.Context, sql string) (analyst.Query, error)
	Catalog(ctx context.Context) ([]analyst.Table, error)
	// CatalogVersion is cheap, and changes when the catalog does.
	CatalogVersion(ctx context.Context) (string, error)
	Close()
}

// Open does not connect yet.
func Open(config Config) (Warehouse, error) {
	if path, ok := strings.CutPrefix(config.URL, "sqlite://"); ok {
		return OpenSQLite(config, path, analyst.MaxKeptBytes), nil
	}
	opened, err := OpenPostgres(config)
	if err != nil {
		return nil, fmt.Errorf("%w; for SQLite, write sqlite:///PATH", err)
	}
	return opened, nil
}
