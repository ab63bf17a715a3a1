package warehouse

import (
	"context"
	"strings"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/sandbox"
)

// Collector gathers a result's rows up to the limits on their number and size.
type Collector struct {
	rows      []analyst.Row
	bytes     int
	truncated bool
	// err is set if the process had no memory for a row.
	err error
}

// Add copies a row, in which nil is NULL, and marks any bytes that are not UTF-8. It reports whether there was room.
func (c *Collector) Add(ctx context.Context, values [][]byte) bool {
	memory := 0
	for _, value := range values {
		c.bytes += max(sandbox.LeastCellBytes, len(value))
		memory += analyst.CellBytes + len(value)
	}
	if c.bytes > analyst.MaxKeptBytes || len(c.rows) == analyst.MaxKeptRows {
		c.truncated = true
		return false
	}
	if c.err = budget.Charge(ctx, int64(memory)); c.err != nil {
		return false
	}

	row, cells := make(analyst.Row, len(values)), make([]string, len(values))
	for i, value := range values {
		if value != nil {
			cells[i] = strings.ToValidUTF8(string(value), "\uFFFD")
			row[i] = &cells[i]
		}
	}
	c.rows = append(c.rows, row)
	return true
}

// Truncate notes a row for which there is plainly no room.
func (c *Collector) Truncate() { c.truncated = true }

// Truncated reports whether a row was left out for want of room.
func (c *Collector) Truncated() bool { return c.truncated }

// StoppedEarly reports whether rows were left out before the limit on their number was reached.
func (c *Collector) StoppedEarly() bool {
	return c.err != nil || c.truncated && len(c.rows) < analyst.MaxKeptRows
}

// Fill gives a query the rows that were gathered.
func (c *Collector) Fill(query *analyst.Query, columns []analyst.Column) error {
	if c.err != nil {
		return c.err
	}
	if c.truncated && len(c.rows) == 0 {
		return ErrRowTooLarge
	}
	query.Columns, query.Truncated = columns, c.truncated
	query.Keep(c.rows)
	return nil
}
