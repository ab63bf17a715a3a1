package postgres

import "github.com/jackc/pgx/v5/pgxpool"

// Pool lets a test be the next client of a connection.
func (w *Warehouse) Pool() *pgxpool.Pool { return w.pool }
