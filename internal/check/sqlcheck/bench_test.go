package sqlcheck_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/testenv"
)

const salesKeys = `
	ALTER TABLE sale ADD PRIMARY KEY (id); ALTER TABLE store ADD PRIMARY KEY (id);
	ALTER TABLE customer ADD PRIMARY KEY (id); ALTER TABLE store_version ADD PRIMARY KEY (id, version)`

var salesQueries = []struct{ name, sql, code string }{
	{"small dimension", "SELECT region, sum(amount), count(*) FROM sale JOIN store s ON s.id = store GROUP BY 1", ""},
	{"large dimension", "SELECT segment, sum(amount) FROM sale JOIN customer c ON c.id = customer GROUP BY 1", ""},
	{"filtered dimension", "SELECT sum(amount) FROM sale JOIN store_version v ON v.id = store WHERE version > 1", ""},
	{"one day", "SELECT region, sum(amount) FROM sale JOIN store s ON s.id = store WHERE day = '2025-03-01' GROUP BY 1", ""},
	{"one day, large dimension", "SELECT sum(amount) FROM sale JOIN customer c ON c.id = customer WHERE day = '2025-03-01'", ""},
	{"one day, expression", "SELECT sum(amount) FROM sale JOIN store s ON s.id + 0 = store WHERE day = '2025-03-01'", ""},
	{"one day, sampled", "SELECT sum(amount) FROM sale JOIN customer c ON c.id + 0 = customer WHERE day = '2025-03-01'", ""},
	{"by month", "SELECT date_trunc('month', day), sum(amount) FROM sale GROUP BY 1", sqlcheck.PartialPeriod},
	{"doubled", "SELECT sum(amount) FROM sale JOIN store_version v ON v.id = store", sqlcheck.FanOut},
	{"doubled far apart", "SELECT sum(amount) FROM sale JOIN shipment ON sale = id", sqlcheck.FanOut},
}

// BenchmarkNotesOnFiveMillionRows reports the probes' time as a share of the query's, with nothing learnt before.
func BenchmarkNotesOnFiveMillionRows(b *testing.B) {
	reader, admin := testenv.Warehouse(b, sales(5_000_000))
	testenv.Exec(b, admin, "VACUUM")
	b.Run("no keys", func(b *testing.B) { measureChecks(b, open(b, reader)) })
	testenv.Exec(b, admin, salesKeys)
	b.Run("keys", func(b *testing.B) { measureChecks(b, open(b, reader)) })
}

func measureChecks(b *testing.B, w checked) {
	for _, c := range salesQueries {
		b.Run(c.name, func(b *testing.B) {
			queries, probes := &watched{Warehouse: w}, &watched{Warehouse: w}
			for b.Loop() {
				query, err := queries.Query(b.Context(), c.sql)
				require.NoError(b, err)
				sqlcheck.Check(b.Context(), &query, w.sources(probes))

				codes := ""
				for _, note := range query.Notes {
					codes += note.Code
				}
				assert.Equal(b, c.code, codes)
				assert.Equal(b, analyst.ChecksDone, query.Checks, query.ChecksReason)
			}
			b.ReportMetric(float64(queries.took/time.Millisecond)/float64(b.N), "query-ms")
			b.ReportMetric(float64(probes.took)/float64(queries.took), "checks/query")
		})
	}
}
