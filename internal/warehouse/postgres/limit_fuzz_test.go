package postgres

import (
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/require"

	"analyst/internal/sqltree"
	"analyst/internal/warehouse/postgres/guard"
)

// FuzzRowLimit checks that the limit lands on the whole statement, and that nothing else changes.
func FuzzRowLimit(f *testing.F) {
	f.Add("; (SELECT 'é' FROM t ORDER BY 1 LIMIT 50000) OFFSET 1 -- LIMIT 1")
	f.Add("WITH a AS (SELECT 1 LIMIT ALL) TABLE a UNION VALUES (1) FETCH FIRST 20000 ROWS ONLY")
	f.Add("SELECT OFFSET 1 FOR READ ONLY")
	withoutLimit := func(t *testing.T, sql string) (rest string, count *pg.Node) {
		query, err := sqltree.Parse(sql)
		require.NoError(t, err, sql)
		count = query.Select.GetLimitCount()
		query.Select.LimitCount, query.Select.LimitOption = nil, pg.LimitOption_LIMIT_OPTION_COUNT
		node := &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query.Select}}
		rest, _ = pg.Deparse(&pg.ParseResult{Stmts: []*pg.RawStmt{{Stmt: node}}})
		return rest, count
	}
	f.Fuzz(func(t *testing.T, sql string) {
		statement, err := guard.Admit(sql)
		if err != nil || len(sql) > sqltree.MaxTokens/2 {
			return
		}
		sent, limited := withRowLimit(statement)
		want, _ := withoutLimit(t, sql)
		got, count := withoutLimit(t, sent)
		require.Equal(t, want, got)
		if limited {
			require.NotNil(t, count.GetAConst().GetIval(), sent)
			require.LessOrEqual(t, int(count.GetAConst().GetIval().GetIval()), rowLimit)
		}
	})
}
