package sqlite_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

func try(t *testing.T, w warehouse.Warehouse, sql string) analyst.Query {
	t.Helper()
	query, err := w.Query(t.Context(), sql)
	require.NoError(t, err, sql)
	return query
}

func rowsOf(t *testing.T, w warehouse.Warehouse, sql string) string {
	t.Helper()
	query := try(t, w, sql)
	require.Nil(t, query.Error, sql)
	rows, err := json.Marshal(query.Rows)
	require.NoError(t, err)
	return string(rows)
}

func tableNames(t *testing.T, w warehouse.Warehouse) (names []string) {
	t.Helper()
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	for _, table := range tables {
		names = append(names, table.Name)
	}
	return names
}

func TestMathsFunctions(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, `
		CREATE TABLE plot (area real); INSERT INTO plot VALUES (6.25);
		CREATE VIEW side AS SELECT sqrt(area) AS metres FROM plot`), time.Minute)
	assert.Equal(t, `[["2.5","2","3","1024","2","0",null]]`,
		rowsOf(t, w, "SELECT metres, floor(metres), ceil(metres), power(2, 10), log10(100), ln(1), sqrt(-1) FROM side"))
	assert.Equal(t, []string{"plot", "side"}, tableNames(t, w))
}

const virtualTables = `
	CREATE VIRTUAL TABLE note USING fts5 (body, tokenize = porter);
	INSERT INTO note VALUES ('late deliveries'), ('wrong size');
	CREATE VIRTUAL TABLE zone USING rtree (id, west, east, +label);
	INSERT INTO zone VALUES (1, 0, 10, 'near'), (2, 20, 30, 'far');
	CREATE TABLE own_data (n); CREATE TABLE own_node (n); INSERT INTO own_node VALUES (1);
	ANALYZE`

func TestFullTextAndSpatialTables(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, virtualTables), time.Minute)
	assert.Equal(t, []string{"note", "own_data", "own_node", "zone"}, tableNames(t, w))
	assert.Equal(t, `[["late [deliveries]"]]`,
		rowsOf(t, w, "SELECT highlight(note, 0, '[', ']') FROM note WHERE note MATCH 'delivery' ORDER BY rank"))
	assert.Equal(t, `[["far"]]`, rowsOf(t, w, "SELECT label FROM zone WHERE west <= 25 AND east >= 25"))
	assert.Equal(t, []string{"main.note", "main.own_data", "main.zone"},
		try(t, w, "SELECT body, label, n FROM note, zone LEFT JOIN own_data").Tables)
}

func TestVirtualTablesOpenNoWayToWrite(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, virtualTables), time.Minute)
	for _, write := range []string{
		"DELETE FROM zone", "DELETE FROM zone_node", "UPDATE own_node SET n = 2 RETURNING n",
		"INSERT INTO note (note) VALUES ('rebuild')",
	} {
		assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(try(t, w, "WITH a AS (SELECT 1) "+write).Error), write)
	}
	assert.ErrorContains(t, try(t, w, "SELECT data FROM sqlite_dbpage").Error, "no such table")
}

func TestAnOlderFullTextTableLeavesItsTextReadable(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, `
		CREATE TABLE note_content (docid integer PRIMARY KEY, c0body); INSERT INTO note_content VALUES (1, 'late');
		PRAGMA writable_schema = on;
		INSERT INTO sqlite_schema VALUES ('table', 'note', 'note', 0, 'CREATE VIRTUAL TABLE note USING fts4(body)')`,
	), time.Minute)
	assert.Equal(t, []string{"note_content"}, tableNames(t, w))
	assert.ErrorContains(t, try(t, w, "SELECT * FROM note").Error, "NAME_content")
}

// The application's order is the reverse of ours, so that any search of its indexes would go the wrong way.
func TestAnApplicationsOwnCollation(t *testing.T) {
	t.Parallel()
	application := &sqlite.Driver{}
	application.MustRegisterCollationUtf8("LOCALIZED", func(a, b string) int { return strings.Compare(b, a) })
	path := filepath.Join(t.TempDir(), "contacts.db")
	sql.Register(path, application)
	db, err := sql.Open(path, path)
	require.NoError(t, err)
	_, err = db.Exec(`
		CREATE TABLE city (name text COLLATE LOCALIZED UNIQUE, size integer);
		INSERT INTO city VALUES ('Zug', 1), ('Évian', 2), ('aachen', 3), ('Bern', 4), ('bern', 5);
		CREATE INDEX large ON city (name) WHERE size > 1;
		CREATE TABLE code (name text COLLATE "localized" PRIMARY KEY) WITHOUT ROWID;
		INSERT INTO code SELECT name FROM city;
		CREATE VIEW listed AS SELECT name FROM city ORDER BY name COLLATE LOCALIZED`)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	w := open(t, "sqlite://"+path, time.Minute)
	assert.Equal(t, []string{"city", "code", "listed"}, tableNames(t, w))
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	assert.Nil(t, tables[1].RowEstimate, "a table that cannot be read is not empty")
	for sql, want := range map[string]string{
		"SELECT * FROM listed": `[["aachen"],["bern"],["Bern"],["Évian"],["Zug"]]`,

		"SELECT min(name), count(DISTINCT name) FROM city":                          `[["aachen","5"]]`,
		"SELECT count(*) FROM city":                                                 `[["5"]]`,
		"SELECT size FROM city WHERE name = 'Zug'":                                  `[["1"]]`,
		"SELECT count(*) FROM city WHERE size > 1 AND name < 'c'":                   `[["3"]]`,
		"SELECT count(*) FROM city a JOIN city b USING (name)":                      `[["5"]]`,
		"SELECT size FROM main.city WHERE +name = 'Zug'":                            `[["1"]]`,
		"/**/ WITH a AS (SELECT name FROM city WHERE name = 'Zug') SELECT * FROM a": `[["Zug"]]`,
		"SELECT 'Zug' IN (SELECT name FROM city)":                                   `[["1"]]`,
	} {
		t.Run(sql, func(t *testing.T) { assert.Equal(t, want, rowsOf(t, w, sql)) })
	}
	assert.ErrorContains(t, try(t, w, "SELECT size FROM main.city WHERE name = 'Zug'").Error, "put + before the column")
	assert.ErrorContains(t, try(t, w, "SELECT * FROM code").Error, "WITHOUT ROWID")
	assert.ErrorContains(t, try(t, w, "SELECT 'a' < 'b' COLLATE misspelt").Error, "no such collation")
}

// Not parallel, since the limit is the whole process's.
func TestAQuerysMemoryIsLimited(t *testing.T) {
	w := open(t, testenv.SQLite(t, shop), time.Minute)
	values := func(count int) string {
		return "SELECT length(max(" + strings.Repeat("zeroblob(8e6) || n, ", count) + "'')) FROM (SELECT random() AS n)"
	}
	assert.Nil(t, try(t, w, values(4)).Error)
	assert.ErrorContains(t, try(t, w, values(80)).Error, "out of memory")
	assert.Nil(t, try(t, w, values(4)).Error)
}

func TestAQueryIsStoppedAfterItsFirstRowToo(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, shop), 20*time.Millisecond)
	for range 20 { // More than there are slots.
		require.ErrorContains(t, try(t, w, forever+"SELECT i FROM n WHERE i = 1").Error, "ran too long")
	}
}

// readOnlyCopy puts files into a folder that the test cannot write. Its caller must not be parallel, since root has to
// become somebody else.
func readOnlyCopy(t *testing.T, files ...string) string {
	folder, err := os.MkdirTemp("", "read-only-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, errors.Join(os.Chmod(folder, 0o700), os.RemoveAll(folder))) })
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, filepath.Base(file)), content, 0o444))
	}
	require.NoError(t, os.Chmod(folder, 0o555))
	if os.Geteuid() == 0 {
		const nobody = 65534
		require.NoError(t, syscall.Seteuid(nobody))
		t.Cleanup(func() { require.NoError(t, syscall.Seteuid(0)) })
	}
	return "sqlite://" + filepath.Join(folder, filepath.Base(files[0]))
}

func TestAFileInWALModeInAFolderThatCannotBeWritten(t *testing.T) {
	url := testenv.SQLite(t, "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)")
	path := strings.TrimPrefix(url, "sqlite://")
	t.Run("closed by its writer", func(t *testing.T) {
		w := open(t, readOnlyCopy(t, path), time.Minute)
		assert.Equal(t, `[["1"]]`, rowsOf(t, w, "SELECT sum(n) FROM t"))
		assert.Equal(t, []string{"t"}, tableNames(t, w))
	})

	writer, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer writer.Close()
	_, err = writer.Exec("INSERT INTO t VALUES (2)")
	require.NoError(t, err)
	t.Run("with its log and the log's index", func(t *testing.T) {
		w := open(t, readOnlyCopy(t, path, path+"-wal", path+"-shm"), time.Minute)
		assert.Equal(t, `[["3"]]`, rowsOf(t, w, "SELECT sum(n) FROM t"))
	})
	t.Run("with only its log", func(t *testing.T) {
		_, err := open(t, readOnlyCopy(t, path, path+"-wal"), time.Minute).Query(t.Context(), "SELECT sum(n) FROM t")
		assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err))
		assert.ErrorContains(t, err, "its latest changes are in a #1.db-wal")
	})
}

func TestAWriteThatWasCutShortIsNamed(t *testing.T) {
	path := strings.TrimPrefix(testenv.SQLite(t, shop), "sqlite://")
	writer, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer writer.Close()
	_, err = writer.Exec("PRAGMA cache_size = 1; BEGIN; UPDATE many SET day = hex(randomblob(100))")
	require.NoError(t, err)
	assert.ErrorContains(t, open(t, readOnlyCopy(t, path, path+"-journal"), time.Minute).Check(t.Context()), "cut short")
}

func TestURLsAsOtherToolsWriteThem(t *testing.T) {
	t.Parallel()
	path := strings.TrimPrefix(testenv.SQLite(t, shop), "sqlite://")
	for _, url := range []string{
		"sqlite+pysqlite:///" + path, "jdbc:sqlite:" + path, "sqlite3://" + path + "?mode=ro&uri=true",
		"sqlite://" + path + "\n",
	} {
		assert.NoError(t, open(t, url, time.Minute).Check(t.Context()), url)
	}
	assert.ErrorContains(t, open(t, "sqlite://"+filepath.Dir(path), time.Minute).Check(t.Context()), "is a folder")
}
