package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

const (
	folderPattern = "analyst-sandbox-*"
	lockFile      = "lock"
)

// folder is made when it is first needed. Its lock tells other processes that its owner is alive.
type folder struct {
	mutex     sync.Mutex
	made      string
	lock      *flock.Flock
	isRemoved bool
}

func (f *folder) path() (string, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.isRemoved {
		return "", errors.New("the worker is stopping")
	}
	if f.made != "" {
		return f.made, os.MkdirAll(f.made, 0o700) // Some systems clear their temporary folder now and then.
	}

	removeAbandoned()
	made, err := os.MkdirTemp("", folderPattern)
	if err != nil {
		return "", fmt.Errorf("DuckDB needs a temporary folder that can be written; set TMPDIR: %w", err)
	}
	// The lock gets its name only once it is held.
	f.lock = flock.New(filepath.Join(made, "new"))
	if err := errors.Join(f.lock.Lock(), os.Rename(f.lock.Path(), filepath.Join(made, lockFile))); err != nil {
		return "", errors.Join(err, f.lock.Close(), os.RemoveAll(made))
	}
	f.made = made
	return made, nil
}

// removeAbandoned clears the copies of users' files that a killed process has left.
func removeAbandoned() {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPattern, lockFile))
	for _, path := range locks {
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if isFree, _ := lock.TryLock(); isFree {
			_ = os.RemoveAll(filepath.Dir(path)) // It may be another user's.
		}
		_ = lock.Close()
	}
}

func (f *folder) remove() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.made != "" && !f.isRemoved {
		_ = os.RemoveAll(f.made) // What is left goes at the next start.
		_ = f.lock.Close()
	}
	f.isRemoved = true
}
