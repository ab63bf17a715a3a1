package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/fair"
)

// CanBeChild is set by package engine. Any other program that started itself would start its own work again.
var CanBeChild bool

// Failure is DuckDB's or a reader's own complaint. The child lives on.
type Failure string

func (f Failure) Error() string { return string(f) }

// Death is the end of a child in the middle of a request.
type Death struct {
	IsOutOfMemory bool
	// Reason has the start of the child's last words.
	Reason string
}

func (d *Death) Error() string { return "DuckDB's process ended: " + d.Reason }

// IsOutOfMemory reports whether DuckDB met its own limit, or its process the hard one.
func IsOutOfMemory(err error) bool {
	if death, ok := errors.AsType[*Death](err); ok {
		return death.IsOutOfMemory
	}
	return err != nil && strings.Contains(err.Error(), "Out of Memory Error")
}

// Child is a process that does one thing at a time.
type Child struct {
	pool  *Pool
	limit int64
	hold  *fair.Hold

	process  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	pipes    []*os.File
	stderr   firstBytes
	// exited is closed once the process is gone, and its folder too.
	exited chan struct{}

	opened        *Database
	residentBytes int64
	retirement    *time.Timer
}

// firstBytes keeps the start of what is written to it.
type firstBytes struct{ kept []byte }

func (f *firstBytes) Write(text []byte) (int, error) {
	const most = 200
	f.kept = append(f.kept, text[:min(len(text), most-len(f.kept))]...)
	return len(text), nil
}

// executable prefers the link that still leads to this program when its file has been replaced.
func executable() (string, error) {
	const link = "/proc/self/exe"
	if _, err := os.Stat(link); err == nil {
		return link, nil
	}
	return os.Executable()
}

func (p *Pool) start(ctx context.Context, limit int64) (*Child, error) {
	if !CanBeChild {
		return nil, errors.New("this program does not import analyst/internal/sandbox/engine, and so has no DuckDB")
	}
	parent, err := p.Folder()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(parent, "child-")
	if err != nil {
		return nil, err
	}
	c := &Child{pool: p, limit: limit, exited: make(chan struct{})}
	if err := c.start(folder); err != nil {
		return nil, errors.Join(fmt.Errorf("start DuckDB's process: %w", err), os.RemoveAll(folder))
	}
	// The first answer shows that it is up, so that no query's time goes on its start.
	if err := c.CloseDatabase(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Child) start(folder string) error {
	program, err := executable()
	if err != nil {
		return err
	}
	requestsOut, requestsIn, err := os.Pipe()
	if err != nil {
		return err
	}
	defer requestsOut.Close()
	repliesOut, repliesIn, err := os.Pipe()
	if err != nil {
		return errors.Join(err, requestsIn.Close())
	}
	defer repliesIn.Close()
	c.pipes = []*os.File{requestsIn, repliesOut}
	c.requests, c.replies = gob.NewEncoder(requestsIn), gob.NewDecoder(bufio.NewReader(repliesOut))

	c.process = &exec.Cmd{
		Path: program, Args: []string{os.Args[0], "duckdb-child"}, Dir: folder,
		// None of the worker's secrets.
		Env: []string{
			fmt.Sprint(MemoryVariable, "=", c.limit), FolderVariable + "=" + folder,
			"HOME=" + folder, "TMPDIR=" + folder, "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"),
		},
		// Replies have a pipe of their own, since a library may print.
		Stdin: requestsOut, ExtraFiles: []*os.File{repliesIn}, Stderr: &c.stderr,
	}
	if err := c.process.Start(); err != nil {
		c.closePipes()
		return err
	}
	go func() {
		defer close(c.exited)
		_ = c.process.Wait() // ProcessState has it.
		c.closePipes()
		_ = os.RemoveAll(folder)
	}()
	return nil
}

func (c *Child) closePipes() {
	for _, pipe := range c.pipes {
		_ = pipe.Close()
	}
}

func (c *Child) kill() {
	_ = c.process.Process.Kill() // It may have ended already.
	<-c.exited
}

func (c *Child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// Limit is the memory at which the child ends.
func (c *Child) Limit() int64 { return c.limit }

// Return gives the child back to its pool.
func (c *Child) Return() {
	hold := c.hold
	c.pool.giveBack(c)
	hold.Release()
}

func (c *Child) has(database Database) bool {
	return c.opened != nil && c.opened.Path == database.Path && slices.Equal(c.opened.Setup, database.Setup)
}

// Open does nothing if the database is open already.
func (c *Child) Open(ctx context.Context, database Database) error {
	if c.has(database) {
		return nil
	}
	c.opened = nil
	if err := c.ask(ctx, Request{Open: &database}, func(Reply) {}); err != nil {
		return err
	}
	c.opened = &database
	return nil
}

// CloseDatabase lets go of its file.
func (c *Child) CloseDatabase(ctx context.Context) error {
	c.opened = nil
	return c.ask(ctx, Request{}, func(Reply) {})
}

// Query hands over the parts of a result as they come.
func (c *Child) Query(ctx context.Context, query Query, use func(Reply)) error {
	return c.ask(ctx, Request{Query: &query}, use)
}

// Import closes the database first.
func (c *Child) Import(ctx context.Context, job Import, progress func(string)) (tables []Table, err error) {
	c.opened = nil
	err = c.ask(ctx, Request{Import: &job}, func(reply Reply) {
		if tables = append(tables, reply.Tables...); reply.Progress != "" {
			progress(reply.Progress)
		}
	})
	return tables, err
}

// ask kills the child if ctx ends, which stops even a function that DuckDB cannot interrupt.
func (c *Child) ask(ctx context.Context, request Request, use func(Reply)) error {
	stop := context.AfterFunc(ctx, c.kill)
	var reply Reply
	err := c.requests.Encode(request)
	for err == nil && !reply.IsLast {
		reply = Reply{}
		if err = c.replies.Decode(&reply); err == nil {
			use(reply)
		}
	}
	c.residentBytes = reply.ResidentBytes

	switch {
	case !stop():
		c.kill()
		return context.Cause(ctx)
	case err != nil:
		c.kill()
		state := c.process.ProcessState
		return &Death{
			IsOutOfMemory: state.ExitCode() == ExitOutOfMemory,
			Reason:        analyst.OneLine(analyst.Storable(state.String() + " " + string(c.stderr.kept))),
		}
	case reply.Failure != "":
		return Failure(reply.Failure)
	}
	return nil
}
