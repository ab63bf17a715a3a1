package duckdb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

const (
	// fileIdleTime is how long a worker keeps its copy of a file after the last query, and so after its deletion.
	fileIdleTime = 10 * time.Minute
	// maxIdleBytes bounds the disk that such copies take.
	maxIdleBytes = 1 << 30
	// fileImportTime is how long one user's file may keep a child.
	fileImportTime = 3 * time.Minute
)

// fileCache keeps the databases of users' files, by the file's id. Only an owner's session can name one.
type fileCache struct {
	config warehouse.Config

	mutex     sync.Mutex
	entries   map[string]*cachedFile
	idleBytes int64
}

type cachedFile struct {
	// turn is held while the database is made.
	turn  chan struct{}
	made  imported
	bytes int64

	// These are under the cache's mutex.
	users  int
	expiry *time.Timer
}

// get imports a file unless it has been. Its database stays until release is called.
func (c *fileCache) get(ctx context.Context, file warehouse.Attachment) (_ imported, release func(), err error) {
	entry := c.use(file.ID)
	release = func() { c.release(file.ID, entry) }
	select {
	case entry.turn <- struct{}{}:
	case <-ctx.Done():
		release()
		return imported{}, nil, context.Cause(ctx)
	}
	if _, err = os.Stat(entry.made.Path); err != nil {
		entry.made, entry.bytes, err = c.make(ctx, file)
	}
	made := entry.made
	<-entry.turn
	if err != nil {
		release()
	}
	return made, release, err
}

func (c *fileCache) make(ctx context.Context, file warehouse.Attachment) (made imported, bytes int64, err error) {
	folder, err := c.config.Local.Children.Folder()
	if err != nil {
		return made, 0, c.config.Unavailable(err.Error())
	}
	source, err := os.CreateTemp(folder, "upload-")
	if err != nil {
		return made, 0, c.config.Unavailable(err.Error())
	}
	defer os.Remove(source.Name())
	if err := errors.Join(file.Fetch(ctx, source), source.Close()); err != nil {
		return made, 0, err
	}

	job := sandbox.Import{
		Source: source.Name(), Target: filepath.Join(folder, rand.Text()+databaseSuffix),
		Name: tableNameOf(file.Name), MaxBytes: analyst.MaxUnpackedBytes,
	}
	if analyst.IsQueryID(job.Name) {
		job.Name += "_file" // q1.csv is a first quarter, and q1 the first result.
	}
	tooSlow := &unreadable{file.Name, fmt.Sprintf("it took over %s; split it, or save it as CSV", fileImportTime)}
	limited, cancel := context.WithTimeoutCause(ctx, fileImportTime, tooSlow)
	defer cancel()
	reader := importer{config: c.config, job: job, file: file.Name, progress: func(string) {}}
	if made, err = reader.run(limited); err != nil {
		return imported{}, 0, err
	}
	info, err := os.Stat(made.Path)
	if err != nil {
		return imported{}, 0, c.config.Unavailable(err.Error())
	}
	return made, info.Size(), nil
}

func (c *fileCache) use(id string) *cachedFile {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := c.entries[id]
	switch {
	case entry == nil:
		entry = &cachedFile{turn: make(chan struct{}, 1)}
		c.entries[id] = entry
	case entry.users == 0:
		entry.expiry.Stop()
		c.idleBytes -= entry.bytes
	}
	entry.users++
	return entry
}

func (c *fileCache) release(id string, entry *cachedFile) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if entry.users--; entry.users > 0 {
		return
	}
	c.idleBytes += entry.bytes
	entry.expiry = time.AfterFunc(fileIdleTime, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.dropIfIdle(id)
	})
	for other := range c.entries {
		if c.idleBytes > maxIdleBytes && other != id {
			c.dropIfIdle(other)
		}
	}
}

func (c *fileCache) dropIfIdle(id string) {
	entry := c.entries[id]
	if entry == nil || entry.users > 0 {
		return
	}
	entry.expiry.Stop()
	delete(c.entries, id)
	c.idleBytes -= entry.bytes
	if entry.made.Path != "" {
		removeDatabase(entry.made.Path)
	}
}

func (c *fileCache) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for id := range c.entries {
		c.dropIfIdle(id)
	}
}
