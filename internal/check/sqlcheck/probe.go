package sqlcheck

import (
	"context"
	"fmt"
	"time"

	"analyst"
	"analyst/internal/warehouse"
)

const (
	maxProbes = 32
	// The probes of one query may run for probeTime in all, and timesTheQuery as long as the query itself did.
	probeTime     = 3 * time.Second
	timesTheQuery = 2
	// maxWait bounds their waiting for connections, which outlasts two rounds of other people's longest queries.
	maxWait = 2*warehouse.DefaultTimeout + 15*time.Second
	// Grouping leastAffordable rows costs about a round trip. Each millisecond of a query pays for rowsPerMillisecond
	// more, which PostgreSQL groups in less than half of that time.
	leastAffordable    = 2000
	rowsPerMillisecond = 500
)

// withProbeDeadline bounds all the probes of a query, with their waiting.
func withProbeDeadline(ctx context.Context, query analyst.Query) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, maxWait+probeTime+timesTheQuery*time.Duration(query.DurationMS)*time.Millisecond)
}

// answer is what came of a probe.
type answer struct {
	rows   []analyst.Row
	tables []string
	// failure says why there are no rows, in words that follow "a probe".
	failure string
	// rejected is set if the warehouse would not run the statement, so that another wording may work.
	rejected bool
}

func (a answer) ok() bool { return a.failure == "" }

func (c *checker) queryTime() time.Duration {
	return time.Duration(c.query.DurationMS) * time.Millisecond
}

// affordableRows is how many rows a probe can group for less than the query cost.
func (c *checker) affordableRows() int64 {
	return max(leastAffordable, c.query.DurationMS*rowsPerMillisecond)
}

// try runs a probe for at most limit. If it fails, the caller must settle the matter otherwise, or give up.
func (c *checker) try(sql string, limit time.Duration) answer {
	if earlier, asked := c.probed[sql]; asked {
		return earlier
	}
	switch {
	case len(c.probed) >= maxProbes:
		return answer{failure: fmt.Sprintf("was not run, since a query gets at most %d", maxProbes)}
	case c.timeLeft <= 0:
		return answer{failure: "was not run, since others had used up the time"}
	}
	c.probed[sql] = c.run(sql, min(limit, c.timeLeft))
	return c.probed[sql]
}

func (c *checker) run(sql string, limit time.Duration) answer {
	sql, err := c.unfold(sql)
	if err != nil {
		return answer{failure: "could not be written for this warehouse", rejected: true}
	}
	query, err := c.Warehouse.Query(warehouse.WithStatementLimit(c.ctx, limit), sql)
	c.timeLeft -= time.Duration(query.DurationMS) * time.Millisecond
	switch {
	case err != nil:
		return answer{failure: "got no answer from the warehouse"}
	case query.TimedOut:
		return answer{failure: "ran out of time"}
	case query.Error != nil:
		// The warehouse's message could quote a value that the query itself does not show.
		return answer{failure: "could not be run", rejected: true}
	}
	return answer{rows: query.Kept, tables: query.Tables}
}

// recall is try for a fact about a table, which later queries can use too.
func (c *checker) recall(sql string, limit time.Duration) answer {
	if known, ok := c.Learnt.get(sql); ok {
		return known
	}
	found := c.try(sql, limit)
	if found.ok() {
		c.Learnt.add(sql, found)
	}
	return found
}

// need gives up a check if its probe failed. The subject says what the probe was for.
func (c *checker) need(found answer, subject string) (rows []analyst.Row, ok bool) {
	if !found.ok() {
		c.giveUp("a probe of %s %s", subject, found.failure)
	}
	return found.rows, found.ok()
}

// probe runs a statement without which a check cannot finish.
func (c *checker) probe(sql, subject string) (rows []analyst.Row, ok bool) {
	return c.need(c.try(sql, c.timeLeft), subject)
}

// anyRow reports whether some row of a column's table meets a condition, if a probe can tell.
func (c *checker) anyRow(compared comparison, condition string) (found, ok bool) {
	rows, ok := c.probe("SELECT 1 FROM "+compared.from()+" WHERE "+condition+" LIMIT 1", compared.columnName())
	return len(rows) > 0, ok
}

// noRow reports whether a probe shows that no row meets a condition.
func (c *checker) noRow(compared comparison, condition string) bool {
	found, ok := c.anyRow(compared, condition)
	return ok && !found
}

// inContext puts the WITH queries that a scope can see around a probe.
func (s *scope) inContext(sql string) string {
	for outer := s; outer != nil; outer = outer.outer {
		if with := outer.statement.GetWithClause(); with != nil {
			sql = withSQL(with) + " SELECT * FROM (" + sql + ") AS inside"
		}
	}
	return sql
}
