package warehouse

import (
	"context"
	"io"
	"iter"

	"analyst"
	"analyst/internal/sandbox"
)

// Local is what a driver needs whose engine runs on this machine. Each part may be left out.
type Local struct {
	// Children run the engine. Without them, a warehouse has its own.
	Children *sandbox.Pool
	// Imports is the folder that keeps what has been made of data files. It is in the user's cache by default.
	Imports string
	// Tell is given a line for the operator, on how an import goes and how each file was read.
	Tell func(line string)
	// TellsRemarks is for a terminal. They quote a file's rows, which must not reach a log.
	TellsRemarks bool
}

// Attachment is a file that a user has brought to a session.
type Attachment struct {
	analyst.File
	// Fetch writes its bytes.
	Fetch func(ctx context.Context, to io.Writer) error
}

// Session is what a scratch query can read.
type Session struct {
	// Files are oldest first.
	Files []Attachment
	// Result lends a query of the session with all its kept rows, which can be read more than once.
	Result func(ctx context.Context, id string, use func(analyst.Query, iter.Seq[analyst.Row]) error) error
}

// Scratch is an engine for users' files and results, which never reaches a warehouse.
type Scratch interface {
	// Read returns a file's tables. Its error is invalid_request if that is the file's fault.
	Read(ctx context.Context, file Attachment) ([]analyst.Table, error)
	// Open gathers the tables that a statement names. An error of the statement's own is as Record takes it.
	Open(ctx context.Context, session Session, sql string) (Warehouse, error)
}
