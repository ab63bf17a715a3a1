package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/warehouse"
)

// Reading lookup tables must not hold up a catalog. What is not read in time keeps the values of its statistics.
const (
	maxLookupsRead = 200
	lookupsTime    = time.Second
	lookupLimits   = "SET LOCAL lock_timeout = '20ms'; SET LOCAL statement_timeout = '250ms'; SAVEPOINT lookup"
)

// readLookups reads the values of small lookup tables. Most have no statistics, since autovacuum analyses a table only
// once 50 rows have changed.
func (c *catalog) readLookups(ctx context.Context, conn *pgx.Conn) error {
	lookups := c.possibleLookups()
	if len(lookups) == 0 {
		return nil
	}
	if _, err := conn.Exec(ctx, lookupLimits); err != nil {
		return err
	}

	end := time.Now().Add(lookupsTime)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*lookupsTime {
		end = time.Now().Add(time.Until(deadline) / 2)
	}
	for _, r := range lookups {
		if time.Now().After(end) {
			break
		}
		if r.readValues(ctx, conn) == nil {
			continue
		}
		// It is locked, slow or gone.
		if _, err := conn.Exec(ctx, "ROLLBACK TO lookup"); err != nil {
			return err
		}
	}
	return nil
}

// possibleLookups puts first those that a key refers to, and then the narrowest.
func (c *catalog) possibleLookups() (lookups []*relation) {
	references := map[string]int{}
	for _, r := range c.relations {
		for _, key := range r.ForeignKeys {
			references[key.Table]++
		}
		if r.shownAs == r && r.plain && !r.rowSecurity && len(r.textColumns()) > 0 && warehouse.MayBeLookup(&r.Table) {
			lookups = append(lookups, r)
		}
	}
	slices.SortFunc(lookups, func(a, b *relation) int {
		return cmp.Or(
			references[b.QualifiedName()]-references[a.QualifiedName()],
			len(a.Columns)-len(b.Columns),
			strings.Compare(a.SQLName, b.SQLName))
	})
	return lookups[:min(maxLookupsRead, len(lookups))]
}

// textColumns leaves out enums, whose values are known.
func (r *relation) textColumns() []analyst.TableColumn {
	return slices.DeleteFunc(slices.Clone(r.Columns), func(column analyst.TableColumn) bool {
		return column.Kind != analyst.KindText || column.AllValues
	})
}

// readValues replaces a table's samples with all its values, if it proves to be small.
func (r *relation) readValues(ctx context.Context, conn *pgx.Conn) error {
	columns := r.textColumns()
	var starts []string
	for _, column := range columns {
		starts = append(starts, fmt.Sprintf("pg_catalog.left(%s::text, %d)", column.SQLName, warehouse.MaxSampleBytes+1))
	}
	rows, _ := conn.Query(ctx, fmt.Sprintf("SELECT ARRAY[%s] FROM ONLY %s LIMIT %d",
		strings.Join(starts, ", "), r.SQLName, warehouse.LookupRows+1))
	read, err := pgx.CollectRows(rows, pgx.RowTo[[]*string])
	if err != nil || len(read) > warehouse.LookupRows {
		return err
	}

	for i, column := range columns {
		counts := map[string]int{}
		for _, row := range read {
			if row[i] != nil {
				counts[*row[i]]++
			}
		}
		samples := r.samplesOf(column.Name)
		*samples = warehouse.Samples{Distinct: len(counts), Rows: len(read)}
		samples.AddTexts(warehouse.CommonestFirst(counts), nil)
	}
	return nil
}
