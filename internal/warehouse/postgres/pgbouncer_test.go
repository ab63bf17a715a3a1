package postgres_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

// Users put a transaction pooler in front of their warehouse. PgBouncer is the one they use, and is run if it is
// installed, as it is in CI. Two shared connections of our own pool show the same leaks everywhere else.
func TestSharedServerConnectionsLeakNothing(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	url := reader + "&pool_max_conns=2"
	program, err := exec.LookPath("pgbouncer")
	if err == nil {
		url = startPgBouncer(t, program, reader) + "&pool_max_conns=20"
	} else {
		require.Empty(t, os.Getenv("CI"), "CI must install pgbouncer")
		t.Log("pgbouncer is not on PATH, so only this program's own pool is tested")
	}
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	w := open(t, url, func(c *warehouse.Config) { c.Timezone = tokyo })

	var queries sync.WaitGroup
	for i := range 20 {
		queries.Go(func() {
			query, err := w.Query(t.Context(), fmt.Sprintf(`SELECT count(*) + %d, max(placed_at) FROM "Sales"."order"`, i))
			if assert.NoError(t, err) && assert.Nil(t, query.Error) {
				assert.Equal(t, strconv.Itoa(3+i), *query.Rows[0][0])
				assert.Equal(t, "2025-04-01 09:30:00+09", *query.Rows[0][1])
			}
		})
	}
	queries.Wait()

	for range 4 {
		var timeout, readOnly, zone string
		require.NoError(t, w.Pool().QueryRow(t.Context(), `
			SELECT current_setting('statement_timeout'), current_setting('transaction_read_only'), current_setting('TimeZone')`,
		).Scan(&timeout, &readOnly, &zone))
		assert.Equal(t, []string{"0", "off"}, []string{timeout, readOnly})
		assert.NotEqual(t, "Asia/Tokyo", zone)
	}
}

func startPgBouncer(t *testing.T, program, url string) string {
	server, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	address := testenv.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	config := filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `[databases]
pooled = host=127.0.0.1 port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
`, server.Port, server.Database, server.User, server.Password, port), 0o600))
	args := []string{config}
	if os.Geteuid() == 0 {
		args = append(args, "--user", "nobody")
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	testenv.AwaitListener(t, address)
	return "postgres://anybody@" + address + "/pooled?sslmode=disable"
}
