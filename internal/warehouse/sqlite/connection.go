package sqlite

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// This file and statement.go call SQLite's own API, in its translation to Go. That build has the maths functions and
// FTS5, which the C binding has only under build tags. Its database/sql driver would not do: it rewrites the text of a
// date, and cannot interrupt a query after the first row.

const (
	// maxHeapBytes bounds the memory of all SQLite queries in the process together.
	maxHeapBytes = 512 << 20
	// lockWaitMS is how long a reader waits for a writer's lock.
	lockWaitMS = 1000
	// progressSteps is how many instructions run between two looks at the context.
	progressSteps = 1000

	pointerBytes = int(unsafe.Sizeof(uintptr(0)))
)

// errNoHeapLimit is settled as the program starts, since SQLite takes this setting only before its first use.
var errNoHeapLimit = limitHeap()

func limitHeap() error {
	tls := libc.NewTLS()
	defer tls.Close()
	on := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, on)

	// Unless memory is counted, the limit is silently ignored.
	if code := lib.Xsqlite3_config(tls, lib.SQLITE_CONFIG_MEMSTATUS, on); code != lib.SQLITE_OK {
		return fmt.Errorf("SQLite's memory cannot be limited (code %d)", code)
	}
	lib.Xsqlite3_hard_heap_limit64(tls, maxHeapBytes)
	return nil
}

// sqliteError is SQLite's own complaint.
type sqliteError struct {
	// code is the extended one, whose lowest byte is the primary.
	code    int32
	message string
}

func (e *sqliteError) Error() string { return e.message }

// codesOf returns zeros for an error that is not SQLite's.
func codesOf(err error) (primary, extended int32) {
	if failure, ok := errors.AsType[*sqliteError](err); ok {
		return failure.code & 0xff, failure.code
	}
	return 0, 0
}

// connection is a read-only handle for one goroutine. All that it runs stops when its context ends.
type connection struct{ *handle }

type handle struct {
	tls *libc.TLS
	db  uintptr

	done         <-chan struct{}
	stopWatching func()
	authorize    func(action int32, first, second string) bool
	compare      func(a, b []byte) int
	// foreignIndexes are sorted by a collation that only the file's own application has. Each maps to its table.
	foreignIndexes map[string]string
}

// handles lets a callback find its connection by SQLite's address for it.
var handles sync.Map

func handleOf(db uintptr) *handle {
	found, _ := handles.Load(db)
	return found.(*handle)
}

// callback is a top-level function as the library takes one.
func callback[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }

// dial opens a file: URI. It reads nothing yet.
func dial(ctx context.Context, uri string, maxCellBytes int) (connection, error) {
	if errNoHeapLimit != nil {
		return connection{}, errNoHeapLimit
	}
	c := connection{&handle{tls: libc.NewTLS(), done: ctx.Done(), stopWatching: func() {}}}
	out := c.tls.Alloc(pointerBytes)
	code := c.withText(uri, func(name uintptr) int32 {
		const flags = lib.SQLITE_OPEN_READONLY | lib.SQLITE_OPEN_URI |
			lib.SQLITE_OPEN_NOMUTEX | lib.SQLITE_OPEN_EXRESCODE
		return lib.Xsqlite3_open_v2(c.tls, name, out, flags, 0)
	})
	c.db = libc.AtomicLoadPUintptr(out)
	c.tls.Free(pointerBytes)
	if err := c.check(code); err != nil {
		c.close()
		return connection{}, err
	}

	handles.Store(c.db, c.handle)
	c.watch(ctx)
	lib.Xsqlite3_busy_timeout(c.tls, c.db, lockWaitMS)
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_ATTACHED, 0)
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_LENGTH, int32(maxCellBytes))
	// Raw pages would show rows that have been deleted.
	if err := errors.Join(c.dropModule("sqlite_dbpage"), c.exec(ctx, "PRAGMA query_only = true")); err != nil {
		c.close()
		return connection{}, err
	}
	return c, nil
}

// watch uses both of SQLite's means. An interrupt is lost if it comes between two statements, and the progress handler
// is not asked during one long instruction, such as a count of a whole table.
func (c connection) watch(ctx context.Context) {
	lib.Xsqlite3_progress_handler(c.tls, c.db, progressSteps, callback(onProgress), c.db)
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		tls := libc.NewTLS()
		defer tls.Close()
		lib.Xsqlite3_interrupt(tls, c.db)
	})
	c.stopWatching = func() {
		if !stop() {
			<-interrupted
		}
	}
}

func onProgress(_ *libc.TLS, db uintptr) int32 {
	select {
	case <-handleOf(db).done:
		return 1
	default:
		return 0
	}
}

func (c connection) close() {
	c.stopWatching()
	handles.Delete(c.db) // Once it is closed, another connection may get its address.
	lib.Xsqlite3_close_v2(c.tls, c.db)
	c.tls.Close()
}

func (c connection) check(code int32) error {
	if code == lib.SQLITE_OK {
		return nil
	}
	return &sqliteError{code, libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.db))}
}

// withText lends a call a copy of the text in the library's memory.
func (c connection) withText(text string, call func(uintptr) int32) int32 {
	copied, err := libc.CString(text)
	if err != nil {
		return lib.SQLITE_NOMEM
	}
	defer libc.Xfree(c.tls, copied)
	return call(copied)
}

func (c connection) dropModule(module string) error {
	return c.check(c.withText(module, func(name uintptr) int32 {
		return lib.Xsqlite3_create_module(c.tls, c.db, name, 0, 0)
	}))
}

// setAuthorizer has every later statement judged, part by part, as it is prepared.
func (c connection) setAuthorizer(allows func(action int32, first, second string) bool) {
	c.authorize = allows
	lib.Xsqlite3_set_authorizer(c.tls, c.db, callback(onAuthorize), c.db)
}

func onAuthorize(_ *libc.TLS, db uintptr, action int32, first, second, _, _ uintptr) int32 {
	if handleOf(db).authorize(action, libc.GoString(first), libc.GoString(second)) {
		return lib.SQLITE_OK
	}
	return lib.SQLITE_DENY
}

// addCollation gives a name to c.compare.
func (c connection) addCollation(collation string) error {
	return c.check(c.withText(collation, func(name uintptr) int32 {
		return lib.Xsqlite3_create_collation(c.tls, c.db, name, lib.SQLITE_UTF8, c.db, callback(onCompare))
	}))
}

func onCompare(_ *libc.TLS, db uintptr, aBytes int32, a uintptr, bBytes int32, b uintptr) int32 {
	return int32(handleOf(db).compare(libc.GoBytes(a, int(aBytes)), libc.GoBytes(b, int(bBytes))))
}
