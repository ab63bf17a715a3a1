package sqlite

import (
	"context"
	"database/sql/driver"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"analyst"
)

// copyText tells SQLite to make its own copy of a parameter. It is SQLITE_TRANSIENT.
const copyText = ^uintptr(0)

// statement is prepared SQL.
type statement struct {
	connection
	stmt uintptr
}

// prepare reads the first statement in sql, which must have one, and exactly these parameters.
func (c connection) prepare(sql string, args ...string) (statement, error) {
	out := c.tls.Alloc(pointerBytes)
	defer c.tls.Free(pointerBytes)
	code := c.withText(sql, func(text uintptr) int32 { return lib.Xsqlite3_prepare_v2(c.tls, c.db, text, -1, out, 0) })
	if err := c.check(code); err != nil {
		return statement{}, err
	}

	s := statement{c, libc.AtomicLoadPUintptr(out)}
	if err := s.bind(args); err != nil {
		s.close()
		return statement{}, err
	}
	return s, nil
}

func (s statement) bind(args []string) error {
	if int(lib.Xsqlite3_bind_parameter_count(s.tls, s.stmt)) != len(args) {
		return analyst.Errorf(analyst.CodeQueryFailed, "there are no parameters; write their values into the SQL")
	}
	for i, arg := range args {
		code := s.withText(arg, func(text uintptr) int32 {
			return lib.Xsqlite3_bind_text(s.tls, s.stmt, int32(i+1), text, int32(len(arg)), copyText)
		})
		if err := s.check(code); err != nil {
			return err
		}
	}
	return nil
}

func (s statement) close() { lib.Xsqlite3_finalize(s.tls, s.stmt) }

func (s statement) writes() bool { return lib.Xsqlite3_stmt_readonly(s.tls, s.stmt) == 0 }

func (s statement) width() int { return int(lib.Xsqlite3_column_count(s.tls, s.stmt)) }

// column returns a name, and the declared type in lower case.
func (s statement) column(i int) (name, declared string) {
	name = libc.GoString(lib.Xsqlite3_column_name(s.tls, s.stmt, int32(i)))
	declared = libc.GoString(lib.Xsqlite3_column_decltype(s.tls, s.stmt, int32(i)))
	return name, strings.ToLower(declared)
}

// next moves to the next row, and reports whether there is one.
func (s statement) next() (bool, error) {
	code := lib.Xsqlite3_step(s.tls, s.stmt)
	if code == lib.SQLITE_ROW || code == lib.SQLITE_DONE {
		return code == lib.SQLITE_ROW, nil
	}
	return false, s.check(code)
}

// rowBytes counts the row's texts and blobs without copying them.
func (s statement) rowBytes() (bytes int) {
	for i := range int32(s.width()) {
		if class := lib.Xsqlite3_column_type(s.tls, s.stmt, i); class == lib.SQLITE_TEXT || class == lib.SQLITE_BLOB {
			bytes += int(lib.Xsqlite3_column_bytes(s.tls, s.stmt, i))
		}
	}
	return bytes
}

// scan copies the row. Each value is an int64, a float64, a string, a []byte or nil.
func (s statement) scan(values []driver.Value) error {
	for i := range int32(len(values)) {
		switch class := lib.Xsqlite3_column_type(s.tls, s.stmt, i); class {
		case lib.SQLITE_INTEGER:
			values[i] = lib.Xsqlite3_column_int64(s.tls, s.stmt, i)
		case lib.SQLITE_FLOAT:
			values[i] = lib.Xsqlite3_column_double(s.tls, s.stmt, i)
		case lib.SQLITE_TEXT:
			values[i] = string(s.bytesAt(lib.Xsqlite3_column_text(s.tls, s.stmt, i), i))
		case lib.SQLITE_BLOB:
			values[i] = append([]byte{}, s.bytesAt(lib.Xsqlite3_column_blob(s.tls, s.stmt, i), i)...)
		default:
			values[i] = nil
		}
		// A value for which there was no memory would otherwise pass for an empty one.
		if lib.Xsqlite3_errcode(s.tls, s.db) == lib.SQLITE_NOMEM {
			return s.check(lib.SQLITE_NOMEM)
		}
	}
	return nil
}

// bytesAt is a view of SQLite's memory, until the next row.
func (s statement) bytesAt(start uintptr, column int32) []byte {
	if start == 0 {
		return nil
	}
	return libc.GoBytes(start, int(lib.Xsqlite3_column_bytes(s.tls, s.stmt, column)))
}

// each runs a statement of ours, and hands over its rows.
func (c connection) each(ctx context.Context, sql string, use func([]driver.Value), args ...string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s, err := c.prepare(sql, args...)
	if err != nil {
		return err
	}
	defer s.close()

	values := make([]driver.Value, s.width())
	for {
		if more, err := s.next(); !more {
			return err
		}
		if err := s.scan(values); err != nil {
			return err
		}
		use(values)
	}
}

func (c connection) exec(ctx context.Context, sql string) error {
	return c.each(ctx, sql, func([]driver.Value) {})
}
