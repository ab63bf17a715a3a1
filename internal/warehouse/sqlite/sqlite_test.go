package sqlite_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

const shop = `
	CREATE TABLE "order" (id integer PRIMARY KEY, placed date, "Net Total" real, region text, code text UNIQUE, password text);
	INSERT INTO "order" VALUES (9007199254740993, '2025-03-01', 0.1, 'EMEA', 'a', 'x'), (2, 'soon', 2, 'EMEA', '', 'y');
	CREATE TABLE line (order_id REFERENCES "order", n integer, PRIMARY KEY (order_id, n)) WITHOUT ROWID;
	CREATE TABLE many AS WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 3000) SELECT date('2020-01-01', i || ' days') AS day FROM n;
	CREATE VIEW large AS SELECT * FROM "order" WHERE "Net Total" > 1;
	CREATE VIEW broken AS SELECT * FROM gone`

const forever = "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) "

func open(t testing.TB, url string, timeout time.Duration) warehouse.Warehouse {
	w, err := warehouse.Open(warehouse.Config{URL: url, Timeout: timeout})
	require.NoError(t, err)
	return w
}

func TestCellsLoseNothing(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, shop), time.Minute)
	for sql, want := range map[string]string{
		`SELECT id, placed, "Net Total" + 0.2, code FROM "order" ORDER BY id; -- end`: `[["2","soon","2.2",""],["9007199254740993","2025-03-01","0.30000000000000004","a"]]`,
		`/* ; */ WITH a AS (SELECT ';', x'00ff', NULL) SELECT * FROM a`:               `[[";","\\x00ff",null]]`,
		`SELECT value FROM json_each('[1]') UNION ALL SELECT count(*) FROM large`:     `[["1"],["1"]]`,
		`SELECT name FROM pragma_table_info('line')`:                                  `[["order_id"],["n"]]`,
	} {
		query, err := w.Query(t.Context(), sql)
		require.NoError(t, err)
		require.Nil(t, query.Error, sql)
		rows, err := json.Marshal(query.Rows)
		require.NoError(t, err)
		assert.Equal(t, want, string(rows))
	}
	query, err := w.Query(t.Context(), `SELECT id, placed, "Net Total" AS id FROM "ORDER" /* line */`)
	require.NoError(t, err)
	assert.Equal(t, []string{"main.order"}, query.Tables)
	assert.Equal(t, []analyst.Column{
		{Name: "id", Type: "int8", Kind: analyst.KindNumber, Whole: true},
		{Name: "placed", Type: "date", Kind: analyst.KindDate},
		{Name: "id", Type: "float8", Kind: analyst.KindNumber},
	}, query.Columns)
	query, err = w.Query(t.Context(), `SELECT count(*) FROM line JOIN (SELECT id AS order_id FROM "order") USING (order_id)`)
	require.NoError(t, err)
	assert.Equal(t, []string{"main.line", "main.order"}, query.Tables)
	query, err = w.Query(t.Context(), forever+"SELECT * FROM n")
	require.NoError(t, err)
	assert.Equal(t, "more than 10000 rows", query.CountRows())
}

func TestWhatSQLiteIsKeptFromDoing(t *testing.T) {
	t.Parallel()
	url := testenv.SQLite(t, shop)
	w, file := open(t, url, time.Minute), strings.TrimPrefix(url, "sqlite://")
	before, err := os.ReadFile(file)
	require.NoError(t, err)
	other := "'" + filepath.Join(filepath.Dir(file), "other.db") + "'"
	for code, statements := range map[analyst.Code][]string{
		analyst.CodeQueryRefused: {
			"ATTACH " + other + " AS o", "VACUUM INTO " + other, "SELECT 1; VACUUM INTO " + other, "PRAGMA query_only = 0", "PRAGMA journal_mode = WAL",
			"SELECT load_extension('x')", "SELECT * FROM pragma_database_list", `WITH a AS (SELECT 1) DELETE FROM "order"`, "-- nothing", "SELECT 1\x00; DROP TABLE line",
		},
		analyst.CodeQueryFailed: {
			"SELECT zeroblob(500000000)", "SELECT length(randomblob(1e9))", "SELECT zeroblob(3e6), zeroblob(3e6)", `SELECT "nope" FROM line`, "SELECT ?", "SELECT 'open",
			"WITH RECURSIVE s (t) AS (VALUES ('x') UNION ALL SELECT t || t FROM s) SELECT max(length(t)) FROM s",
		},
	} {
		for _, sql := range statements {
			query, err := w.Query(t.Context(), sql)
			require.NoError(t, err, sql)
			if assert.NotNil(t, query.Error, sql) {
				assert.Equal(t, code, query.Error.Code, "%s: %s", sql, query.Error)
			}
		}
	}
	after, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.NoFileExists(t, strings.Trim(other, "'"))
}

func TestEndlessRecursionIsStoppedAndFreesItsSlot(t *testing.T) {
	t.Parallel()
	url := testenv.SQLite(t, shop)
	w := open(t, url, 20*time.Millisecond)
	for range 20 { // More than there are slots.
		query, err := w.Query(t.Context(), forever+"SELECT count(*) FROM n")
		require.NoError(t, err)
		require.ErrorContains(t, query.Error, "ran too long")
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err := open(t, url, time.Hour).Query(ctx, forever+"SELECT count(*) FROM n")
	assert.ErrorIs(t, err, context.Canceled)
}

func TestCatalog(t *testing.T) {
	t.Parallel()
	tables, err := open(t, testenv.SQLite(t, shop), time.Minute).Catalog(t.Context())
	require.NoError(t, err)
	require.Len(t, tables, 4)
	line, many, order := tables[1], tables[2], tables[3]
	assert.Equal(t, "view", tables[0].Kind)
	assert.Equal(t, [][]string{{"order_id", "n"}}, line.UniqueKeys)
	assert.Equal(t, []analyst.ForeignKey{{Columns: []string{"order_id"}, Table: "main.order", References: []string{"id"}}}, line.ForeignKeys)
	assert.Equal(t, []any{int64(3000), "2020-01-02", "2028-03-19"}, []any{*many.RowEstimate, many.Columns[0].Earliest, many.Columns[0].Latest})
	assert.Equal(t, []any{`"order"`, `"Net Total"`, int64(2)}, []any{order.SQLName, order.Columns[2].SQLName, *order.RowEstimate})
	assert.Equal(t, [][]string{{"id"}, {"code"}}, order.UniqueKeys)
	assert.Equal(t, []string{"EMEA"}, order.Column("region").CommonValues)
	assert.Empty(t, order.Column("password").CommonValues)
}

func TestAFileThatIsNoDatabaseIsNamed(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "data.csv")
	w := open(t, "sqlite://"+path, time.Minute)
	require.ErrorContains(t, w.Check(t.Context()), "no such file")
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("a,b\n", 100)), 0o600))
	require.ErrorContains(t, w.Check(t.Context()), "cannot be opened: file is not a database")
}
