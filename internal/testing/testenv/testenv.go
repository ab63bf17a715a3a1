// Package testenv gives tests a real PostgreSQL and real NATS servers, which it starts itself.
package testenv

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite" // The driver that SQLite uses.

	"analyst/internal/local/localnats"
	"analyst/internal/local/localpg"
	"analyst/internal/store"
	"analyst/migrations"
)

// Awkward creates a small warehouse with the shapes that real ones have.
//
//go:embed awkward.sql
var Awkward string

// Password is that of every login that Login makes. Tests look for it where it must not be.
const Password = "hunter2-s3cret"

// One server serves all the tests of a package. It starts when the first one asks for a database.
var (
	folder   string
	running  *localpg.Server
	postgres = sync.OnceValues(func() (server *localpg.Server, err error) {
		fsync := flag.Lookup("test.bench").Value.String() != "" // Benchmarks pay for the disk, as a deployment does.
		running, err = localpg.Start(context.Background(), localpg.Options{
			Dir: folder, BinDir: os.Getenv("ANALYST_POSTGRES_BIN"), Progress: os.Stderr,
			Settings: []string{fmt.Sprint("fsync=", fsync), "max_connections=500", "max_locks_per_transaction=256"},
		})
		return running, err
	})
)

// Main is the TestMain of a package that uses a database.
func Main(m *testing.M) {
	var err error
	if folder, err = os.MkdirTemp("", "analyst-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	m.Run()
	if running != nil {
		running.Stop()
	}
}

// Postgres returns the package's server.
func Postgres(t testing.TB) *localpg.Server {
	t.Helper()
	require.NotEmpty(t, folder, "this package's TestMain must call testenv.Main")
	server, err := postgres()
	require.NoError(t, err)
	return server
}

func uniqueName(prefix string) string { return prefix + strings.ToLower(rand.Text()[:12]) }

// Database creates an empty database and returns the superuser's URL for it.
func Database(t testing.TB) string {
	t.Helper()
	name := uniqueName("db_")
	Exec(t, Postgres(t).URL("postgres"), "CREATE DATABASE "+name)
	return Postgres(t).URL(name)
}

// Exec runs statements on a connection of their own.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), url)
	require.NoError(t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), sql)
	require.NoError(t, err)
}

// Pool connects for the length of the test.
func Pool(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := store.Open(context.Background(), url, store.DefaultConnections)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// State returns a new, migrated state database.
func State(t testing.TB) *pgxpool.Pool {
	t.Helper()
	pool := Pool(t, Database(t))
	_, err := migrations.Apply(t.Context(), pool)
	require.NoError(t, err)
	return pool
}

// Login makes a login to the database at adminURL, runs grants with {login} standing for its name, and returns its URL.
func Login(t testing.TB, adminURL, grants string) string {
	t.Helper()
	name := uniqueName("login_")
	Exec(t, adminURL, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; %s", name, Password, strings.ReplaceAll(grants, "{login}", name)))
	config, err := pgx.ParseConfig(adminURL)
	require.NoError(t, err)
	return fmt.Sprintf("postgres://%s:%s@%s:%d/%s?sslmode=disable", name, Password, config.Host, config.Port, config.Database)
}

// ReadEverything are the grants of a login that reads every table that exists.
const ReadEverything = `DO $$ DECLARE s text; BEGIN
	FOR s IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' LOOP
		EXECUTE format('GRANT USAGE ON SCHEMA %1$I TO {login}; GRANT SELECT ON ALL TABLES IN SCHEMA %1$I TO {login}', s);
	END LOOP; END $$`

// Warehouse creates a database from SQL, and returns the URLs of a reader and of the superuser.
func Warehouse(t testing.TB, sql string) (reader, admin string) {
	t.Helper()
	admin = Database(t)
	Exec(t, admin, sql)
	return Login(t, admin, ReadEverything), admin
}

// SQLite creates a database file from SQL, and returns its URL.
func SQLite(t testing.TB, statements string) string {
	t.Helper()
	url := "sqlite://" + filepath.Join(t.TempDir(), "a #1.db")
	ExecSQLite(t, url, statements)
	return url
}

// ExecSQLite runs statements on the file at a URL.
func ExecSQLite(t testing.TB, url, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", strings.TrimPrefix(url, "sqlite://"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	require.NoError(t, err)
}

// NATS starts a server for the length of the test.
func NATS(t testing.TB) *localnats.Server {
	t.Helper()
	return NATSAt(t, "127.0.0.1:0")
}

// NATSAt starts a server with no streams at an address, such as that of one that was stopped.
func NATSAt(t testing.TB, address string) *localnats.Server {
	t.Helper()
	server, err := localnats.Start(address, t.TempDir(), "")
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}
