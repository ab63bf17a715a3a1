package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	lib "modernc.org/sqlite/lib"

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
		return conn.run(ctx, statement, &query)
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

func (c connection) run(ctx context.Context, statement string, query *analyst.Query) error {
	read := map[string]bool{}
	c.setAuthorizer(readingOnly(func(table string) { read[table] = true }))
	statement, err := c.avoidForeignIndexes(ctx, statement)
	if err == nil {
		err = c.fetch(ctx, statement, query)
	}

	c.setAuthorizer(readingOnly(func(string) {}))
	if err == nil && joinsByName.MatchString(statement) {
		err = c.tablesOpenedBy(ctx, statement, func(table string) { read[table] = true })
	}
	for _, table := range c.withoutShadows(ctx, slices.Sorted(maps.Keys(read))) {
		query.Tables = append(query.Tables, "main."+table)
	}
	return err
}

const onlyReading = "only reading the warehouse's tables is allowed"

// readingPragmas describe tables, but for the last, which FTS5 asks.
var readingPragmas = []string{
	"table_list", "table_info", "table_xinfo", "index_list", "index_info", "foreign_key_list", "data_version",
}

// readingOnly is asked about all that a statement would do, within views, virtual tables and pragma functions too.
func readingOnly(noteTable func(string)) func(action int32, first, second string) bool {
	return func(action int32, first, second string) bool {
		switch action {
		case lib.SQLITE_SELECT, lib.SQLITE_RECURSIVE:
			return true
		case lib.SQLITE_READ:
			noteTable(first)
			return true
		case lib.SQLITE_FUNCTION:
			return second != "load_extension"
		case lib.SQLITE_PRAGMA:
			return slices.Contains(readingPragmas, first)
		case lib.SQLITE_INSERT, lib.SQLITE_UPDATE, lib.SQLITE_DELETE:
			// An R*Tree prepares its writes as it is opened, and never runs them. A statement's own is refused in fetch.
			return rtreeShadow.MatchString(first)
		}
		return false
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

func (c connection) fetch(ctx context.Context, sql string, query *analyst.Query) error {
	rows, err := c.prepare(sql)
	if err != nil {
		return err
	}
	defer rows.close()
	if rows.writes() {
		return refuse(onlyReading)
	}

	values := make([]driver.Value, rows.width())
	cells := make([][]byte, len(values))
	types := make([]string, len(values))
	var kept warehouse.Collector
	for room := true; room; room = kept.Add(ctx, cells) {
		more, err := rows.next()
		if err != nil {
			return err
		}
		if !more {
			break
		}
		if rows.rowBytes() > analyst.MaxKeptBytes {
			kept.Truncate() // It is not even copied.
			break
		}
		if err := rows.scan(values); err != nil {
			return err
		}
		for i, value := range values {
			var valueType string
			cells[i], valueType = cellOf(value)
			types[i] = commonType(types[i], valueType)
		}
	}

	columns := make([]analyst.Column, len(values))
	for i := range columns {
		name, declared := rows.column(i)
		columns[i] = describeColumn(name, types[i], declared)
	}
	return kept.Fill(query, columns)
}
