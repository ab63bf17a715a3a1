package warehouse

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"

	"analyst"
	"analyst/internal/guard"
)

// Query implements Warehouse.
func (w *SQLite) Query(ctx context.Context, sql string) (analyst.Query, error) {
	statement, err := guard.AdmitSQLite(sql)
	if err != nil {
		return settle(analyst.NewQuery(sql), err)
	}
	started, result := time.Now(), make(chan analyst.Query, 1)
	err = w.read(ctx, func(ctx context.Context, conn sqliteConn) error {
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
	query.DurationMS = time.Since(started).Milliseconds()
	return settle(query, err)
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

func (c sqliteConn) tablesOpenedBy(ctx context.Context, statement string, noteTable func(string)) error {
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

func (c sqliteConn) fetch(ctx context.Context, statement string, query *analyst.Query) error {
	rows, declared, err := c.rows(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	values, cells, types := make([]driver.Value, len(declared)), make([][]byte, len(declared)), make([]string, len(declared))
	var kept keeper
	for !kept.truncated {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for i, value := range values {
			var kind string
			cells[i], kind = sqliteCell(value)
			types[i] = commonType(types[i], kind)
		}
		if kept.add(cells); kept.overflowed && len(kept.rows) == 0 {
			return errRowTooLarge
		}
	}
	for i, name := range rows.Columns() {
		if types[i] == "" || types[i] == "text" && slices.Contains([]string{"date", "datetime", "timestamp"}, declared[i]) {
			types[i] = cmp.Or(declared[i], "text")
		}
		query.Columns = append(query.Columns, analyst.Column{Name: name, Type: types[i]})
	}
	query.Truncated = kept.truncated
	query.Keep(kept.rows)
	return nil
}

// sqliteCell gives a value's text, and its type by PostgreSQL's name.
func sqliteCell(value driver.Value) (cell []byte, kind string) {
	switch value := value.(type) {
	case int64:
		return strconv.AppendInt(nil, value, 10), "int8"
	case float64:
		if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
			return strconv.AppendFloat(nil, value, 'g', -1, 64), "float8"
		}
		return strconv.AppendFloat(nil, value, 'f', -1, 64), "float8"
	case string:
		return []byte(strings.ToValidUTF8(value, "\uFFFD")), "text"
	case []byte:
		return hex.AppendEncode([]byte(`\x`), value), "bytea"
	}
	return nil, ""
}

// commonType is needed because in SQLite each value has a type of its own.
func commonType(a, b string) string {
	switch {
	case a == "" || b == "" || a == b:
		return cmp.Or(a, b)
	case analyst.Column{Type: a}.IsNumeric() && analyst.Column{Type: b}.IsNumeric():
		return "float8"
	}
	return "text"
}
