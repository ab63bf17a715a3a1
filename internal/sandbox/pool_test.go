package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/budget"
)

// What needs a child is tested with the driver, so that DuckDB is linked into one test binary fewer.

func TestAProgramWithoutTheEngineDoesNotStartItself(t *testing.T) {
	memory := budget.ForWorker(2 << 30)
	_, err := NewPool(memory).Borrow(t.Context(), Database{})
	assert.ErrorContains(t, err, "has no DuckDB")
	assert.Zero(t, memory.Used())
}

func TestOnlyAbandonedFoldersAreCleared(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var living, killed, next folder
	livingPath, err := living.path()
	require.NoError(t, err)
	killedPath, err := killed.path()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(killedPath, "upload"), nil, 0o600))
	require.NoError(t, killed.lock.Close())

	_, err = next.path()
	require.NoError(t, err)
	assert.DirExists(t, livingPath)
	assert.NoDirExists(t, killedPath)
}
