package duckdb

import (
	"testing"

	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/sandbox"
)

// The child takes only one SELECT, by DuckDB's own binder, and so is the judge of what the guard lets through.
func FuzzGuard(f *testing.F) {
	for _, sql := range []string{
		"SELECT a FROM t; -- end", "SELECT 1; DELETE FROM t", "WITH w AS (DELETE FROM t RETURNING *) FROM w",
		`SELECT e'\''; DROP TABLE t; --'`, "SELECT $a$'$a$; DROP TABLE t; --'", "SELECT 1 /* /* */ ; DROP TABLE t */",
		"SELECT 1) AS x, (SELECT 2", "FROM t SELECT a, sum(a), GROUP BY ALL ORDER BY ALL", "PIVOT t ON a", "(FROM t)",
		"SELECT 1 --\r; DROP TABLE t", "WITH w AS (SELECT 1) INSERT INTO t FROM w", "SELECT nextval('s')", "FROM checkpoint()",
	} {
		f.Add(sql)
	}
	pool := sandbox.NewPool(budget.ForWorker(usualMemory))
	f.Cleanup(pool.Close)
	database := sandbox.Database{Setup: []string{"CREATE TABLE t (a integer); CREATE SEQUENCE s"}}

	f.Fuzz(func(t *testing.T, sql string) {
		standard(sql)
		statement, err := admit(sql)
		if err != nil {
			require.Contains(t, []analyst.Code{analyst.CodeQueryRefused, analyst.CodeQueryFailed}, analyst.CodeOf(err))
			return
		}
		child, err := pool.Borrow(t.Context(), database)
		require.NoError(t, err)
		defer child.Return()
		require.NoError(t, child.Open(t.Context(), database))
		if _, err := parse(t.Context(), child, statement); err != nil {
			require.NotEmpty(t, analyst.CodeOf(err), "%v", err)
			return
		}

		// With no rows asked for, nothing slow runs.
		err = child.Query(t.Context(), sandbox.Query{SQL: statement, MaxRows: -1}, func(sandbox.Reply) {})
		if err != nil {
			require.NotRegexp(t, `(?i)only a query that reads|multiple statements|read-only mode`, err.Error())
		}
	})
}
