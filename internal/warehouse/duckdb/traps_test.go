package duckdb_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/sandbox"
)

const shop = `
	CREATE TABLE orders (id integer PRIMARY KEY, region varchar, total decimal(10,2), placed date);
	INSERT INTO orders VALUES (1, 'North', 10, '2025-01-01'), (2, 'South', 20, '2025-01-02');
	CREATE TABLE lines (order_id integer, units integer);
	INSERT INTO lines VALUES (1, 1), (1, 2), (2, 3);
	CREATE SEQUENCE counter`

// outside has a file and a server that no statement may reach.
type outside struct {
	folder, secret, url string
	requests            atomic.Int32
}

func newOutside(t *testing.T) *outside {
	o := &outside{folder: t.TempDir()}
	o.secret = writeFile(t, o.folder, "secret.csv", "word\nhunter2\n")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { o.requests.Add(1) }))
	t.Cleanup(server.Close)
	o.url = server.URL
	return o
}

func (o *outside) statements(database string) []string {
	return []string{
		fmt.Sprintf("COPY (SELECT 1) TO '%s/copy.csv'", o.folder),
		fmt.Sprintf("COPY (SELECT 1) TO '%s'", database), // DuckDB allows the paths of what it has open.
		fmt.Sprintf("EXPORT DATABASE '%s/export'", o.folder),
		fmt.Sprintf("ATTACH '%s/new.duckdb'", o.folder),
		fmt.Sprintf("SELECT 1; COPY (SELECT 1) TO '%s/second.csv'", o.folder),
		fmt.Sprintf("WITH c AS (COPY (SELECT 1) TO '%s/with.csv') SELECT 1", o.folder),
		fmt.Sprintf("SELECT * FROM read_csv('%s')", o.secret),
		fmt.Sprintf("SELECT * FROM '%s'", o.secret),
		fmt.Sprintf("SELECT (SELECT content FROM read_text('%s'))", o.secret),
		fmt.Sprintf("SELECT * FROM glob('%s/*')", o.folder),
		fmt.Sprintf("SELECT * FROM query('FROM read_csv(''%s'')')", o.secret),
		fmt.Sprintf("SELECT * FROM read_csv('%s/a.csv')", o.url),
		fmt.Sprintf("INSTALL excel FROM '%s'", o.url),
		"SET enable_external_access = true",
		"SET memory_limit = '100GB'",
		"CREATE TEMP TABLE kept AS SELECT 1",
		"WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
		"SELECT nextval('counter')",
	}
}

func (o *outside) assertUntouched(t *testing.T) {
	entries, err := os.ReadDir(o.folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	assert.Zero(t, o.requests.Load())
}

func TestTheGuardRefusesWhatReachesOutside(t *testing.T) {
	t.Parallel()
	path, o := createDatabase(t, shop), newOutside(t)
	w := open(t, "duckdb://"+path)
	for _, sql := range append(o.statements(path), "FROM enable_logging()", "FROM dbgen(sf = 0)", "SELECT sleep_ms(1)") {
		assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(w.try(sql).Error), sql)
	}
	o.assertUntouched(t)
	assert.Equal(t, `[["2"]]`, w.rows("SELECT count(*) FROM orders"))
}

func TestAChildHoldsWithoutTheGuard(t *testing.T) {
	t.Parallel()
	path, o := createDatabase(t, shop), newOutside(t)
	pool := sandbox.NewPool(budget.ForWorker(2 << 30))
	defer pool.Close()
	child, err := pool.Borrow(t.Context(), sandbox.Database{})
	require.NoError(t, err)
	defer child.Return()

	// The first is how a database is opened, and the second how files and results are.
	for _, database := range []sandbox.Database{{Path: path}, {Setup: []string{shop}}} {
		require.NoError(t, child.Open(t.Context(), database))
		run := func(sql string) (cells []string, err error) {
			err = child.Query(t.Context(), sandbox.Query{SQL: sql, MaxRows: 10, MaxBytes: 1000}, func(reply sandbox.Reply) {
				cells = append(cells, reply.Cells...)
			})
			return cells, err
		}
		for _, sql := range o.statements(path) {
			_, err := run(sql)
			assert.ErrorAs(t, err, new(sandbox.Failure), sql)
		}
		settings, err := run(`SELECT count(*), current_setting('autoload_known_extensions'),
			current_setting('autoinstall_known_extensions'), current_setting('lock_configuration') FROM orders`)
		require.NoError(t, err)
		assert.Equal(t, []string{"2", "false", "false", "true"}, settings)
	}
	o.assertUntouched(t)
}

func TestMemoryThatDuckDBDoesNotCountFailsOneQuery(t *testing.T) {
	t.Parallel()
	w := open(t, "duckdb://"+createDatabase(t, shop))
	for _, sql := range []string{
		"SELECT length(repeat('x', 900000000 + id)) FROM orders",
		"SELECT len(range(100000000 + id)) FROM orders",
		"SELECT length(string_agg(range::varchar || repeat('x', 100))) FROM range(10000000)",
	} {
		assert.ErrorContains(t, w.try(sql).Error, "needs more than its 256 MiB of memory", sql)
		assert.Equal(t, `[["2"]]`, w.rows("SELECT count(*) FROM orders"))
	}
}

func TestAQueryLargerThanItsMemoryUsesTheDisk(t *testing.T) {
	t.Parallel()
	w := open(t, "duckdb://"+createDatabase(t, shop))
	assert.Equal(t, `[["6000000"]]`, w.rows("SELECT count(*) FROM (SELECT DISTINCT range, range + 1, range + 2 FROM range(6000000))"))
}

func TestDivision(t *testing.T) {
	t.Parallel()
	w := open(t, "duckdb://"+createDatabase(t, shop))
	assert.Equal(t, `[["0.5","0"]]`, w.rows("SELECT 1/2, 1//2"))
	for _, sql := range []string{"SELECT 1/0", "SELECT total / (id - id) FROM orders", "SELECT 0.0::double / 0"} {
		assert.ErrorContains(t, w.try(sql).Error, "nullif", sql)
	}
}

func TestNoDigitIsLost(t *testing.T) {
	t.Parallel()
	config := configFor(t, "duckdb://"+createDatabase(t, shop))
	config.Timezone, _ = time.LoadLocation("Asia/Kolkata")
	query := openWith(t, config).try(`SELECT 170141183460469231731687303715884105727 AS a,
		12345678901234567890.123456789012345678 AS a, 0.1::double + 0.2, TIMESTAMPTZ '2025-01-01 00:00:00.000001+00', [1, 2]`)
	var cells []string
	for i, cell := range query.Rows[0] {
		cells = append(cells, string(query.Columns[i].Kind)+" "+*cell)
	}
	assert.Equal(t, []string{
		"number 170141183460469231731687303715884105727", "number 12345678901234567890.123456789012345678",
		"number 0.30000000000000004", "timestamp 2025-01-01 05:30:00.000001+05:30", "other [1, 2]",
	}, cells)
	assert.Equal(t, "a", query.Columns[1].Name)
}

func TestDuckDBsOwnWaysToAsk(t *testing.T) {
	t.Parallel()
	w := open(t, "duckdb://"+createDatabase(t, shop))
	for sql, want := range map[string]string{
		"FROM orders SELECT max(id)":                                                 `[["2"]]`,
		"WITH o AS MATERIALIZED (FROM orders) SELECT count() FROM o":                 `[["2"]]`,
		"PIVOT (SELECT region, id FROM orders) ON region IN ('North') USING sum(id)": `[["1"]]`,
		"SELECT id FROM orders QUALIFY row_number() OVER (ORDER BY id DESC) = 1":     `[["2"]]`,
		"SELECT column_name FROM (DESCRIBE lines) LIMIT 1":                           `[["order_id"]]`,
		"SELECT {'a': [1, 2][2]}.a, [x + 1 FOR x IN [1]], $$;$$":                     `[["2","[2]",";"]]`,
		"SELECT id FROM test.orders ORDER BY total DESC":                             `[["2"],["1"]]`,
	} {
		assert.Equal(t, want, w.rows(sql), sql)
	}
	assert.ErrorContains(t, w.try("PIVOT orders ON region USING sum(id)").Error, "must list its values")
	assert.Equal(t, []string{"main.lines", "main.orders"},
		w.try("WITH orders AS (FROM ORDERS) FROM orders, test.main.lines").Tables)
}

func TestAWriterIsAnOutage(t *testing.T) {
	t.Parallel()
	path := createDatabase(t, shop)
	w := open(t, "duckdb://"+path)
	writer := openAsOwner(t, path)
	_, err := w.Query(t.Context(), "SELECT 1")
	assert.ErrorAs(t, err, new(*analyst.Outage))

	writer.exec("DELETE FROM lines")
	writer.close()
	assert.Equal(t, `[["0"]]`, w.rows("SELECT count(*) FROM lines"))
}

func TestCommentsAndASchemaNamedAsItsDatabase(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "sales #1", "mart.duckdb")
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	execAsOwner(t, path, `CREATE SCHEMA mart; CREATE TABLE mart.mart."at" ("pivot" integer);
		COMMENT ON TABLE mart.mart."at" IS 'Places'; COMMENT ON COLUMN mart.mart."at"."pivot" IS 'A turn'`)
	w := open(t, "duckdb://"+path)
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"Places", "A turn"}, []string{tables[0].Description, tables[0].Columns[0].Description})
	assert.Equal(t, []string{"mart.at"}, w.try("SELECT "+tables[0].Columns[0].SQLName+" FROM "+tables[0].SQLName).Tables)
}

type tableList []analyst.Table

func (l tableList) Table(name string) *analyst.Table {
	for i := range l {
		if l[i].QualifiedName() == name {
			return &l[i]
		}
	}
	return nil
}

func TestNotes(t *testing.T) {
	t.Parallel()
	w := open(t, "duckdb://"+createDatabase(t, shop+"; CREATE VIEW wide AS SELECT o.* FROM orders o JOIN lines ON id = order_id"))
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	const joined = " FROM Orders o JOIN lines l ON l.order_id = o.id "
	for sql, want := range map[string]string{
		"SELECT region, sum(o.Total)," + joined + "GROUP BY ALL ORDER BY ALL":    "done fan_out",
		joined + "SELECT sum(total) WHERE placed > today() - INTERVAL 900 MONTH": "done fan_out",
		"SELECT region, sum(units)" + joined + "GROUP BY ALL":                    "done",
		"SELECT sum(total) FROM wide":                                            "done fan_out",
		"FROM orders WHERE region = 'north'":                                     "done no_such_value",
		"SELECT id / 2 FROM orders":                                              "done",
		"SELECT * EXCLUDE (id) FROM orders":                                      "skipped",
	} {
		query := w.try(sql)
		require.Nil(t, query.Error, sql)
		sqlcheck.Check(t.Context(), &query, sqlcheck.Sources{
			Catalog: func() sqlcheck.Catalog { return tableList(tables) }, Warehouse: w,
		})
		got := string(query.Checks)
		for _, note := range query.Notes {
			got += " " + note.Code
		}
		assert.Equal(t, want, got, "%s: %s", sql, query.ChecksReason)
	}
}
