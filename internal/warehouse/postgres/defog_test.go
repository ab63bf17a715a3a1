//go:build defog

package postgres_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/defogtest"
	"analyst/internal/warehouse/postgres"
)

func TestDefogGoldQueriesReturnWhatPsqlReturns(t *testing.T) {
	reader, questions := defogtest.Load(t)
	bySchema, compared := map[string]*postgres.Warehouse{}, 0
	for _, question := range questions {
		if bySchema[question.DB] == nil {
			bySchema[question.DB] = open(t, reader+"&search_path="+question.DB)
		}
		for _, sql := range question.GoldSQL {
			psql := exec.CommandContext(t.Context(), "psql", reader, "-XqA", "-F", "\x1f", "-P", "null=\x1e", "-P", "footer=off",
				"-c", "SET search_path = "+question.DB+"; SET TimeZone = UTC", "-c", sql)
			want, err := psql.Output()
			require.NoError(t, err, question.ID)

			query := run(t, bySchema[question.DB], sql)
			require.Nil(t, query.Error, question.ID)
			var names []string
			for _, column := range query.Columns {
				names = append(names, column.Name)
			}
			got := strings.Join(names, "\x1f") + "\n"
			for _, row := range query.Kept {
				cells := make([]string, len(row))
				for i, cell := range row {
					if cells[i] = "\x1e"; cell != nil {
						cells[i] = *cell
					}
				}
				got += strings.Join(cells, "\x1f") + "\n"
			}
			if assert.Equal(t, string(want), got, "%s: %s", question.ID, sql) {
				compared++
			}
		}
	}
	t.Logf("%d gold queries gave the same columns, cells and order as psql", compared)
}
