package warehouse

import (
	"context"

	"analyst"
	"analyst/internal/fair"
)

// spareShare is the part of the connections that is kept for users who have none: one in eight, and at least one.
const spareShare = 8

// Shared is a login whose connections users share fairly. One is always left for reading the catalog, unless the
// login has no other.
type Shared struct {
	warehouse   Warehouse
	connections *fair.Semaphore
}

// Share puts a login's queries behind a queue.
func Share(warehouse Warehouse) *Shared {
	forQueries := max(1, warehouse.Connections()-1)
	spare := min(forQueries-1, max(1, forQueries/spareShare))
	return &Shared{warehouse, fair.New(int64(forQueries), int64(spare))}
}

// Query waits for its user's turn, which does not count toward the timeout, and runs a statement.
func (s *Shared) Query(ctx context.Context, user, sql string) (analyst.Query, error) {
	hold, err := s.connections.Acquire(ctx, user, 1)
	if err != nil {
		return analyst.Query{}, err
	}
	defer hold.Release()
	return s.warehouse.Query(ctx, sql)
}
