package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"

	"analyst"
	"analyst/internal/warehouse"
)

// Query implements warehouse.Warehouse.
func (w *Warehouse) Query(ctx context.Context, sql string) (analyst.Query, error) {
	statement, err := admit(sql)
	if err != nil {
		return warehouse.Record(analyst.NewQuery(sql), err)
	}
	started, result := make(chan time.Time, 1), make(chan analyst.Query, 1)
	err = w.read(ctx, w.querySlots, func(ctx context.Context, conn connection) error {
		started <- time.Now() // The wait for a slot is not the statement's time.
		query := analyst.NewQuery(sql)
		defer func() { result <- query }()
		noteTable := func(name string) {
			if i, known := slices.BinarySearch(query.Tables, "main."+name); !known {
				query.Tables = slices.Insert(query.Tables, i, "main."+name)
			}
		}
		conn.RegisterAuthorizer(readingOnly(noteTable))
		if err := conn.fetch(ctx, statement, &query); err != nil || !joinsByName.MatchString(statement) {
			return err
		}
		conn.RegisterAuthorizer(readingOnly(func(string) {}))
		return conn.tablesOpenedBy(ctx, statement, noteTable)
	})
	query := analyst.NewQuery(sql)
	if len(result) > 0 {
		query = <-result
	}
	if len(started) > 0 {
		query.DurationMS = time.Since(<-started).Milliseconds()
	}
	return warehouse.Record(query, err)
}

// readingOnly is asked about all that a statement would do, within views and pragma functions too.
func readingOnly(noteTable func(string)) func(action int, first, second, database string) int {
	const recursive = 33 // The driver has no name for it.
	return func(action int, first, second, _ string) int {
		allowed := action == sqlite3.SQLITE_SELECT || action == recursive
		switch action {
		case sqlite3.SQLITE_READ:
			allowed = true
			noteTable(first)
		case sqlite3.SQLITE_FUNCTION:
			allowed = second != "load_extension" && second != "fts3_tokenizer"
		case sqlite3.SQLITE_PRAGMA:
			allowed = slices.Contains([]string{"table_list", "table_info", "table_xinfo", "index_list", "index_info", "foreign_key_list"}, first)
		}
		if allowed {
			return sqlite3.SQLITE_OK
		}
		return sqlite3.SQLITE_DENY
	}
}

// The authorizer does not hear of a table whose only columns in use are those of such a join.
var joinsByName = regexp.MustCompile(`(?i)\b(using|natural)\b`)

func (c connection) tablesOpenedBy(ctx context.Context, statement string, noteTable func(string)) error {
	var pages []string
	if err := c.each(ctx, "EXPLAIN "+statement, func(instruction []driver.Value) {
		if instruction[1] == "OpenRead" {
			pages = append(pages, fmt.Sprint(instruction[3]))
		}
	}); err != nil {
		return err
	}
	return c.each(ctx, "SELECT tbl_name FROM sqlite_schema WHERE rootpage IN ("+strings.Join(pages, ",")+")",
		func(row []driver.Value) { noteTable(fmt.Sprint(row[0])) })
}

func (c connection) fetch(ctx context.Context, statement string, query *analyst.Query) error {
	rows, declared, err := c.rows(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()

	values := make([]driver.Value, len(declared))
	cells := make([][]byte, len(declared))
	types := make([]string, len(declared))
	var kept warehouse.Collector
	for more := true; more; more = kept.Add(ctx, cells) {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if sizeOf(values) > analyst.MaxKeptBytes {
			kept.Truncate() // Its text is not even made.
			break
		}
		for i, value := range values {
			var valueType string
			cells[i], valueType = cellOf(value)
			types[i] = commonType(types[i], valueType)
		}
	}

	columns := make([]analyst.Column, len(declared))
	for i, name := range rows.Columns() {
		columns[i] = describeColumn(name, types[i], declared[i])
	}
	return kept.Fill(query, columns)
}
