package sqlite

import (
	"strings"

	lib "modernc.org/sqlite/lib"

	"analyst"
	"analyst/internal/warehouse"
)

func (w *Warehouse) refuse(reason string) error {
	return analyst.Errorf(analyst.CodeWarehouseLoginRefused, "warehouse %q cannot be opened: %s", w.config.Name, reason)
}

// classify sorts a failure by who can act on it: the statement's author, an operator, or nobody but time.
func (w *Warehouse) classify(err error) error {
	if warehouse.IsClassified(err) {
		return err
	}
	message := analyst.Clip(err.Error(), warehouse.MaxMessageBytes)
	code, extended := codesOf(err)
	switch {
	case code == lib.SQLITE_BUSY, code == lib.SQLITE_LOCKED:
		return w.config.Unavailable("it is locked by a writer")
	case code == lib.SQLITE_CANTOPEN:
		return w.refuse(message + "; check that this user may read " + w.path)
	case code == lib.SQLITE_NOTADB, code == lib.SQLITE_IOERR, extended == lib.SQLITE_CORRUPT:
		return w.refuse(message)
	case code == lib.SQLITE_AUTH, strings.Contains(message, "not authorized"):
		return analyst.Errorf(analyst.CodeQueryRefused, "%s: %s", onlyReading, message)
	case code == lib.SQLITE_TOOBIG:
		return analyst.Errorf(analyst.CodeQueryFailed, "a value is larger than the limit of %d KiB", w.maxCellBytes>>10)
	case code == lib.SQLITE_NOMEM:
		message += "; filter or aggregate earlier"
	case message == "no query solution":
		message += "; a WITHOUT ROWID table cannot be read if its key has a collation of its application's own"
	case strings.HasPrefix(strings.ToLower(message), "no such module: fts"):
		message += "; of full-text tables only FTS5 can be searched, but the text is in the table NAME_content"
	}
	return analyst.Errorf(analyst.CodeQueryFailed, "%s", message)
}
