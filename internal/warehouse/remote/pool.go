// Package remote is what the drivers share whose servers are reached through database/sql: the deadline and the
// login's check around a statement, the gathering of its rows, the sampling of tables, and the reading of URLs.
package remote

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/warehouse"
)

const (
	// ConnectTimeout bounds the making of a connection.
	ConnectTimeout = 10 * time.Second
	// StopTimeout bounds the stopping of a statement on its server.
	StopTimeout = 5 * time.Second
	// backstop is how much later than ours the server's own deadline is. That one is for a worker that has died.
	backstop = time.Second
	// loginTimeout bounds all the statements that check a login, and checkLoginEvery is how long the verdict holds.
	loginTimeout    = time.Minute
	checkLoginEvery = 5 * time.Minute
	// maxIdle is well below the time after which servers and firewalls drop a connection.
	maxIdle = 5 * time.Minute
)

// Engine is what differs between servers.
type Engine interface {
	// CheckLogin refuses a login whose grants are no boundary.
	CheckLogin(ctx context.Context, conn *sql.Conn) error
	// Run has the server run a statement behind whatever walls it has, for at most limit. If ctx ends first, it stops
	// the statement there, and returns ErrNoAnswer if the server cannot be reached for that.
	Run(ctx context.Context, conn *sql.Conn, statement string, limit time.Duration, read Reader) error
	// Classify sorts the server's errors by who can act on them. It returns nil for one that it does not know.
	Classify(err error, connecting bool) error
	// Describe gives a column's type, and Qualify a table's name as the catalog has it.
	Describe(column *sql.ColumnType) analyst.Column
	Qualify(name sqltext.Tokens) string
}

// Reader takes a statement's rows.
type Reader func(*sql.Rows) error

// Querier is a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// From runs a statement and reads it.
func (read Reader) From(ctx context.Context, querier Querier, statement string, args ...any) error {
	rows, err := querier.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return read(rows)
}

// Pool is the part of a warehouse.Warehouse that runs statements.
type Pool struct {
	config warehouse.Config
	db     *sql.DB
	guard  *sqltext.Guard
	engine Engine
	// checked is when the login last passed its check.
	checked atomic.Pointer[time.Time]
}

// NewPool does not connect yet.
func NewPool(config warehouse.Config, connector driver.Connector, size int, guard *sqltext.Guard, engine Engine) *Pool {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(maxIdle)
	return &Pool{config: config, db: db, guard: guard, engine: engine}
}

// Connections implements warehouse.Warehouse.
func (p *Pool) Connections() int { return p.db.Stats().MaxOpenConnections }

// Close implements warehouse.Warehouse.
func (p *Pool) Close() { _ = p.db.Close() }

// Check implements warehouse.Warehouse.
func (p *Pool) Check(ctx context.Context) error {
	p.checked.Store(nil)
	conn, err := p.connect(ctx)
	if err != nil {
		return err
	}
	return conn.Close()
}

// Query implements warehouse.Warehouse.
func (p *Pool) Query(ctx context.Context, text string) (analyst.Query, error) {
	query := analyst.NewQuery(text)
	statement, err := p.guard.Admit(text)
	if err != nil {
		return warehouse.Record(query, err)
	}

	result := gathering{pool: p}
	// One row to spare shows that there were more.
	took, err := p.run(ctx, statement.Limited(analyst.MaxKeptRows+1), func(rows *sql.Rows) error {
		return result.read(ctx, rows)
	})
	if errors.Is(err, ErrTooLarge) && result.rows > 0 {
		result.kept.Truncate()
		err = nil
	}
	if err == nil {
		err = result.kept.Fill(&query, result.columns)
	}

	for _, name := range statement.Tables() {
		query.Tables = append(query.Tables, p.engine.Qualify(name))
	}
	slices.Sort(query.Tables)
	query.Tables, query.DurationMS = slices.Compact(query.Tables), took.Milliseconds()
	return warehouse.Record(query, err)
}

// Each runs one of the driver's own statements, which meets no guard and may have any number of rows.
func (p *Pool) Each(ctx context.Context, statement string, visit func(Record)) error {
	_, err := p.run(ctx, statement, Records(visit))
	return err
}

// connect returns a connection whose login has passed its check of late.
func (p *Pool) connect(ctx context.Context) (*sql.Conn, error) {
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return nil, p.failure(ctx, err, true)
	}
	if checked := p.checked.Load(); checked != nil && time.Since(*checked) < checkLoginEvery {
		return conn, nil
	}

	checking, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	if err := p.engine.CheckLogin(checking, conn); err != nil {
		discard(conn)
		return nil, p.failure(ctx, err, true)
	}
	p.checked.Store(new(time.Now()))
	return conn, nil
}

// errEnough is a Reader's way to leave the remaining rows on the server.
var errEnough = errors.New("no more rows are wanted")

// run gives a statement its deadline once it has a connection.
func (p *Pool) run(ctx context.Context, statement string, read Reader) (took time.Duration, err error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()

	config, started := p.config.For(ctx), time.Now()
	limited, stop := context.WithTimeout(ctx, config.Timeout)
	defer stop()
	hasEnough := false
	err = p.engine.Run(limited, conn, statement, config.Timeout+backstop, func(rows *sql.Rows) error {
		err := read(rows)
		if hasEnough = errors.Is(err, errEnough); hasEnough {
			stop() // Closing the rows would otherwise download them all.
		}
		return err
	})
	took = time.Since(started)

	switch {
	case err == nil, hasEnough:
		return took, nil
	case ctx.Err() == nil && limited.Err() != nil && !errors.Is(err, ErrNoAnswer):
		return took, config.TimedOut("the statement ran too long")
	}
	err = p.failure(ctx, err, false)
	if isTheServers(err) {
		discard(conn)
	}
	return took, err
}

// discard closes a connection for good.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}

// forget drops the idle connections. After an outage they are likely dead, and after a change of password they would
// hide it.
func (p *Pool) forget() {
	p.checked.Store(nil)
	p.db.SetMaxIdleConns(0)
	p.db.SetMaxIdleConns(p.Connections())
}
