package sandbox

import (
	"analyst/internal/tabular"
)

// Request is one thing for a child to do. Parent and child are one program, so nothing here is versioned.
type Request struct {
	// One of these is set, or none to close the database.
	Open   *Database
	Query  *Query
	Import *Import
}

// Database is what a child's queries can read. It is locked once it is open: no files, no network, no settings.
type Database struct {
	// Path is opened read-only. If it is empty, the database is in memory.
	Path string
	// Setup is run before the lock.
	Setup []string
}

// Query is one statement that only reads.
type Query struct {
	SQL string
	// The child sends one row more than MaxRows, if there is one, and none that would pass MaxBytes.
	MaxRows, MaxBytes int
}

// Import turns a data file into a new database.
type Import struct {
	Source, Target string
	// Extension is that of the file's own name, in lower case.
	Extension string
	// MaxBytes bounds what the file unpacks to.
	MaxBytes int64
	// Name gives the tables theirs.
	Name string
	// QuickFrom is the size from which a plain text file goes straight to DuckDB's reader.
	QuickFrom int64
	// IsFrugal gives up speed to need less memory.
	IsFrugal bool
}

// Reply is a part of a child's answer.
type Reply struct {
	Columns []tabular.Column
	// Cells are those of some rows, one after another.
	Cells  []string
	IsNull []bool
	// IsCut says that a further row is too large to send.
	IsCut bool

	Tables   []Table
	Progress string

	// These are set on the last part.
	IsLast        bool
	Failure       string
	ResidentBytes int64
}

// Table is one that was imported.
type Table struct {
	Name, Sheet string
	Remarks     []tabular.Remark
	// IsPlain is set if it went straight to DuckDB's reader.
	IsPlain bool
}

// What a parent tells its child by the environment.
const (
	MemoryVariable = "ANALYST_CHILD_MEMORY"
	FolderVariable = "ANALYST_CHILD_FOLDER"
)

// LeastCellBytes is what a cell counts for at least, in a child and in its parent, since an empty one takes memory too.
const LeastCellBytes = 8

// ExitOutOfMemory is the status of a child that has reached its limit.
const ExitOutOfMemory = 86
