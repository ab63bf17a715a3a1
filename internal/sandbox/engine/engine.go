// Package engine is the child's side of package sandbox. A program that imports it can be its own child: when it is
// started as one, it serves its parent and never reaches main.
//
// Linking DuckDB is slow, so only the command and the tests that need it import this.
package engine

import (
	"bufio"
	"encoding/gob"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"analyst/internal/sandbox"
)

// repliesDescriptor is the first after standard error.
const repliesDescriptor = 3

func init() {
	sandbox.CanBeChild = true
	limit, err := strconv.ParseInt(os.Getenv(sandbox.MemoryVariable), 10, 64)
	if err != nil {
		return
	}
	// A signal to the whole group is for the parent, which may want the query finished.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGXFSZ) // The write fails instead.
	c := &child{
		limit: limit, folder: os.Getenv(sandbox.FolderVariable),
		replies: gob.NewEncoder(os.NewFile(repliesDescriptor, "replies")),
	}
	c.serve()
}

type child struct {
	limit    int64
	folder   string
	database *database

	sending sync.Mutex
	replies *gob.Encoder
}

// serve keeps reading while it works, so that the end of its parent ends it at once.
func (c *child) serve() {
	requests := make(chan sandbox.Request, 1)
	go func() {
		watch := limitMemory(c.limit)
		for request := range requests {
			watch.Reset(watchEvery)
			last := sandbox.Reply{IsLast: true}
			if err := c.do(request); err != nil {
				last.Failure = err.Error()
			}
			watch.Stop()
			last.ResidentBytes = residentBytes()
			c.send(last)
		}
	}()

	decoder := gob.NewDecoder(bufio.NewReader(os.Stdin))
	for {
		var request sandbox.Request
		if decoder.Decode(&request) != nil {
			_ = os.RemoveAll(c.folder)
			syscall.Exit(0)
		}
		requests <- request
	}
}

func (c *child) send(reply sandbox.Reply) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.replies.Encode(reply) // It fails only if the parent has gone, which serve notices.
}

func (c *child) do(request sandbox.Request) (err error) {
	if request.Query != nil {
		return c.query(*request.Query)
	}
	if c.database != nil {
		c.database.close()
		c.database = nil
	}
	switch {
	case request.Open != nil:
		c.database, err = c.openLocked(*request.Open)
	case request.Import != nil:
		err = c.importFile(*request.Import)
	}
	return err
}
