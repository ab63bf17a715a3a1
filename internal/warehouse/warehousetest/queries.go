package warehousetest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

func cellsLoseNothing(f *fixture) {
	assert.Equal(f, `[["9007199254740993","0.5","2025-03-01 10:00:00"]]`,
		f.rows("SELECT id, total, sold FROM sale; -- end"))
	assert.Equal(f, `[["",null],["EMEA","2025-03-01"]]`,
		f.rows(`SELECT region, "Joined On" FROM customer ORDER BY id DESC LIMIT 2`))
	assert.Equal(f, `[["é; 😀"]]`, f.rows("SELECT 'é; 😀'"))
	assert.Equal(f, `[]`, f.rows("SELECT * FROM large_sale"))
}

func columnsHaveKinds(f *fixture) {
	query := f.query(
		`SELECT s.id, c.id, total, region, "Joined On", sold FROM sale s JOIN customer c ON c.id = customer_id`)
	var described []string
	for _, column := range query.Columns {
		described = append(described, fmt.Sprintf("%s %s %t", strings.ToLower(column.Name), column.Kind, column.Whole))
	}
	assert.Equal(f, []string{
		"id number true", "id number true", "total number false", "region text false",
		"joined on date false", "sold timestamp false",
	}, described)
}

func queryNamesItsTables(f *fixture) {
	query := f.query("WITH s AS (SELECT * FROM sale) SELECT total, region FROM s JOIN customer c ON c.id = customer_id")
	assert.Equal(f, []string{f.qualified("customer"), f.qualified("sale")}, query.Tables)
}

func mistakeIsTheQuerys(f *fixture) {
	for sql, says := range map[string]string{
		"SELECT totl FROM sale": "totl", `SELECT "totl" FROM sale`: "totl", "SELECT * FROM sales": "sales",
		"SELECT 1 +* FROM": "syntax|unexpected token",
	} {
		query := f.try(sql)
		require.NotNil(f, query.Error, sql)
		assert.Equal(f, analyst.CodeQueryFailed, query.Error.Code, sql)
		assert.Regexp(f, says, strings.ToLower(query.Error.Message))
	}
}

func nothingIsWritten(f *fixture) {
	admit := f.warehouse.Dialect().Admit
	require.NoError(f, admit("SELECT 1"))
	for _, sql := range []string{
		"DELETE FROM sale", "SELECT 1; DELETE FROM sale", "SELECT 1\x00; DELETE FROM sale",
		"DROP TABLE sale", "-- nothing",
		"SELECT '" + strings.Repeat("x", analyst.MaxSQLBytes) + "'",
	} {
		assert.Error(f, admit(sql), "%.40q", sql)
		assert.Equal(f, analyst.CodeQueryRefused, analyst.CodeOf(f.try(sql).Error), "%.40q", sql)
	}
	assert.Equal(f, analyst.CodeQueryRefused, analyst.CodeOf(f.try("WITH a AS (SELECT 1) DELETE FROM sale").Error))
	assert.Equal(f, `[["1"]]`, f.rows("SELECT count(*) FROM sale"))
}

func resultsAreLimited(f *fixture) {
	assert.Equal(f, "10000 rows", new(f.query(f.Counting(10_000)+"SELECT n FROM numbers")).CountRows())

	many := f.query(f.Counting(20_000) + "SELECT n FROM numbers")
	assert.Equal(f, "more than 10000 rows", many.CountRows())
	assert.Len(f, many.Kept, analyst.MaxKeptRows)
	assert.Len(f, many.Rows, analyst.MaxShownRows)

	large := f.query(f.Counting(50) + "SELECT " + f.LongText(1<<20) + " FROM numbers")
	assert.Equal(f, "more than 8 rows", large.CountRows())

	tooLarge := f.try(fmt.Sprintf("SELECT %s, %[1]s", f.LongText(5<<20)))
	assert.ErrorContains(f, tooLarge.Error, "limit of 8 MiB")
	assert.Equal(f, `[["1"]]`, f.rows("SELECT 1"))
}

func endlessResultIsCutShort(f *fixture) {
	assert.Equal(f, "more than 10000 rows", new(f.query(f.Counting(countless)+"SELECT n FROM numbers")).CountRows())
	large := f.query(f.Counting(5000) + "SELECT " + f.LongText(1<<20) + " FROM numbers")
	assert.Equal(f, "more than 8 rows", large.CountRows())
}

func slowQueryTimesOut(f *fixture) {
	query, err := f.open(f.url, 50*time.Millisecond).Query(f.Context(), f.endless())
	require.NoError(f, err)
	assert.True(f, query.TimedOut)
	assert.ErrorContains(f, query.Error, "the limit is 50ms")
}

func contextLowersTheTimeout(f *fixture) {
	query, err := f.warehouse.Query(warehouse.WithStatementLimit(f.Context(), 50*time.Millisecond), f.endless())
	require.NoError(f, err)
	assert.True(f, query.TimedOut)
	assert.ErrorContains(f, query.Error, "the limit is 50ms")
}

func cancelStopsAQuery(f *fixture) {
	// More than there are connections, so none may be left taken.
	for range warehouse.DefaultConnections + 1 {
		ctx, cancel := context.WithTimeout(f.Context(), 20*time.Millisecond)
		_, err := f.warehouse.Query(ctx, f.endless())
		cancel()
		require.ErrorIs(f, err, context.DeadlineExceeded)
	}
	assert.Equal(f, `[["1"]]`, f.rows("SELECT 1"))
}

func badLoginIsRefused(f *fixture) {
	refused := f.open(f.RefusedURL(f.T), testenv.Patience)
	assert.Equal(f, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(refused.Check(f.Context())))
	_, err := refused.Query(f.Context(), "SELECT 1")
	assert.Equal(f, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err))
}

func resultIsChargedFor(f *fixture) {
	memory := budget.ForWorker(32 << 20)
	twoMegabytes := f.Counting(2) + "SELECT " + f.LongText(1<<20) + " FROM numbers"
	for _, want := range []error{nil, budget.ErrNoRoom} {
		ctx, release := budget.Gather(memory.For(f.Context(), "ana"))
		f.Cleanup(release)
		_, err := f.warehouse.Query(ctx, twoMegabytes)
		require.ErrorIs(f, err, want)
	}
	assert.InDelta(f, 2<<20, memory.Used(), 1000)
	assert.Equal(f, `[["1"]]`, f.rows("SELECT 1"))
}
