package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

// PostgreSQL happens to keep a subquery's order, so this looks at what the server is sent.
func TestAStatementsOrderStaysOutermost(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, "CREATE FUNCTION sent() RETURNS text LANGUAGE sql AS 'SELECT current_query()'")
	w := open(t, reader)
	const ordered = "SELECT sent() ORDER BY 1"
	for sql, want := range map[string]string{
		ordered + " -- end":                            ordered + " -- end\nLIMIT 10001",
		"(" + ordered + ") OFFSET 0;":                  "(" + ordered + ") OFFSET 0\nLIMIT 10001",
		ordered + " LIMIT 5":                           ordered + " LIMIT 5",
		ordered + " FETCH FIRST ROW ONLY":              ordered + " FETCH FIRST ROW ONLY",
		";/* é */" + ordered + " LIMIT 50000 OFFSET 0": "/* é */" + ordered + " LIMIT 10001 OFFSET 0",
		"(" + ordered + " limit all)":                  "(" + ordered + " limit 10001)",
	} {
		assert.Equal(t, want, cell(t, w, sql))
	}
}

func TestEveryKindOfLimitIsCapped(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, "")
	w := open(t, reader+"&pool_max_conns=1")
	const (
		endless  = "SELECT generate_series(1, 100000000000) AS n "
		backward = "SELECT n FROM generate_series(1, 20000) AS n ORDER BY n DESC "
	)
	for sql, first := range map[string]string{
		endless + "OFFSET 2": "3", endless + "LIMIT NULL": "1", endless + "LIMIT 99999999999": "1",
		endless + "LIMIT 1e10": "1", endless + "LIMIT (SELECT 100000 * 100000::bigint)": "1",
		endless + "LIMIT '9999999999'": "1",
		backward:                       "20000", backward + "FETCH FIRST 15000 ROWS ONLY": "20000", backward + "LIMIT 2 * 7000": "20000",
		"SELECT 7 FROM generate_series(1, 20000) ORDER BY 1 FETCH FIRST 1 ROW WITH TIES": "7",
	} {
		query := run(t, w, sql)
		require.Nil(t, query.Error, sql)
		assert.Equal(t, "more than 10000 rows", query.CountRows(), sql)
		assert.Equal(t, first, *query.Rows[0][0], sql)
	}
	assert.Equal(t, "10000 rows", new(run(t, w, backward+"LIMIT 10000")).CountRows())
	assert.Equal(t, "6 rows", new(run(t, w, backward+"LIMIT 2 * 3")).CountRows())
}
