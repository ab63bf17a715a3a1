package mysql

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/warehouse/warehousetest"
)

var guardCases = warehousetest.GuardCases{
	Admitted: []string{
		"SELECT 1;", "(SELECT 1) UNION (SELECT 2)", "TABLE t", "SELECT 1--1",
		"WITH RECURSIVE a (n) AS (SELECT 1), b AS (SELECT 2) SELECT * FROM a # into",
		"SELECT `into`, \"for update\", 'a@b; it\\'s /*! into */' FROM t -- sleep(1)",
		"SELECT replace(a, 'x', ''), insert(a, 1, 2, 'x'), sleep, j->>'$.a' FROM t",
	},
	Refused: map[string]string{
		"DROP TABLE t":                                "only a query",
		"SET SESSION TRANSACTION READ WRITE":          "only a query",
		"SET STATEMENT max_statement_time=0 FOR DO 1": "only a query",
		"WITH a AS (SELECT 1) UPDATE t SET b = 1":     "only a query",
		"CALL p()":                                        "only a query",
		"SELECT 1--1; DROP TABLE t":                       "one statement",
		`SELECT '\\'; DROP TABLE t -- '`:                  "one statement",
		`SELECT "a\"; DROP TABLE t -- "`:                  "one statement",
		"SELECT 1 /*! INTO OUTFILE 'x' */":                "instruction",
		"SELECT 1 /*M!100100 , sleep(9) */":               "instruction",
		"SELECT /*+ MAX_EXECUTION_TIME(99999999) */ 1":    "instruction",
		"SELECT 1 INTO OUTFILE 'x'":                       "INTO",
		"SELECT 1.0into dumpfile 'x'":                     "INTO",
		"SELECT 1e0into outfile 'x'":                      "INTO",
		"SELECT @a := 1":                                  "variable",
		"SELECT * FROM (SELECT * FROM t FOR/**/UPDATE) u": "locks",
		"SELECT * FROM t LOCK IN SHARE MODE":              "locks",
		"SELECT NEXT VALUE FOR s":                         "writes",
		"SELECT `SLEEP` (1)":                              "SLEEP",
		"SELECT load_file('/etc/passwd')":                 "load_file",
		"SELECT get_lock('a', 1)":                         "get_lock",
		"SELECT info FROM information_schema.processlist": "processlist",
		"SELECT * FROM `performance_schema` . threads":    "performance_schema",
		"SELECT 'a' || 'b'":                               "concat",
	},
}

func TestTheGuard(t *testing.T) { guardCases.Test(t, guard) }

func FuzzGuard(f *testing.F) {
	guardCases.Fuzz(f, guard, "INTO OUTFILE 'x'", "/*! , 1 */", ", sleep(1)")
}

func TestURLsAreReadAsOtherClientsWriteThem(t *testing.T) {
	for _, url := range []string{
		"mysql://me:p@ss@127.0.0.1:3306/shop?charset=utf8mb4",
		"mysql://127.0.0.1/shop?user=me&password=p@ss&useSSL=false&serverTimezone=UTC",
		"mysql://me:p%40ss@tcp(127.0.0.1:3306)/shop?parseTime=true&tls=skip-verify",
	} {
		parsed, err := parseURL(url)
		require.NoError(t, err, url)
		got := parsed.client
		assert.Equal(t, []string{"me", "p@ss", "127.0.0.1:3306", "shop"},
			[]string{got.User, got.Passwd, got.Addr, got.DBName})
	}

	for parameter, says := range map[string]string{
		"multiStatements=true": "multiStatements is not known", "allowAllFiles=true": "allowAllFiles is not known",
		"ssl-mode=maybe": "ssl-mode must be", "ssl_ca=/nowhere": "sslrootcert must be", "pool_max_conns=0": "above 0",
	} {
		_, err := parseURL("mysql://me:swordfish@127.0.0.1/shop?" + parameter)
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "swordfish")
	}
}
