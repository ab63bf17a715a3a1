package semantic_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	_ "analyst/internal/warehouse/postgres"
	_ "analyst/internal/warehouse/sqlite"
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
