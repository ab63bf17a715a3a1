// Package store holds what the packages that keep state in PostgreSQL have in common.
package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultConnections is the usual size of a process's pool.
const DefaultConnections = 10

// Open connects to the state database.
func Open(ctx context.Context, url string, connections int32) (*pgxpool.Pool, error) {
	config, err := ParseURL(url, connections)
	if err != nil {
		return nil, err
	}
	config.MaxConns = max(config.MaxConns, 2) // Migrating holds one connection for its lock.
	// The server would otherwise keep the locks of a machine that has vanished for two hours, and a statement that
	// waits for a lock would keep its connection from all other work.
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET lock_timeout = 3000; SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3")
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot connect: %w", err)
	}
	return pool, nil
}

// Transact runs work in a transaction whose locks the server takes back if this process freezes.
// Where it can, code sends a pgx.Batch instead, which is a transaction of one round trip.
func Transact(ctx context.Context, pool *pgxpool.Pool, work func(pgx.Tx) error) error {
	begin := pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'"}
	return pgx.BeginTxFunc(ctx, pool, begin, work)
}
