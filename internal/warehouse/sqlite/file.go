package sqlite

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	lib "modernc.org/sqlite/lib"
)

// withFile runs work on a new connection.
func (w *Warehouse) withFile(ctx context.Context, work func(context.Context, connection) error) error {
	before, err := os.Stat(w.path)
	if err != nil {
		return w.refuse(fmt.Sprintf("%v; sqlite:///PATH is absolute, and sqlite://./PATH relative", err))
	}
	if before.IsDir() {
		return w.refuse(w.path + " is a folder; name the database file")
	}

	conn, err := w.connect(ctx, "mode=ro")
	switch code, extended := codesOf(err); {
	case extended == lib.SQLITE_READONLY_ROLLBACK:
		return w.refuse("a write to it was cut short. Open it once as its owner, which undoes that write")
	case code == lib.SQLITE_READONLY, code == lib.SQLITE_CANTOPEN:
		return w.withoutLocks(ctx, before, work)
	case err != nil:
		return err
	}
	defer conn.close()
	return work(ctx, conn)
}

// withoutLocks is for a file in WAL mode in a folder that cannot be written, such as a read-only volume. A reader's
// locks are in a further file, which cannot be made there. So the file is taken as it is, and must stay so meanwhile.
func (w *Warehouse) withoutLocks(
	ctx context.Context, before fs.FileInfo, work func(context.Context, connection) error,
) error {
	if err := w.checkWhole(); err != nil {
		return err
	}
	conn, err := w.connect(ctx, "mode=ro&immutable=1")
	if err == nil {
		defer conn.close()
		err = work(ctx, conn)
	}
	after, statErr := os.Stat(w.path)
	if statErr != nil || !after.ModTime().Equal(before.ModTime()) || after.Size() != before.Size() {
		return w.config.Unavailable("it changed while it was read; to read beside a writer, its folder must be writable")
	}
	return err
}

// checkWhole refuses a file that would be read without its latest changes.
func (w *Warehouse) checkWhole() error {
	// SQLite looks beside the file that a link leads to.
	path, err := filepath.EvalSymlinks(w.path)
	if err != nil {
		return w.refuse(err.Error())
	}
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return w.refuse("its latest changes are in " + log.Name() + ", which takes a readable -shm file beside it, " +
			"or a folder that can be written. Allow that, or run PRAGMA wal_checkpoint(TRUNCATE) on it as its owner")
	}
	return nil
}

func (w *Warehouse) connect(ctx context.Context, options string) (connection, error) {
	conn, err := dial(ctx, "file:"+(&url.URL{Path: w.path}).EscapedPath()+"?"+options, w.maxCellBytes)
	if err != nil {
		return connection{}, err
	}
	if err := conn.standInForCollations(ctx); err != nil {
		conn.close()
		return connection{}, err
	}
	return conn, nil
}
