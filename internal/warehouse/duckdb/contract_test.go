package duckdb_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/stretchr/testify/require"

	"analyst"
	_ "analyst/internal/sandbox/engine" // Makes the test its own child.
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/warehousetest"
)

// owner holds a database open for writing, as the program that builds it would.
type owner struct {
	t          testing.TB
	database   bindings.Database
	connection bindings.Connection
}

func openAsOwner(t testing.TB, path string) *owner {
	var config bindings.Config
	bindings.CreateConfig(&config)
	defer bindings.DestroyConfig(&config)
	bindings.SetConfig(config, "autoinstall_known_extensions", "false")
	bindings.SetConfig(config, "autoload_known_extensions", "false")

	o := &owner{t: t}
	var message string
	require.NotEqual(t, bindings.StateError, bindings.OpenExt(path, &o.database, config, &message), message)
	bindings.Connect(o.database, &o.connection)
	return o
}

func (o *owner) exec(sql string) {
	var result bindings.Result
	defer bindings.DestroyResult(&result)
	bindings.Query(o.connection, sql, &result)
	require.Empty(o.t, bindings.ResultError(&result))
}

func (o *owner) close() {
	bindings.Disconnect(&o.connection)
	bindings.Close(&o.database)
}

func execAsOwner(t testing.TB, path, sql string) {
	o := openAsOwner(t, path)
	defer o.close()
	o.exec(sql)
}

func createDatabase(t testing.TB, sql string) (path string) {
	path = filepath.Join(t.TempDir(), "test.duckdb")
	execAsOwner(t, path, sql)
	return path
}

func configFor(t testing.TB, url string) warehouse.Config {
	return warehouse.Config{
		Name: "default", URL: url, Timezone: time.UTC, Timeout: testenv.Patience, Local: warehouse.Local{Imports: t.TempDir()},
	}
}

// client runs statements whose failure would be their own.
type client struct {
	warehouse.Warehouse
	t testing.TB
}

func openWith(t testing.TB, config warehouse.Config) client {
	opened, err := warehouse.Open(config)
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	return client{opened, t}
}

func open(t testing.TB, url string) client { return openWith(t, configFor(t, url)) }

func (c client) try(sql string) analyst.Query {
	c.t.Helper()
	query, err := c.Query(c.t.Context(), sql)
	require.NoError(c.t, err, sql)
	return query
}

func (c client) rows(sql string) string {
	c.t.Helper()
	query := c.try(sql)
	require.Nil(c.t, query.Error, sql)
	encoded, err := json.Marshal(query.Rows)
	require.NoError(c.t, err)
	return string(encoded)
}

func writeFile(t testing.TB, folder, name, content string) (path string) {
	path = filepath.Join(folder, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestTheContract(t *testing.T) {
	t.Parallel()
	warehousetest.Run(t, subject())
}

func TestTheNotesOfEveryEngine(t *testing.T) {
	t.Parallel()
	warehousetest.RunNotes(t, subject())
}

func subject() warehousetest.Subject {
	return warehousetest.Subject{
		Schema: "main",
		Create: func(t *testing.T, sql string) (string, func(string)) {
			path := createDatabase(t, sql)
			return "duckdb://" + path, func(sql string) { execAsOwner(t, path, sql) }
		},
		Counting: func(count int) string {
			const recursion = "WITH RECURSIVE numbers (n) AS (SELECT 1::BIGINT UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) "
			return fmt.Sprintf(recursion, count)
		},
		LongText:   func(bytes int) string { return fmt.Sprintf("repeat('x', %d)", bytes) },
		RefusedURL: func(t *testing.T) string { return "duckdb://" + filepath.Join(t.TempDir(), "missing.duckdb") },
	}
}
