package remote

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"analyst"
	"analyst/internal/warehouse"
)

// Encoder is an Engine whose library gives some values in a form of its own. Encode returns any other as it is.
type Encoder interface {
	Encode(value any, column analyst.Column) any
}

// gathering is a result as it is read.
type gathering struct {
	pool    *Pool
	columns []analyst.Column
	kept    warehouse.Collector
	rows    int
}

func (g *gathering) read(ctx context.Context, rows *sql.Rows) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	for _, columnType := range types {
		column := g.pool.engine.Describe(columnType)
		column.Name = analyst.Storable(columnType.Name())
		g.columns = append(g.columns, column)
	}

	encoder, _ := g.pool.engine.(Encoder)
	cells := make([][]byte, len(types))
	return eachRow(rows, len(types), func(values []any) error {
		for i, value := range values {
			if encoder != nil && value != nil {
				value = encoder.Encode(value, g.columns[i])
			}
			cells[i] = cellText(value, g.columns[i], g.pool.config.Timezone)
		}
		if g.kept.Add(ctx, cells) {
			g.rows++
			return nil
		}
		return errEnough
	})
}

func eachRow(rows *sql.Rows, width int, visit func(values []any) error) error {
	values, targets := make([]any, width), make([]any, width)
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Record is a row of one of a driver's own statements, by its columns' names in lower case. It leaves out NULLs.
type Record map[string]string

// Records reads rows as records.
func Records(visit func(Record)) Reader {
	return func(rows *sql.Rows) error {
		names, err := rows.Columns()
		if err != nil {
			return err
		}
		return eachRow(rows, len(names), func(values []any) error {
			record := Record{}
			for i, value := range values {
				if text := cellText(value, analyst.Column{Kind: analyst.KindText}, time.UTC); text != nil {
					record[strings.ToLower(names[i])] = analyst.Storable(string(text))
				}
			}
			visit(record)
			return nil
		})
	}
}

// Count returns nil unless a column holds a number.
func (r Record) Count(name string) *int64 {
	count, err := strconv.ParseFloat(r[name], 64)
	if err != nil || math.IsNaN(count) {
		return nil
	}
	return new(int64(count))
}

// Instant is a timestamp with a time zone. A plain time.Time is one without.
type Instant time.Time

// Binary is bytes that are no text.
type Binary []byte

// cellText writes a value as PostgreSQL would, or returns nil for NULL.
func cellText(value any, column analyst.Column, zone *time.Location) []byte {
	text := []byte{}
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return append(text, value...)
	case string:
		return append(text, value...)
	case Binary:
		return hex.AppendEncode([]byte(`\x`), value)
	case int64:
		return strconv.AppendInt(text, value, 10)
	case float32:
		return floatText(float64(value), 32)
	case float64:
		return floatText(value, 64)
	case time.Time:
		return value.AppendFormat(text, layoutOf(column.Kind))
	case Instant:
		stamp := time.Time(value).In(zone).Format(layoutOf(column.Kind) + "-07:00")
		return append(text, strings.TrimSuffix(stamp, ":00")...)
	}
	if encoded, err := json.Marshal(value); err == nil {
		return encoded
	}
	return fmt.Append(text, value)
}

func layoutOf(kind analyst.Kind) string {
	const fraction = ".999999999"
	switch kind {
	case analyst.KindDate:
		return time.DateOnly
	case analyst.KindTime:
		return time.TimeOnly + fraction
	default:
		return time.DateTime + fraction
	}
}

// A float outside this range is written with an exponent.
const smallestPlain, largestPlain = 1e-4, 1e15

func floatText(value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsInf(value, 1):
		return []byte("Infinity")
	case math.IsInf(value, -1):
		return []byte("-Infinity")
	case size != 0 && (size < smallestPlain || size >= largestPlain):
		return strconv.AppendFloat(nil, value, 'e', -1, bits)
	}
	return strconv.AppendFloat(nil, value, 'f', -1, bits)
}
