package warehouse

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
)

const (
	// A column with up to fewValues known values has them all shown. Of more, only topValues are, and only if
	// repeated values fill most rows: a name that happens to occur twice is not typical of its column.
	fewValues     = 20
	topValues     = 4
	maxSamples    = 100
	maxValueBytes = 60
)

// columnValues are the values of a text or date column that ANALYZE happened to keep.
type columnValues struct {
	frequent, others []string
	repetitive       bool
	earliest, latest string
}

// loadStatistics relies on pg_stats to hide unreadable columns, and on the relations' shownAs for the rest.
func (c *catalog) loadStatistics(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT schemaname, tablename, s.attname, typcategory = 'D',
			coalesce((SELECT sum(share) FROM unnest(most_common_freqs) AS share) > (1 - null_frac) / 2, false),
			(most_common_vals::text::text[])[1:100],
			CASE WHEN typcategory = 'D' THEN ARRAY[bounds[1], bounds[cardinality(bounds)]] ELSE bounds[1:101] END
		FROM pg_stats s
		JOIN pg_namespace n ON nspname = schemaname
		JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
		JOIN pg_attribute a ON attrelid = c.oid AND a.attname = s.attname
		JOIN pg_type t ON t.oid = atttypid AND typcategory IN ('S', 'D'),
		LATERAL (SELECT histogram_bounds::text::text[] AS bounds OFFSET 0) AS histogram
		WHERE c.oid >= 16384 AND avg_width <= $1
		ORDER BY inherited DESC, c.oid`, maxValueBytes)
	var name [2]string
	var column string
	var isDate, repetitive bool
	var frequent, others []*string
	_, err := pgx.ForEachRow(rows, []any{&name[0], &name[1], &column, &isDate, &repetitive, &frequent, &others}, func() error {
		source := c.byName[name]
		if source == nil || source.shownAs == nil || source.shownAs.rowSecurity {
			return nil
		}
		values := source.shownAs.valuesOf(column)
		if isDate {
			values.addDates(slices.Concat(frequent, others))
		} else {
			values.repetitive = values.repetitive || repetitive
			values.frequent, values.others = addTexts(values.frequent, frequent), addTexts(values.others, others)
		}
		return nil
	})
	return err
}

func (r *relation) valuesOf(column string) *columnValues {
	if r.values == nil {
		r.values = map[string]*columnValues{}
	}
	if r.values[column] == nil {
		r.values[column] = &columnValues{}
	}
	return r.values[column]
}

func (v *columnValues) addDates(values []*string) {
	for _, value := range values {
		if value == nil || len(*value) < len(time.DateOnly) {
			continue
		}
		day := (*value)[:len(time.DateOnly)]
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			continue // A time of day, or infinity.
		}
		if v.earliest == "" || day < v.earliest {
			v.earliest = day
		}
		v.latest = max(v.latest, day)
	}
}

func addTexts(known []string, values []*string) []string {
	merging := len(known) > 0 // One row of statistics has no repeats, but a table's partitions do.
	for _, value := range values {
		if value == nil || len(*value) > maxValueBytes || len(known) == maxSamples {
			continue
		}
		if !merging || !slices.Contains(known, *value) {
			known = append(known, *value)
		}
	}
	return known
}

func (r *relation) showValues() {
	for i := range r.Columns {
		if column := &r.Columns[i]; r.values[column.Name] != nil && !column.HoldsCredentials() {
			r.values[column.Name].show(column)
		}
	}
}

func (v *columnValues) show(column *analyst.TableColumn) {
	column.Earliest, column.Latest = v.earliest, v.latest
	all := slices.Concat(v.frequent, slices.DeleteFunc(v.others, func(value string) bool { return slices.Contains(v.frequent, value) }))
	shown := len(all)
	if shown > fewValues {
		if shown = 0; v.repetitive {
			shown = min(topValues, len(v.frequent))
		}
	}
	if strings.HasPrefix(column.Type, "character(") {
		for i := range all {
			all[i] = strings.TrimRight(all[i], " ") // The padding counts in no comparison.
		}
	}
	column.CommonValues, column.Samples = all[:shown:shown], all[shown:]
}
