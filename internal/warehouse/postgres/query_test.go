package postgres_test

import (
	"context"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/postgres"
)

func TestMain(m *testing.M) {
	// The process's own zone must never reach a cell.
	time.Local = time.FixedZone("Asia/Shanghai", 8*3600)
	testenv.Main(m)
}

func open(t testing.TB, url string, adjust ...func(*warehouse.Config)) *postgres.Warehouse {
	config := warehouse.Config{Name: "default", URL: url, Timezone: time.UTC, Timeout: warehouse.DefaultTimeout}
	for _, change := range adjust {
		change(&config)
	}
	w, err := postgres.Open(config)
	require.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

func run(t testing.TB, w *postgres.Warehouse, sql string) analyst.Query {
	t.Helper()
	query, err := w.Query(t.Context(), sql)
	require.NoError(t, err)
	return query
}

func cell(t testing.TB, w *postgres.Warehouse, sql string) string {
	t.Helper()
	query := run(t, w, sql)
	require.Nil(t, query.Error)
	return *query.Rows[0][0]
}

// The login may write here, so that only the guard and the transaction stand in the way.
func TestCases(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, testenv.Awkward)
	w := open(t, testenv.Login(t, admin, strings.Replace(testenv.ReadEverything, "GRANT SELECT", "GRANT ALL", 1)))
	cases, err := os.ReadFile("testdata/sql.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(cases)) {
		var want struct {
			Case, SQL string
			Columns   []string
			Rows      []analyst.Row
			Refused   bool
		}
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		t.Run(want.Case, func(t *testing.T) {
			query := run(t, w, want.SQL)
			if want.Refused {
				require.NotNil(t, query.Error)
				require.Equal(t, analyst.CodeQueryRefused, query.Error.Code, query.Error.Message)
				return
			}
			require.Nil(t, query.Error)
			var names []string
			for _, column := range query.Columns {
				names = append(names, column.Name)
			}
			assert.Equal(t, want.Columns, names)
			assert.Equal(t, want.Rows, query.Rows)
		})
	}
}

func TestFunctionsAreJudgedHoweverTheyAreCalled(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, `
		CREATE TABLE t (system text, random int, lastval int); INSERT INTO t VALUES ('ok', 1, 1);
		CREATE OPERATOR ### (RIGHTARG = bigint, FUNCTION = pg_advisory_lock);
		CREATE FUNCTION locks() RETURNS text LANGUAGE sql AS 'SELECT pg_advisory_lock(5)::text'`)
	w := open(t, reader)
	assert.Equal(t, "ok", cell(t, w, "SELECT t.system, t.random, t.lastval FROM t TABLESAMPLE system (100)"))

	testenv.Exec(t, admin, `CREATE FUNCTION nap(float8) RETURNS void LANGUAGE internal AS 'pg_sleep'`)
	for _, sql := range []string{
		"SELECT x.pg_advisory_lock FROM generate_series(1::bigint, 1) x",
		"SELECT * FROM pg_sleep(0)", "SELECT 1 ORDER BY pg_sleep(0)::text", "SELECT ### 1::bigint", "SELECT nap(0)",
		"SELECT count(*) FILTER (WHERE pg_try_advisory_lock(1)) FROM t", "SELECT table_to_xml('t', true, true, '')",
		"SELECT * FROM ts_stat('SELECT 1')", "SELECT * FROM pg_stat_get_activity(NULL)", "SELECT pg_notify('a', 'b')",
		"SELECT pg_logical_emit_message(false, 'a', 'b')",
	} {
		assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(run(t, w, sql).Error), sql)
	}

	require.Nil(t, run(t, w, "SELECT locks()").Error)
	var held int
	require.NoError(t, testenv.Pool(t, admin).QueryRow(t.Context(), `
		SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 5`).Scan(&held))
	assert.Zero(t, held, "a lock taken by the warehouse's own function outlived the query")
}

func TestTheServersSettingsDoNotChangeACell(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, "")
	login := testenv.Login(t, admin, `ALTER ROLE {login} SET DateStyle = 'German'; ALTER ROLE {login} SET TimeZone = 'Asia/Tokyo';
		ALTER ROLE {login} SET extra_float_digits = -5; ALTER ROLE {login} SET standard_conforming_strings = off`)
	w := open(t, login)
	assert.Equal(t, "2026-03-01", cell(t, w, "SELECT date '2026-03-01'"))
	assert.Equal(t, "0.30000000000000004", cell(t, w, "SELECT 0.1::float8 + 0.2"))
	assert.Equal(t, `\`, cell(t, w, `SELECT '\' AS a, ', pg_sleep(1) --' AS b`))

	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	w = open(t, login, func(c *warehouse.Config) { c.Timezone = berlin })
	assert.Equal(t, "2025-04-01 01:30:00+02", cell(t, w, "SELECT timestamptz '2025-03-31 23:30+00'"))
}

func TestLimitsOnAResult(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, "")
	w := open(t, reader+"&pool_max_conns=1")

	query := run(t, w, "/* x */ (SELECT generate_series(1, 20000)) UNION ALL (SELECT 0) -- end")
	assert.True(t, query.Truncated)
	assert.Equal(t, 10_000, query.RowCount)
	assert.Len(t, query.Kept, 10_000)
	assert.Len(t, query.Rows, 100)
	assert.False(t, run(t, w, "SELECT generate_series(1, 10000)").Truncated)

	query = run(t, w, "SELECT repeat('x', 1 << 20) FROM generate_series(1, 5000)")
	require.Nil(t, query.Error)
	assert.True(t, query.Truncated)
	assert.Equal(t, 8, query.RowCount)
	assert.Equal(t, "1", cell(t, w, "SELECT 1"))

	assert.Contains(t, run(t, w, "SELECT repeat(repeat('x', 1000), 500000)").Error.Message, "limit of 8 MiB")
	assert.Equal(t, "1", cell(t, w, "SELECT 1"))
}

func TestAQueryRecordsItsTablesTypesAndError(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	w := open(t, reader+"&search_path=finance")

	query := run(t, w, `WITH b AS (TABLE budget) SELECT "Plan", count(*) FROM "Sales"."CustomerAccount", b, finance.budget GROUP BY 1`)
	assert.Equal(t, []string{"Sales.CustomerAccount", "finance.budget"}, query.Tables)
	assert.Equal(t, []analyst.Column{
		{Name: "Plan", Type: "plan", Kind: analyst.KindText},
		{Name: "count", Type: "int8", Kind: analyst.KindNumber, Whole: true},
	}, query.Columns)

	query = run(t, w, "SELECT 'é',\n  amont FROM budget")
	assert.Equal(t, []string{"finance.budget"}, query.Tables)
	assert.Equal(t, &analyst.Error{Code: analyst.CodeQueryFailed, Message: `column "amont" does not exist (line 2, at: amont FROM budget)
HINT: Perhaps you meant to reference the column "budget.amount".
SQLSTATE 42703`}, query.Error)

	query = run(t, w, "TABLE nowhere")
	assert.Equal(t, []string{"nowhere"}, query.Tables)
	assert.Contains(t, query.Error.Message, `relation "nowhere" does not exist`)
}

const slow = "SELECT count(*) FROM (SELECT generate_series(1, 100000000000)) AS slow"

func TestACancelledQueryLeavesTheServer(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, "")
	w, watcher := open(t, reader), testenv.Pool(t, admin)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { _, err := w.Query(ctx, slow); ended <- err }()
	testenv.AwaitActiveQueries(t, watcher, "AS slow", 1)
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	testenv.AwaitActiveQueries(t, watcher, "AS slow", 0)
}

func TestLoginsThatAreRefused(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, "CREATE SCHEMA analyst; CREATE TABLE analyst.memories (note text)")
	for url, want := range map[string]string{
		admin:  "superuser, whom no grant holds back.\nMake a reader",
		reader: "can read schema analyst",
		strings.Replace(reader, testenv.Password, "wrong", 1): "authentication failed",
		strings.Replace(reader, "/db_", "/none_", 1):          "does not exist",
	} {
		_, err := open(t, url).Query(t.Context(), "SELECT 1")
		assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err))
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "login_")
	}
}

func TestAnUnreachableWarehouseIsAnOutage(t *testing.T) {
	t.Parallel()
	_, err := open(t, "postgres://someone:secret@"+testenv.FreeAddress(t)+"/db").Query(t.Context(), "SELECT 1")
	var outage *analyst.Outage
	require.ErrorAs(t, err, &outage)
	assert.True(t, outage.Unreachable)
	assert.EqualError(t, err, `warehouse "default" is unavailable: connection refused`)
}

func TestAWarehouseThatFreezesIsAnOutage(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, "")
	address, err := url.Parse(reader)
	require.NoError(t, err)
	var frozen atomic.Bool
	relay := func(to, from net.Conn) {
		defer to.Close()
		buffer := make([]byte, 4096)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			if !frozen.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", address.Host); err == nil {
				go relay(server, client)
				go relay(client, server)
			}
		}
	}()
	w, err := postgres.Open(warehouse.Config{
		URL: strings.Replace(reader, address.Host, listener.Addr().String(), 1) + "&connect_timeout=3", Timezone: time.UTC, Timeout: time.Second,
	})
	require.NoError(t, err)
	testenv.Await(t, "a first answer", func() bool { return w.Check(t.Context()) == nil })

	frozen.Store(true)
	_, err = w.Query(t.Context(), "SELECT 1")
	assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(err))
}
