package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"analyst"
	"analyst/internal/warehouse"
)

const (
	// sampleRows are read from each end of a table, since SQLite keeps no values in its statistics.
	sampleRows = 500
)

// columnValues are those met in the sampled rows of one column.
type columnValues struct {
	texts   map[string]int
	numbers []float64
	// hasLong says that a blob or a long text was passed over.
	hasLong bool
}

func (v *columnValues) add(value driver.Value) {
	switch value := value.(type) {
	case string:
		v.texts[value]++
	case int64:
		v.numbers = append(v.numbers, float64(value))
	case float64:
		v.numbers = append(v.numbers, value)
	case []byte:
		v.hasLong = true
	}
}

// sample does what it can, since a table without a rowid has neither an estimate nor ends.
func (c connection) sample(ctx context.Context, t *analyst.Table) {
	var shortValues []string
	seen := make([]columnValues, len(t.Columns))
	for i, column := range t.Columns {
		seen[i].texts = map[string]int{}
		shortValues = append(shortValues,
			fmt.Sprintf("iif(octet_length(%s) > %d, x'00', %[1]s)", column.SQLName, warehouse.MaxSampleBytes))
	}
	read := 0
	count := func(row []driver.Value) {
		read++
		for i, value := range row {
			seen[i].add(value)
		}
	}

	from := "SELECT " + strings.Join(shortValues, ", ") + " FROM " + t.SQLName
	err := c.each(ctx, fmt.Sprintf("%s LIMIT %d", from, sampleRows), count)
	everyRow := err == nil && read < sampleRows
	if everyRow {
		t.RowEstimate = new(int64(read))
	}
	if read == sampleRows {
		t.RowEstimate = c.estimateRows(ctx, t)
		_ = c.each(ctx, fmt.Sprintf("%s ORDER BY rowid DESC LIMIT %d", from, sampleRows), count)
	}
	for i := range t.Columns {
		column := &t.Columns[i]
		samplesOf(seen[i], read, everyRow).Describe(t, column)
		column.Stored = describeStored(t, column, seen[i])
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

func samplesOf(seen columnValues, rows int, everyRow bool) *warehouse.Samples {
	texts := warehouse.CommonestFirst(seen.texts)
	samples := &warehouse.Samples{Repetitive: warehouse.IsRepetitive(len(texts), rows)}
	if samples.AddDates(texts) {
		return samples
	}
	samples.AddTexts(texts, nil)
	if everyRow && !seen.hasLong && len(seen.numbers) == 0 {
		samples.Distinct, samples.Rows = len(texts), rows
	}
	return samples
}
