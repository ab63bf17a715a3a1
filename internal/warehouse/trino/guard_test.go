package trino

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/warehouse/warehousetest"
)

var guardCases = warehousetest.GuardCases{
	Admitted: []string{
		"SELECT 1;", "VALUES 1, 2", "TABLE lake.sales.orders", `SELECT 'a\', "system" FROM t -- system.runtime`,
		"SELECT transform(ARRAY[1, 2], x -> x + 1), a || b FROM t CROSS JOIN UNNEST(c) AS u (d)",
		"SELECT * FROM TABLE(sequence(start => 1, stop => 9))", "SELECT * FROM mysql.shop.orders",
	},
	Refused: map[string]string{
		"INSERT INTO t VALUES 1":                                                     "only a query",
		"EXPLAIN ANALYZE DELETE FROM t":                                              "only a query",
		"CALL system.runtime.kill_query('a')":                                        "only a query",
		"SET SESSION query_max_run_time = '9d'":                                      "only a query",
		"EXECUTE IMMEDIATE 'DROP TABLE t'":                                           "only a query",
		"WITH SESSION query_max_run_time = '9d' SELECT 1":                            "only a query",
		"WITH FUNCTION f() RETURNS int RETURN 1 SELECT f()":                          "only a query",
		`SELECT '\'; DROP TABLE t -- '`:                                              "one statement",
		"SELECT * FROM TABLE(pg.system.query(query => 'DELETE FROM t RETURNING 1'))": "TABLE(…)",
		"SELECT * FROM TABLE(query('SELECT 1'))":                                     "TABLE(…)",
		`SELECT query FROM "System".runtime.queries`:                                 "System",
		"SELECT * FROM pg.pg_catalog.pg_stat_activity":                               "pg_catalog",
	},
}

func TestTheGuard(t *testing.T) { guardCases.Test(t, guard) }

func FuzzGuard(f *testing.F) {
	guardCases.Fuzz(f, guard, ", system.runtime.queries", ", TABLE(query('a'))")
}

func TestURLsAreReadAsOtherClientsWriteThem(t *testing.T) {
	for url, want := range map[string]string{
		"trino://me@127.0.0.1/Lake/sales":                          "http://127.0.0.1:8080",
		"trino://me:p@ss@127.0.0.1/lake/sales":                     "https://127.0.0.1:443",
		"trino://127.0.0.1:9000/lake/sales?user=me&SSL=true":       "https://127.0.0.1:9000",
		"trino://127.0.0.1:9000?catalog=lake&schema=sales&token=t": "https://127.0.0.1:9000",
	} {
		got, err := parseURL(url)
		require.NoError(t, err, url)
		assert.Equal(t, []string{want, "lake", "sales"}, []string{got.server, got.catalog, got.schema})
	}

	for url, says := range map[string]string{
		"trino://127.0.0.1/lake":                        "no user",
		"trino://me:swordfish@127.0.0.1/lake?ssl=false": "only over TLS",
		"trino://me@127.0.0.1/system":                   "describes the server",
		"trino://me@127.0.0.1/lake?max_scan=lots":       "such as 500GB",
	} {
		_, err := parseURL(url)
		assert.ErrorContains(t, err, says)
	}
}
