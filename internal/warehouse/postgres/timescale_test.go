//go:build timescale

package postgres_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
)

func TestARealTimescaleDB(t *testing.T) {
	admin := os.Getenv("TIMESCALE_URL")
	require.NotEmpty(t, admin, "TIMESCALE_URL must be a superuser's login to an empty database")
	testenv.Exec(t, admin, `
		CREATE EXTENSION IF NOT EXISTS timescaledb;
		CREATE TABLE reading (at timestamptz, device text, value float8, PRIMARY KEY (device, at));
		SELECT create_hypertable('reading', 'at', chunk_time_interval => interval '1 day');
		INSERT INTO reading SELECT at, 'd' || n, n
			FROM generate_series(timestamptz '2025-01-01Z', '2025-02-09 23:00Z', '1 hour') at, generate_series(1, 3) n;
		ANALYZE reading`)
	t.Cleanup(func() { testenv.Exec(t, admin, "DROP TABLE reading") })
	reader := testenv.Login(t, admin, "GRANT SELECT ON reading TO {login}")

	tables := catalogOf(t, reader)
	require.Len(t, tables, 1)
	reading := tables["public.reading"]
	assert.EqualValues(t, 40*24*3, *reading.RowEstimate)
	assert.Equal(t, [][]string{{"device", "at"}}, reading.UniqueKeys)
	assert.ElementsMatch(t, []string{"d1", "d2", "d3"}, reading.Column("device").CommonValues)
	assert.Equal(t, "2025-02-09", reading.Column("at").Latest)

	w := open(t, reader)
	assert.Equal(t, "2025-02-09 00:00:00+00",
		cell(t, w, "SELECT time_bucket('1 day', at), last(value, at) FROM reading GROUP BY 1 ORDER BY 1 DESC"))
	assert.Equal(t, "2880", cell(t, w, "SELECT approximate_row_count('reading')"))
	assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(run(t, w, "SELECT drop_chunks('reading', now())").Error))

	filled := run(t, w, `SELECT time_bucket_gapfill('1 day', at), locf(avg(value)), interpolate(avg(value)) FROM reading
		WHERE at >= '2025-02-09' AND at < '2025-02-12' GROUP BY 1`)
	if cell(t, w, "SELECT current_setting('timescaledb.license')") == "apache" {
		assert.ErrorContains(t, filled.Error, "license", "that edition lacks them, but it is the server that says so")
	} else {
		assert.Equal(t, 3, filled.RowCount, filled.Error)
	}
}
