package worker

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/files"
	"analyst/internal/queue"
	"analyst/internal/warehouse"
)

// deleteFilesEvery is how often a worker looks for files that no session has taken.
const deleteFilesEvery = 10 * time.Minute

// scratch binds the engine to one attempt's session.
type scratch struct {
	*journal
	files []analyst.File
}

// openScratch reads which files the session has. A later turn's are not among them, so every attempt sees the same.
func (j *journal) openScratch(ctx context.Context) (s scratch, err error) {
	s.journal = j
	if !j.held.HasFiles {
		return s, nil
	}
	err = j.persist(ctx, func() (err error) {
		s.files, err = j.Files.Attached(ctx, j.held.Owner, j.held.SessionID, j.held.Turn)
		return err
	})
	if err != nil {
		return s, err
	}
	return s, j.charge(budget.SizeOf(s.files))
}

func (s scratch) Files() []analyst.File { return analyst.InOneSession(s.files) }

func (s scratch) Open(ctx context.Context, sql string) (warehouse.Warehouse, error) {
	session := warehouse.Session{Result: s.result}
	for _, file := range s.files {
		session.Files = append(session.Files, s.attachment(file, s.persist))
	}
	opened, err := s.Scratch.Open(ctx, session, sql)
	if errors.Is(err, files.ErrNotFound) {
		err = analyst.Errorf(analyst.CodeQueryFailed, "a file that this query reads has been deleted")
	}
	return opened, err
}

func (s scratch) result(ctx context.Context, id string, use func(analyst.Query, iter.Seq[analyst.Row]) error) error {
	return s.persist(ctx, func() error {
		result, err := s.Ledger.OpenResult(ctx, s.held.Owner, s.held.SessionID, id)
		if err != nil {
			return err
		}
		defer result.Close()
		return use(result.Query, result.Rows())
	})
}

// attachment reads a file's parts through try, which may repeat one.
func (w *Worker) attachment(file analyst.File, try func(context.Context, func() error) error) warehouse.Attachment {
	return warehouse.Attachment{File: file, Fetch: func(ctx context.Context, to io.Writer) (err error) {
		for number, left := 0, file.Bytes; left > 0 && err == nil; number++ {
			err = try(ctx, func() error {
				length, err := w.Files.ReadPart(ctx, file.ID, number, to)
				left -= int64(length)
				return err
			})
		}
		return err
	}}
}

// readFile finds an upload's tables, in its owner's share of the children.
func (w *Worker) readFile(ctx context.Context, request queue.FileRequest) error {
	ctx = w.Budget.For(ctx, request.Owner.Person())
	file, err := w.Files.Get(ctx, request.Owner, request.ID)
	if err != nil {
		return err
	}
	once := func(_ context.Context, read func() error) error { return read() }
	tables, err := w.Scratch.Read(ctx, w.attachment(file, once))
	if err == nil {
		err = w.Files.SetTables(ctx, file.ID, tables)
	}
	if err != nil && analyst.CodeOf(err) != analyst.CodeInvalid && ctx.Err() == nil {
		w.Log.Warn("could not read an upload", zap.String("file_id", file.ID), zap.Error(err))
	}
	return err
}

func (w *Worker) deleteUnattachedFiles(ctx context.Context) {
	for {
		count, err := w.Files.DeleteUnattached(ctx)
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("could not delete unattached files", zap.Error(err))
		}
		if count == 0 && !pause(ctx, deleteFilesEvery) {
			return
		}
	}
}
