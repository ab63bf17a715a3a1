package snowflake

import (
	"testing"

	"analyst/internal/warehouse/warehousetest"
)

var guardCases = warehousetest.GuardCases{
	Admitted: []string{
		"SELECT 1;", "SELECT $1, v:a.b[0]::string, $$it's; ->>$$, 'it\\'s; @' FROM t // system$wait(1)",
		"SELECT * FROM t, LATERAL FLATTEN(input => v) QUALIFY row_number() OVER (ORDER BY a) = 1",
		"SELECT seq4() FROM TABLE(GENERATOR(ROWCOUNT => 9)) WHERE 1 != 2",
		"SELECT * FROM snowflake_sample_data.tpch_sf1.nation",
	},
	Refused: map[string]string{
		"BEGIN DELETE FROM t END":                                "only a query",
		"EXECUTE IMMEDIATE $$DROP TABLE t$$":                     "only a query",
		"USE ROLE accountadmin":                                  "only a query",
		"PUT 'file:///etc/passwd' @~":                            "only a query",
		"WITH p AS PROCEDURE () RETURNS int AS $$ 1 $$ CALL p()": "only a query",
		"WITH a AS (SELECT 1) CALL p()":                          "only a query",
		"SELECT 1 ->> DROP TABLE t":                              "chains",
		"SELECT $$'$$; DROP TABLE t // '":                        "one statement",
		"SELECT SYSTEM$CANCEL_ALL_QUERIES(1)":                    "SYSTEM$CANCEL_ALL_QUERIES",
		`SELECT "SYSTEM$WAIT"(9)`:                                "SYSTEM$WAIT",
		"SELECT identifier('system$wait')(9)":                    "identifier",
		"SELECT s.nextval":                                       "nextval",
		"SELECT $1 FROM @stage":                                  "stage",
		"SELECT * FROM TABLE(result_scan(-1))":                   "TABLE(…)",
		"SELECT * FROM TABLE(a_procedure())":                     "TABLE(…)",
		"SELECT * FROM TABLE('snowflake.account_usage.users')":   "TABLE(…)",
		"SELECT * FROM snowflake.account_usage.query_history":    "snowflake",
		"SELECT ai_complete('a', b) FROM t":                      "ai_complete",
		"SELECT a_model!predict(b) FROM t":                       "method",
	},
}

func TestTheGuard(t *testing.T) { guardCases.Test(t, guard) }

func FuzzGuard(f *testing.F) { guardCases.Fuzz(f, guard, "->> DROP TABLE t", ", system$wait(1)") }
