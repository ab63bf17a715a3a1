package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"analyst"
	"analyst/internal/warehouse"
)

// maxInterruptions is how often a query may break its connection before it is taken for the cause.
const maxInterruptions = 2

// noteTimeout is how long the database has to record an interruption.
const noteTimeout = 3 * time.Second

// querier runs one attempt's statements, in its user's share of the connections.
type querier struct {
	*journal
	login   *login
	observe func(ctx context.Context, warehouse string) (end func(analyst.Query, error))
}

func (q querier) Dialect() *warehouse.Dialect { return q.login.Dialect() }

func (q querier) Query(ctx context.Context, sql string) (analyst.Query, error) {
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(sql)))
	if q.interruptions.of(digest) >= maxInterruptions {
		return crashed(sql), nil
	}
	query, err := q.run(ctx, sql)
	if outage, ok := errors.AsType[*analyst.Outage](err); !ok || !outage.Interrupted {
		return query, err
	}

	// Another call of the same reply may have met the outage first, and ended ctx.
	noting, cancel := context.WithTimeout(context.WithoutCancel(ctx), noteTimeout)
	defer cancel()
	_ = q.Ledger.NoteInterrupted(noting, q.held, digest) // At worst, the query runs once more.
	if q.interruptions.add(digest) >= maxInterruptions {
		return crashed(sql), nil
	}
	return query, err
}

func (q querier) run(ctx context.Context, sql string) (query analyst.Query, err error) {
	defer q.holds.querying(q.held)()
	end := q.observe(ctx, q.held.Owner.Warehouse)
	defer func() { end(query, err) }()
	return q.login.shared.Query(ctx, q.held.Owner.Person(), sql)
}

func crashed(sql string) analyst.Query {
	query := analyst.NewQuery(sql)
	query.Error = analyst.Errorf(analyst.CodeQueryFailed,
		"the warehouse's server crashed or dropped the connection both times that this query ran, so it is not run again")
	return query
}

// interruptions counts how often each query, by its digest, has broken its connection in all attempts.
type interruptions struct {
	mutex  sync.Mutex
	counts map[string]int
}

func newInterruptions(earlier []string) *interruptions {
	counts := map[string]int{}
	for _, digest := range earlier {
		counts[digest]++
	}
	return &interruptions{counts: counts}
}

func (i *interruptions) of(digest string) int {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.counts[digest]
}

func (i *interruptions) add(digest string) (count int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.counts[digest]++
	return i.counts[digest]
}
