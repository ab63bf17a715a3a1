package sqlcheck_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/sqltree"
	"analyst/internal/testing/testenv"
)

// chain is a WITH of depth queries, each of which reads the one before as from says.
func chain(depth int, columns, from string) string {
	sql := "WITH c0 AS (SELECT id, total FROM t)"
	for i := 1; i <= depth; i++ {
		sql += fmt.Sprintf(", c%d AS (SELECT %s FROM %s)", i, columns, strings.ReplaceAll(from, "PREVIOUS", fmt.Sprint("c", i-1)))
	}
	return sql + fmt.Sprintf(" SELECT sum(total) FROM c%d", depth)
}

func repeated(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i+1))
	}
	return strings.Join(parts, separator)
}

// costly are statements within the guard's limits that a careless analysis would take very long over.
var costly = map[string]string{
	"self-joins":           chain(26, "*", "PREVIOUS a JOIN PREVIOUS b USING (id, total)"),
	"doubled stars":        chain(60, "*, *", "PREVIOUS"),
	"doubled expressions":  chain(150, "total + total AS total", "PREVIOUS"),
	"divisions":            "SELECT " + repeated(1900, "id", "/") + " FROM t",
	"grouped divisions":    "SELECT id" + strings.Repeat("/2", 1900) + " FROM t GROUP BY 1",
	"many groups":          "SELECT " + repeated(450, "id/#", ",") + " FROM t GROUP BY " + repeated(450, "id/#", ","),
	"nested comparisons":   "SELECT 1 FROM t WHERE " + strings.Repeat("id = (", 900) + "1" + strings.Repeat(")", 900),
	"a long list":          "SELECT 1 FROM t WHERE id" + strings.Repeat("+1", 900) + " IN (" + repeated(900, "#", ",") + ")",
	"many sums and tables": "SELECT " + repeated(250, "sum(t#.total)", ",") + " FROM " + repeated(600, "t t#", ","),
	"a sum of terms":       "SELECT sum(" + repeated(450, "a.id+b.id", "+") + ") FROM t a, t b",
	"nested subqueries":    strings.Repeat("SELECT sum(id) / (", 300) + "SELECT 1" + strings.Repeat(") FROM t GROUP BY 1", 300),
}

// checkBlindly checks a statement with no warehouse behind it.
func checkBlindly(ctx context.Context, sql string) analyst.Query {
	query := analyst.Query{SQL: sql, Tables: []string{"s.t"}, Columns: []analyst.Column{{}}}
	sqlcheck.Check(ctx, &query, sqlcheck.Sources{Catalog: func() sqlcheck.Catalog { return anyTable{} }, Warehouse: tooSlow{}})
	return query
}

func TestCostlyStatementsTakeLittleMemory(t *testing.T) {
	for name, sql := range costly {
		_, err := sqltree.Parse(sql)
		require.NoError(t, err, name)
		assert.Less(t, testenv.AllocatedMegabytes(func() { checkBlindly(t.Context(), sql) }), 50.0, name)
	}
}

func TestAChainOfSelfJoinsIsStillChecked(t *testing.T) {
	sql := strings.Replace(chain(26, "*", "PREVIOUS a JOIN PREVIOUS b USING (id, total)"), "sum(total)", "id / total", 1)
	assert.Len(t, checkBlindly(t.Context(), sql).Notes, 1)
}

func TestACancelStopsTheChecks(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	require.NotEmpty(t, checkBlindly(ctx, costly["divisions"]).Notes)
	cancel()
	stopped := checkBlindly(ctx, costly["divisions"])
	assert.Empty(t, stopped.Notes)
	assert.Equal(t, "Only partly checked: the checks were stopped.", stopped.ChecksWarning())
}

func TestAStatementThatUsesUpTheEffortIsPartlyChecked(t *testing.T) {
	query := checkBlindly(t.Context(), costly["doubled stars"])
	assert.Equal(t, "Only partly checked: the statement is too intricate to check in full.", query.ChecksWarning())
}

func BenchmarkLimitsOfNotes(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(costly)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				checkBlindly(b.Context(), costly[name])
			}
		})
	}
}
