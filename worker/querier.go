package worker

import (
	"context"

	"analyst"
	"analyst/internal/warehouse"
)

// querier runs one attempt's statements, in its user's share of the connections.
type querier struct {
	*journal
	login   *login
	observe func(ctx context.Context, warehouse string) (end func(analyst.Query, error))
}

func (q querier) Dialect() *warehouse.Dialect { return q.login.Dialect() }

func (q querier) Query(ctx context.Context, sql string) (query analyst.Query, err error) {
	defer q.holds.querying(q.held)()
	end := q.observe(ctx, q.held.Owner.Warehouse)
	defer func() { end(query, err) }()
	return q.login.shared.Query(ctx, q.held.Owner.Person(), sql)
}
