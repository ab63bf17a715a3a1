//go:build defog

package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/defogtest"
	"analyst/internal/warehouse"
)

// mutations are slips that a model makes. Each changes the first place where it can.
var mutations = [][2]string{
	{" > ", " <= "}, {" >= ", " < "}, {" = '", " <> '"}, {" AND ", " OR "}, {" DESC", " ASC"}, {"DISTINCT ", ""}, {"LEFT JOIN", "JOIN"},
	{"AVG(", "SUM("}, {"SUM(", "MAX("}, {"MAX(", "MIN("}, {"COUNT(", "1 + COUNT("}, {"LIMIT ", "LIMIT 1 + "},
}

func sortedRows(query analyst.Query) (rows []string) {
	for _, row := range query.Kept {
		var text strings.Builder
		for _, value := range row {
			if c := cellOf(value); c.numeric {
				fmt.Fprintf(&text, "%.6g|", c.value)
			} else {
				fmt.Fprint(&text, c.null, c.text, "|")
			}
		}
		rows = append(rows, text.String())
	}
	slices.Sort(rows)
	return rows
}

func TestDefogGoldIsAcceptedAndItsMutantsAreNot(t *testing.T) {
	reader, questions := defogtest.Load(t)
	golds, mutants := 0, 0
	for _, question := range questions {
		w, err := warehouse.Open(warehouse.Config{URL: reader + "&search_path=" + question.DB, Timezone: time.UTC, Timeout: time.Minute})
		require.NoError(t, err)
		run := func(sql string) analyst.Query {
			query, err := w.Query(t.Context(), sql)
			require.NoError(t, err)
			return query
		}
		for _, sql := range question.GoldSQL {
			gold := run(sql)
			golds++
			assert.True(t, SameResult(gold, run(sql), true), sql)
			for _, m := range mutations {
				mutated := strings.Replace(sql, m[0], m[1], 1)
				if mutant := run(mutated); mutant.Error == nil && !slices.Equal(sortedRows(gold), sortedRows(mutant)) {
					mutants++
					assert.False(t, SameResult(gold, mutant, false), "%s\n%s\n%s\n%s", sql, mutated, sortedRows(gold), sortedRows(mutant))
				}
			}
		}
		w.Close()
	}
	t.Logf("%d gold queries; %d mutants that return other rows", golds, mutants)
	require.Greater(t, mutants, golds)
}
