package semantic_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/semantic"
	"analyst/internal/semantic/semantictest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t testing.TB, url string) warehouse.Warehouse {
	opened, err := warehouse.Open(warehouse.Config{Name: "default", URL: url, Timezone: time.UTC, Timeout: 5 * time.Minute})
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	return opened
}

func onPostgres(t testing.TB, sql string) warehouse.Warehouse {
	reader, _ := testenv.Warehouse(t, sql)
	return open(t, reader)
}

// onBoth runs a test on PostgreSQL and on SQLite.
func onBoth(t *testing.T, sql string, test func(t *testing.T, on warehouse.Warehouse)) {
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, onPostgres(t, sql))
	})
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, open(t, testenv.SQLite(t, sql)))
	})
}

func compile(t testing.TB, layer *semantic.Layer, asked string) semantic.Statement {
	t.Helper()
	statement, err := layer.Compile(semantictest.Query(t, asked))
	require.NoError(t, err)
	return statement
}

func number(t testing.TB, cell *string) float64 {
	t.Helper()
	if cell == nil {
		return 0
	}
	value, err := strconv.ParseFloat(*cell, 64)
	require.NoError(t, err)
	return value
}

// expect checks the rows of each query, which are given as one line with ; between them.
func expect(t *testing.T, on warehouse.Warehouse, layer *semantic.Layer, rows map[string]string) {
	t.Helper()
	for asked, want := range rows {
		assert.Equal(t, want, strings.Join(semantictest.Ask(t, on, layer, semantictest.Query(t, asked)), "; "), asked)
	}
}

func expectRefusals(t *testing.T, layer *semantic.Layer, refusals map[string]string) {
	t.Helper()
	for asked, want := range refusals {
		_, err := layer.Compile(semantictest.Query(t, asked))
		assert.ErrorContains(t, err, want, asked)
		assert.Equal(t, analyst.CodeInvalid, analyst.CodeOf(err), asked)
	}
}
