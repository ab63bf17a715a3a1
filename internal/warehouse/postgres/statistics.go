package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"analyst/internal/warehouse"
)

const (
	// distinctValues reads n_distinct, which when negative is a share of the rows. It is 0 if they are not counted.
	distinctValues = `round(CASE WHEN n_distinct >= 0 THEN n_distinct WHEN inherited AND relkind <> 'p' THEN 0
		ELSE -n_distinct * greatest(reltuples, 0) END)::bigint`
	// ANALYZE samples 300 rows for each unit of the statistics target. The count of a parent by inheritance leaves out
	// its children's rows.
	sampledEveryRow = `(relkind = 'p' OR NOT relhassubclass) AND reltuples BETWEEN 1 AND
		300 * coalesce(nullif(attstattarget, -1), current_setting('default_statistics_target')::int)`
)

// loadStatistics relies on pg_stats to hide unreadable columns, and on the relations' shownAs for the rest.
func (c *catalog) loadStatistics(ctx context.Context, conn *pgx.Conn) error {
	const statistics = `
		SELECT schemaname, tablename, s.attname, typcategory = 'D', typname = 'bpchar',
			coalesce((SELECT sum(share) FROM unnest(most_common_freqs) AS share) > (1 - null_frac) / 2, false),
			(most_common_vals::text::text[])[1:100],
			CASE WHEN typcategory = 'D' THEN ARRAY[bounds[1], bounds[cardinality(bounds)]] ELSE bounds[1:101] END,
			CASE WHEN inherited OR NOT relhassubclass THEN ` + distinctValues + ` ELSE 0 END,
			CASE WHEN ` + sampledEveryRow + ` THEN reltuples::bigint ELSE 0 END
		FROM pg_stats s
		JOIN pg_namespace n ON nspname = schemaname
		JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
		JOIN pg_attribute a ON attrelid = c.oid AND a.attname = s.attname
		JOIN pg_type t ON t.oid = atttypid AND typcategory IN ('S', 'D'),
		LATERAL (SELECT histogram_bounds::text::text[] AS bounds OFFSET 0) AS histogram
		WHERE c.oid >= 16384 AND avg_width <= $1
		ORDER BY inherited DESC, c.oid, attnum`
	var name [2]string
	var column string
	var isDate, padded, repetitive bool
	var frequent, others []*string
	var distinct, sampledRows int
	fields := []any{
		&name[0], &name[1], &column, &isDate, &padded, &repetitive, &frequent, &others, &distinct, &sampledRows,
	}
	return forEachTranslatable(ctx, conn, statistics, []any{warehouse.MaxSampleBytes}, fields, func() error {
		source := c.byName[name]
		if source == nil || source.shownAs == nil || source.shownAs.rowSecurity {
			return nil
		}
		samples := source.shownAs.samplesOf(column)
		if isDate {
			samples.AddDates(texts(slices.Concat(frequent, others), padded))
		} else {
			samples.Repetitive = samples.Repetitive || repetitive
			samples.AddTexts(texts(frequent, padded), texts(others, padded))
			if source == source.shownAs && distinct > 0 { // A partition's count is not its table's.
				samples.Distinct, samples.Rows = distinct, sampledRows
			}
		}
		return nil
	})
}

// texts leaves out NULLs, and the padding of a char(n), which counts in no comparison.
func texts(values []*string, padded bool) (kept []string) {
	for _, value := range values {
		switch {
		case value == nil:
		case padded:
			kept = append(kept, strings.TrimRight(*value, " "))
		default:
			kept = append(kept, *value)
		}
	}
	return kept
}

func (r *relation) samplesOf(column string) *warehouse.Samples {
	if r.samples == nil {
		r.samples = map[string]*warehouse.Samples{}
	}
	if r.samples[column] == nil {
		r.samples[column] = &warehouse.Samples{}
	}
	return r.samples[column]
}

func (r *relation) showSamples() {
	for i := range r.Columns {
		if samples := r.samples[r.Columns[i].Name]; samples != nil {
			samples.Describe(&r.Table, &r.Columns[i])
		}
	}
}
