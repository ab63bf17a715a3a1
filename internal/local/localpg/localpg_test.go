package localpg_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/local/localpg"
)

func TestAPrivateServerInAPrivateFolder(t *testing.T) {
	closed := filepath.Join(t.TempDir(), "only mine")
	require.NoError(t, os.Mkdir(closed, 0o700))
	options := localpg.Options{Dir: filepath.Join(closed, "postgres"), BinDir: os.Getenv("ANALYST_POSTGRES_BIN"), Progress: io.Discard}
	server, err := localpg.Start(t.Context(), options)
	require.NoError(t, err)
	defer server.Stop()

	_, err = pgx.Connect(t.Context(), server.LoginURL("postgres", "", "postgres"))
	require.ErrorContains(t, err, "authentication failed")
	conn, err := pgx.Connect(t.Context(), server.URL("postgres"))
	require.NoError(t, err)
	var sockets, folded string
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT current_setting('unix_socket_directories'), lower('ÄЖ')").Scan(&sockets, &folded))
	assert.Empty(t, sockets)
	assert.Equal(t, "äж", folded)

	server.Stop()
	require.Error(t, conn.Ping(t.Context()))
	require.NoError(t, os.WriteFile(filepath.Join(options.Dir, "data", "PG_VERSION"), []byte("14\n"), 0o600))
	options.BinDir = t.TempDir()
	_, err = localpg.Start(t.Context(), options)
	assert.ErrorContains(t, err, "version 14, which made the existing data")
}
