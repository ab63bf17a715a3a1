// Package postgres is the driver for PostgreSQL.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/panics"
	"analyst/internal/sqltree"
	"analyst/internal/store"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/postgres/guard"
)

func init() {
	warehouse.Register(warehouse.Driver{
		Schemes: store.Schemes,
		Example: store.ExampleURL,
		Claims:  store.IsKeywords,
		Open:    func(config warehouse.Config) (warehouse.Warehouse, error) { return Open(config) },
	})
}

var dialect = &warehouse.Dialect{
	Name:   "PostgreSQL",
	Advice: "Queries run in the time zone below.",
	Admit: func(sql string) error {
		_, err := guard.Admit(sql)
		return err
	},
	Syntax:     syntax(),
	Grants:     "For each schema that may be seen: GRANT USAGE ON SCHEMA … and GRANT SELECT ON ALL TABLES IN SCHEMA … to it.",
	RowAddress: []string{"tableoid", "ctid"}, // Each partition has its own ctids.
	DefinitionQuery: func(view *analyst.Table) string {
		return "SELECT pg_catalog.pg_get_viewdef(" + sqltree.Literal(view.SQLName) + "::regclass)"
	},
}

// cancelWait is how long the server has to act on a cancel request before it is given up on.
const cancelWait = time.Second

// Warehouse is a login to a PostgreSQL warehouse. It keeps nothing in the server's session, so it works through a
// transaction pooler.
type Warehouse struct {
	config   warehouse.Config
	pool     *pgxpool.Pool
	ownTypes sync.Map // OID to analyst.Column, for the types that the driver does not know
	passed   *lru.Cache[guard.Call, time.Time]
}

// Open does not connect yet. Every connection that it makes has its login checked first.
func Open(config warehouse.Config) (*Warehouse, error) {
	pooling, err := store.ParseURL(config.URL, warehouse.DefaultConnections)
	if err != nil {
		return nil, err
	}
	w := &Warehouse{config: config}
	w.passed, _ = lru.New[guard.Call, time.Time](1000) // The size is positive.
	connecting := pooling.ConnConfig
	connecting.DefaultQueryExecMode = pgx.QueryExecModeExec
	// A row is one message, so this refuses a giant cell before it is in memory.
	connecting.MaxProtocolMessageBodyLen = cmp.Or(config.MaxCellBytes, analyst.MaxKeptBytes)
	if config.Schema != "" {
		connecting.RuntimeParams["search_path"] = pgx.Identifier{config.Schema}.Sanitize()
	}
	connecting.OnNotice = noteShutdown
	connecting.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelWait}
	}
	pooling.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		return panics.Catch(ctx, func() error { return w.checkLogin(ctx, conn) })
	}
	if w.pool, err = pgxpool.NewWithConfig(context.Background(), pooling); err != nil {
		return nil, err
	}
	return w, nil
}

// Dialect implements warehouse.Warehouse.
func (w *Warehouse) Dialect() *warehouse.Dialect { return dialect }

// Connections implements warehouse.Warehouse.
func (w *Warehouse) Connections() int { return int(w.pool.Stat().MaxConns()) }

// Check implements warehouse.Warehouse.
func (w *Warehouse) Check(ctx context.Context) error {
	return w.read(ctx, &pgx.Batch{}, func(context.Context, *pgx.Conn) error { return nil })
}

// Close waits for running queries, and disconnects.
func (w *Warehouse) Close() { w.pool.Close() }

const begin = "BEGIN READ ONLY"

func (w *Warehouse) timeoutMilliseconds(ctx context.Context) string {
	return strconv.FormatInt(w.config.For(ctx).Timeout.Milliseconds(), 10)
}

// settings make the text of a value the same on every server, and make the server read strings as the guard did.
const settings = `SELECT set_config('statement_timeout', $1, true), set_config('TimeZone', $2, true),
	set_config('DateStyle', 'ISO', true), set_config('IntervalStyle', 'postgres', true),
	set_config('extra_float_digits', '1', true), set_config('bytea_output', 'hex', true),
	set_config('standard_conforming_strings', 'on', true), set_config('client_encoding', ` + clientEncoding + `, true)`

// read runs first and then work in a read-only transaction that has one deadline and always rolls back. Waiting
// for a connection does not count toward the deadline. If first is nil, work must begin the transaction itself.
func (w *Warehouse) read(ctx context.Context, first *pgx.Batch, work func(context.Context, *pgx.Conn) error) error {
	conn, err := w.pool.Acquire(ctx)
	if err != nil {
		err = w.classifyConnectError(ctx, err)
		if analyst.CodeOf(err) == analyst.CodeWarehouseLoginRefused {
			w.pool.Reset() // Connections from before a change of password would hide it from Check.
		}
		return err
	}
	defer conn.Release()
	defer rollBack(ctx, conn.Conn())

	// The server's own timeout comes first. Ours is for a server that has stopped answering.
	limited, cancel := context.WithTimeout(ctx, w.config.For(ctx).Timeout+cancelWait)
	defer cancel()
	if first != nil {
		batch := &pgx.Batch{}
		batch.Queue(begin)
		batch.Queue(settings, w.timeoutMilliseconds(ctx), w.config.Timezone.String())
		batch.QueuedQueries = append(batch.QueuedQueries, first.QueuedQueries...)
		if err := conn.SendBatch(limited, batch).Close(); err != nil {
			return w.classify(ctx, err)
		}
	}
	err = work(limited, conn.Conn())
	if err != nil && limited.Err() != nil {
		// Work that outlasts both deadlines is itself at fault only if the server still answers.
		if ctx.Err() == nil && w.answers(ctx) {
			return w.config.For(ctx).TimedOut("the statement did not stop at its timeout")
		}
		return w.classify(ctx, err)
	}
	err = w.classify(ctx, err)
	if outage, ok := errors.AsType[*analyst.Outage](err); ok {
		outage.Interrupted = conn.Conn().PgConn().CustomData()[bystanderKey] == nil
		w.pool.Reset() // The idle ones are likely dead too, and the next statement would be blamed.
	}
	return err
}

func (w *Warehouse) answers(ctx context.Context) bool {
	conn, err := pgx.ConnectConfig(ctx, w.pool.Config().ConnConfig)
	return err == nil && conn.Close(ctx) == nil
}

// cleanUp also drops any lock that one of the warehouse's own functions took, which would outlive the transaction.
var cleanUp = []string{"ROLLBACK", "SELECT pg_advisory_unlock_all()"}

// rollBack cleans up unless that has been done. If it fails, the pool discards the connection.
func rollBack(ctx context.Context, conn *pgx.Conn) {
	if conn.PgConn().TxStatus() == 'I' {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelWait)
	defer cancel()
	if _, err := conn.Exec(ctx, strings.Join(cleanUp, "; ")); err != nil {
		_ = conn.Close(ctx)
	}
}
