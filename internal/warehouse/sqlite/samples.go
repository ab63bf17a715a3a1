package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/warehouse"
)

const (
	// sampleRows are read from each end of a table, since SQLite keeps no values in its statistics.
	sampleRows = 500
	// repetitiveRows is how many rows a value must fill on average for its column to count as repetitive.
	repetitiveRows = 10
)

// sample does what it can, since a table without a rowid has neither an estimate nor ends.
func (c connection) sample(ctx context.Context, t *analyst.Table) {
	var shortTexts []string
	counts := make([]map[string]int, len(t.Columns))
	for i, column := range t.Columns {
		counts[i] = map[string]int{}
		shortTexts = append(shortTexts, fmt.Sprintf("iif(typeof(%s) = 'text' AND octet_length(%[1]s) <= %d, %[1]s, NULL)",
			column.SQLName, warehouse.MaxSampleBytes))
	}
	read := 0
	count := func(row []driver.Value) {
		read++
		for i, value := range row {
			if text, ok := value.(string); ok {
				counts[i][text]++
			}
		}
	}

	from := "SELECT " + strings.Join(shortTexts, ", ") + " FROM " + t.SQLName
	_ = c.each(ctx, fmt.Sprintf("%s LIMIT %d", from, sampleRows), count)
	t.RowEstimate = new(int64(read))
	if read == sampleRows {
		t.RowEstimate = c.estimateRows(ctx, t)
		_ = c.each(ctx, fmt.Sprintf("%s ORDER BY rowid DESC LIMIT %d", from, sampleRows), count)
	}
	for i := range t.Columns {
		samplesOf(counts[i], read).Describe(t, &t.Columns[i])
	}
}

// estimateRows relies on rowids that start at 1 being dense, as they usually are. Others say nothing of the rows.
func (c connection) estimateRows(ctx context.Context, t *analyst.Table) (estimate *int64) {
	lastRowid := fmt.Sprintf(
		"SELECT max(rowid) FROM %s WHERE (SELECT rowid FROM %[1]s ORDER BY rowid LIMIT 1 OFFSET %d) <= %d",
		t.SQLName, sampleRows-1, 2*sampleRows)
	_ = c.each(ctx, lastRowid, func(row []driver.Value) {
		if last, ok := row[0].(int64); ok {
			estimate = &last
		}
	})
	return estimate
}

func samplesOf(counts map[string]int, rows int) *warehouse.Samples {
	commonestFirst := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	samples := &warehouse.Samples{Repetitive: len(counts) < rows/repetitiveRows}
	if !samples.AddDates(commonestFirst) {
		samples.AddTexts(commonestFirst, nil)
	}
	return samples
}
