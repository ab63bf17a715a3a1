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

// restated gives the same answer as a model might: with other names, an added column, its columns and rows in another
// order, and its fractions rounded by the warehouse.
func restated(gold analyst.Query) string {
	var names, selected []string
	for i, column := range gold.Columns {
		name := fmt.Sprint("c", i)
		names = append(names, name)
		if column.IsNumeric() && !column.Whole {
			name = "round(" + name + "::numeric, 4)"
		}
		selected = append(selected, name)
	}
	slices.Reverse(selected)
	return fmt.Sprintf("SELECT 'added', %s FROM (%s\n) gold (%s) ORDER BY md5(gold::text)",
		strings.Join(selected, ", "), strings.TrimRight(gold.SQL, "; \n"), strings.Join(names, ", "))
}

// tabled is an answer that gives a result's rows, and says nothing else.
func tabled(query analyst.Query) analyst.Investigation {
	var table strings.Builder
	for _, row := range query.Rows {
		for _, value := range row {
			table.WriteString("| " + analyst.OneLine(cellOf(value).text) + " ")
		}
		table.WriteString("|\n")
	}
	return answered(table.String(), query)
}

func TestDefogGoldIsAcceptedAndItsMutantsAreNot(t *testing.T) {
	reader, questions := defogtest.Load(t)
	golds, mutants := 0, 0
	for _, question := range questions {
		w, err := warehouse.Open(warehouse.Config{URL: reader, Schema: question.DB, Timezone: time.UTC, Timeout: time.Minute})
		require.NoError(t, err)
		run := func(sql string) analyst.Query {
			query, err := w.Query(t.Context(), sql)
			require.NoError(t, err)
			return query
		}
		for _, sql := range question.GoldSQL {
			want := run(sql)
			verdictOn := func(query analyst.Query) verdict {
				v, err := judgeWithTies(t.Context(), Source{Warehouse: w}, []gold{{Query: want}}, tabled(query), question.Question)
				require.NoError(t, err)
				return v
			}
			golds++
			other := run(restated(want))
			require.Nil(t, other.Error, other.SQL)
			assert.Empty(t, verdictOn(other).fault, other.SQL)
			for _, m := range mutations {
				mutated := strings.Replace(sql, m[0], m[1], 1)
				if mutant := run(mutated); mutant.Error == nil && !slices.Equal(sortedRows(want), sortedRows(mutant)) {
					mutants++
					assert.NotEmpty(t, verdictOn(mutant).fault, "%s\n%s", sql, mutated)
				}
			}
		}
		w.Close()
	}
	t.Logf("%d gold queries; %d mutants that return other rows", golds, mutants)
	require.Greater(t, mutants, golds)
}
