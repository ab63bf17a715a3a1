package engine

import (
	"fmt"
	"io"
	"sync"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"analyst/internal/sandbox"
)

const progressEvery = 2 * time.Second

// progress tells the parent how far an import has come.
type progress struct {
	stop func()

	mutex sync.Mutex
	// loading is set while DuckDB works. Otherwise read is where the file was last read.
	loading    *database
	read, size int64
	file       io.ReaderAt
}

func (c *child) startProgress() *progress {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	p := &progress{stop: func() {
		close(stopping)
		<-stopped
	}}
	go func() {
		defer close(stopped)
		for {
			select {
			case <-time.After(progressEvery):
				c.send(sandbox.Reply{Progress: p.describe()})
			case <-stopping:
				return
			}
		}
	}()
	return p
}

func (p *progress) describe() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.loading == nil {
		return fmt.Sprintf("reading, %d%%", 100*p.read/max(1, p.size))
	}
	state := duckdb.QueryProgress(p.loading.connection)
	percent, _, _ := duckdb.QueryProgressTypeMembers(&state)
	return fmt.Sprintf("loading, %.0f%%", max(0, percent))
}

func (p *progress) watchQuery(loading *database) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.loading = loading
}

func (p *progress) watchReading(file io.ReaderAt, size int64) *io.SectionReader {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.file, p.size = file, size
	return io.NewSectionReader(p, 0, size)
}

// ReadAt implements io.ReaderAt.
func (p *progress) ReadAt(into []byte, offset int64) (int, error) {
	p.mutex.Lock()
	p.read = offset
	p.mutex.Unlock()
	return p.file.ReadAt(into, offset)
}
