package testenv

import (
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for what should happen at once. Only a failing test takes this long.
const Patience = 60 * time.Second

// Await polls until a condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// Receive waits for a value.
func Receive[T any](t testing.TB, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(Patience):
		require.FailNow(t, "gave up waiting for "+what)
	}
	return value
}

// AwaitActiveQueries waits until the database is running want statements that contain text.
func AwaitActiveQueries(t testing.TB, admin *pgxpool.Pool, text string, want int) {
	t.Helper()
	Await(t, "the number of running queries to change", func() bool {
		var count int
		require.NoError(t, admin.QueryRow(t.Context(), `
			SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND state = 'active' AND strpos(query, $1) > 0`, text).Scan(&count))
		return count == want
	})
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// AwaitListener waits until something listens at an address.
func AwaitListener(t testing.TB, address string) {
	t.Helper()
	Await(t, "a listener on "+address, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
