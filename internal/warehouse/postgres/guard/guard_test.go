package guard_test

import (
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse/postgres/guard"
)

func TestTablesLeaveOutWithQueries(t *testing.T) {
	for sql, want := range map[string][]sqltree.Name{
		`WITH t AS (SELECT 1) SELECT * FROM t, s.t`:                     {{Schema: "s", Name: "t"}},
		`WITH t AS (SELECT * FROM t) SELECT * FROM t`:                   {{Name: "t"}},
		`WITH RECURSIVE t AS (SELECT 1 UNION SELECT 1 FROM t) TABLE t`:  nil,
		`SELECT (WITH t AS (SELECT 1) TABLE t) FROM t`:                  {{Name: "t"}},
		`SELECT 1 FROM "A" JOIN b ON true WHERE EXISTS (SELECT FROM b)`: {{Name: "A"}, {Name: "b"}},
	} {
		statement, err := guard.Admit(sql)
		require.NoError(t, err, sql)
		assert.Equal(t, want, statement.Tables, sql)
	}
}

func TestRefusals(t *testing.T) {
	for name, sql := range map[string]string{
		"a NUL hides the rest":            "SELECT 1\x00; DROP TABLE t",
		"too long":                        "SELECT '" + strings.Repeat("x", analyst.MaxSQLBytes) + "'",
		"too deep":                        "SELECT " + strings.Repeat("1+", 30_000) + "1",
		"a lock in a subquery":            "SELECT (SELECT 1 FROM t FOR SHARE)",
		"a write in a nested WITH":        "SELECT * FROM (WITH x AS (UPDATE t SET a = 1 RETURNING *) TABLE x) y",
		"a catalog behind its own name":   "WITH pg_locks AS (TABLE pg_locks) TABLE pg_locks",
		"a catalog spelled in code point": `TABLE U&"pg_\0061uthid"`,
		"INTO in one arm of a union":      "SELECT 1 INTO t UNION SELECT 2",
	} {
		_, err := guard.Admit(sql)
		assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(err), name)
	}
}

func TestTheDeepestAdmittedNestingIsSurvived(t *testing.T) {
	for _, sql := range []string{
		"SELECT " + strings.Repeat("1+", sqltree.MaxTokens/2-1) + "1",
		"SELECT " + strings.Repeat("NOT ", sqltree.MaxTokens-2) + "true",
		strings.Repeat("SELECT (", sqltree.MaxTokens/3-1) + "SELECT 1" + strings.Repeat(")", sqltree.MaxTokens/3-1),
	} {
		if _, err := guard.Admit(sql); err != nil {
			assert.NotContains(t, err.Error(), "tokens", "the case should reach the parser")
		}
	}
}

func TestASyntaxErrorNamesItsPlace(t *testing.T) {
	_, err := guard.Admit("SELECT 'é'\nFROM t WHERE AND x")
	require.EqualError(t, err, `syntax error at or near "AND" (line 2, at: AND x)`)
	require.Equal(t, analyst.CodeQueryFailed, analyst.CodeOf(err))
}

// FuzzAdmit checks what is admitted against a second reading: wrapped in a subquery, it must still be
// one SELECT under the limit, with no writing node anywhere in the parser's JSON.
func FuzzAdmit(f *testing.F) {
	for _, sql := range []string{
		"SELECT 1;", "; SELECT 1 -- x", "SELECT 1) q; DELETE FROM t; --", "VALUES (1) /* ; */", "SELECT $a$;$a$, E'\\''",
		"WITH x AS (INSERT INTO t VALUES (1) RETURNING *) TABLE x", "SELECT (1::bigint).f, t.g FROM t FOR UPDATE",
		"(SELECT 1) UNION (SELECT 2) ORDER BY 1", "SELECT * INTO t FROM u",
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		statement, err := guard.Admit(sql)
		if err != nil {
			require.Contains(t, []analyst.Code{analyst.CodeQueryRefused, analyst.CodeQueryFailed}, analyst.CodeOf(err))
			return
		}
		wrapped := "SELECT * FROM (\n" + statement.Text + "\n) q LIMIT 7"
		tree, err := pg.Parse(wrapped)
		require.NoError(t, err)
		require.Len(t, tree.GetStmts(), 1)
		require.EqualValues(t, 7, tree.GetStmts()[0].GetStmt().GetSelectStmt().GetLimitCount().GetAConst().GetIval().GetIval())
		asJSON, err := pg.ParseToJSON(wrapped)
		require.NoError(t, err)
		require.NotRegexp(t, `[{,]"((Insert|Update|Delete|Merge)Stmt|intoClause|lockingClause)":`, asJSON)
	})
}

func TestTimescalesGapFillingIsAdmittedThoughVolatile(t *testing.T) {
	for _, name := range []string{"time_bucket_gapfill", "locf", "interpolate"} {
		assert.NoError(t, guard.Judge([]guard.Function{{Name: name, Volatile: true}}))
	}
	assert.Error(t, guard.Judge([]guard.Function{{Name: "drop_chunks", Volatile: true}}))
}
