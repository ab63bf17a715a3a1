package engine

import (
	"cmp"
	"errors"
	"fmt"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"analyst/internal/sandbox"
	"analyst/internal/tabular"
)

const (
	// replyBytes is about how much of a result is sent at a time.
	replyBytes = 64 << 10
)

func (c *child) query(query sandbox.Query) error {
	if c.database == nil {
		return errors.New("no database is open")
	}
	if err := c.database.exec("BEGIN TRANSACTION READ ONLY"); err != nil {
		return err
	}
	columns, err := c.database.describe(query.SQL)
	if err == nil {
		c.send(sandbox.Reply{Columns: columns})
		err = c.sendRows(query)
	}
	return cmp.Or(err, c.database.exec("ROLLBACK"))
}

// describe reads the statement alone, so that it cannot be one that closes the brackets which are then put around it.
func (d *database) describe(sql string) ([]tabular.Column, error) {
	var statement duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&statement)
	if err := d.prepare(sql, &statement); err != nil {
		return nil, err
	}
	described, err := d.texts("SELECT column_name, column_type FROM (DESCRIBE SELECT * FROM (" + sql + "\n))")
	if err != nil {
		return nil, err
	}
	columns := make([]tabular.Column, len(described)/2)
	for i := range columns {
		columns[i] = tabular.Column{Name: described[2*i], Type: described[2*i+1]}
		// In brackets, a name that repeats gets a number.
		if int(duckdb.PreparedStatementColumnCount(statement)) == len(columns) {
			columns[i].Name = duckdb.PreparedStatementColumnName(statement, duckdb.IdxT(i))
		}
	}
	return columns, nil
}

func (c *child) sendRows(query sandbox.Query) error {
	var reply sandbox.Reply
	bytes, sent := 0, 0
	err := c.database.each(fmt.Sprint(asText(query.SQL), " LIMIT ", query.MaxRows+1), func(row []*duckdb.StringT) bool {
		for _, cell := range row {
			length := 0
			if cell != nil {
				length = int(duckdb.StringTLength(*cell))
			}
			bytes += max(sandbox.LeastCellBytes, length)
		}
		if reply.IsCut = bytes > query.MaxBytes; reply.IsCut {
			return false
		}

		for _, cell := range row {
			reply.Cells, reply.IsNull = append(reply.Cells, textOf(cell)), append(reply.IsNull, cell == nil)
		}
		if bytes-sent > replyBytes {
			c.send(reply)
			reply, sent = sandbox.Reply{}, bytes
		}
		return true
	})
	c.send(reply)
	return err
}
