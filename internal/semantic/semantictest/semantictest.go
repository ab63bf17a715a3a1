// Package semantictest runs compiled metrics on a warehouse, and compares the rows with those of other SQL.
package semantictest

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/semantic"
	"analyst/internal/warehouse"
)

// Bind reads a context file or a manifest, and joins it to a warehouse's tables.
func Bind(t testing.TB, on warehouse.Warehouse, file string) *semantic.Layer {
	t.Helper()
	context, err := contextfile.Parse([]byte(file), strings.HasPrefix(file, "{"))
	require.NoError(t, err)
	catalog, err := on.Catalog(t.Context())
	require.NoError(t, err)
	return knowledge.NewIndex(catalog, context).CompiledFor(on.Dialect()).Metrics
}

// Run runs SQL that must succeed, and whose result must be whole.
func Run(t testing.TB, on warehouse.Warehouse, sql string) analyst.Query {
	t.Helper()
	query, err := on.Query(t.Context(), sql)
	require.NoError(t, err)
	require.Nil(t, query.Error, sql)
	require.False(t, query.Truncated, sql)
	return query
}

// Ask compiles and runs a metric query, and returns its Lines.
func Ask(t testing.TB, on warehouse.Warehouse, layer *semantic.Layer, asked analyst.MetricQuery) []string {
	t.Helper()
	statement, err := layer.Compile(asked)
	require.NoError(t, err)
	return Lines(Run(t, on, statement.SQL), nil)
}

// Lines writes each row as text that is the same on every warehouse. With names, it has those columns in that order.
func Lines(query analyst.Query, names []string) []string {
	places := make([]int, len(query.Columns))
	for i := range places {
		places[i] = i
	}
	for i, name := range names {
		places[i] = slices.IndexFunc(query.Columns, func(c analyst.Column) bool { return strings.EqualFold(c.Name, name) })
	}

	lines := make([]string, len(query.Kept))
	for i, row := range query.Kept {
		cells := make([]string, len(places))
		for j, place := range places {
			cells[j] = plain(row[place])
		}
		lines[i] = strings.Join(cells, " | ")
	}
	return lines
}

var (
	utcOffset = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)(?:Z|\+00(?::00)?)?$`)
	truths    = map[string]string{"t": "1", "true": "1", "f": "0", "false": "0"}
)

// significantDigits and noise pass over the order in which a warehouse adds up fractions.
const significantDigits, noise = 9, 1e-9

func plain(cell *string) string {
	if cell == nil {
		return "NULL"
	}
	if truth, known := truths[*cell]; known {
		return truth
	}
	if number, err := strconv.ParseFloat(*cell, 64); err == nil {
		if math.Abs(number) < noise {
			return "0"
		}
		// Rounding twice keeps 0.1234567895 and its neighbour just below on one side.
		for _, digits := range []int{significantDigits + 3, significantDigits} {
			number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', digits, 64), 64)
		}
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.TrimSuffix(utcOffset.ReplaceAllString(*cell, "$1 $2"), " 00:00:00")
}
