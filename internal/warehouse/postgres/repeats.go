package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"analyst"
)

// largeTable is the size from which a table's repeats are loaded. Whoever cares can afford to read a smaller one.
const largeTable = 1000

// loadRepeats reads n_distinct, which ANALYZE sets to minus the share of rows that are not NULL if it met no value
// twice. Of a table with children or partitions, only the statistics over all of them count.
func (c *catalog) loadRepeats(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT c.oid, attname, most_common_freqs IS NULL AND abs(n_distinct + 1 - null_frac) < 1e-6
		FROM pg_class c
		JOIN pg_namespace n ON n.oid = relnamespace
		JOIN pg_stats ON schemaname = nspname AND tablename = relname AND inherited = relhassubclass
		WHERE c.oid >= 16384 AND reltuples >= $1 AND NOT relispartition AND n_distinct <> 0`, largeTable)
	var oid uint32
	var name string
	var distinct bool
	_, err := pgx.ForEachRow(rows, []any{&oid, &name, &distinct}, func() error {
		table := c.relations[oid]
		if table == nil || table.shownAs != table || table.rowSecurity || table.Column(name) == nil {
			return nil
		}
		table.Column(name).Repeats = analyst.RepeatsSeen
		if distinct {
			table.Column(name).Repeats = analyst.RepeatsNever
		}
		return nil
	})
	return err
}
