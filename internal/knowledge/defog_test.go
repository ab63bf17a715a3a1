//go:build defog

package knowledge_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/testing/defogtest"
)

func TestDefogGoldTablesAreInTheTopTen(t *testing.T) {
	reader, questions := defogtest.Load(t)
	catalog := catalogAt(t, reader)
	recall := func(name string, tables []analyst.Table) float64 {
		index, found := knowledge.NewIndex(tables, contextfile.Context{}), 0
		for _, question := range questions {
			var top []string
			for _, table := range index.SearchTables(question.Question, 10) {
				top = append(top, table.SQLName)
			}
			if !slices.ContainsFunc(question.GoldTables, func(gold string) bool { return !slices.Contains(top, question.DB+"."+gold) }) {
				found++
			} else if name == "as it is" {
				t.Logf("missed %s %q: %v, not %v", question.ID, question.Question, top, question.GoldTables)
			}
		}
		share := float64(found) / float64(len(questions))
		t.Logf("%s: all gold tables are in the top 10 for %d of %d questions (%.1f%%)", name, found, len(questions), 100*share)
		return share
	}
	assert.GreaterOrEqual(t, recall("as it is", catalog), 0.92)

	// Other warehouses give less away. These two show how much the ranking leans on what this one has.
	bare, flat := slices.Clone(catalog), slices.Clone(catalog)
	for i := range catalog {
		bare[i].Columns = nil
		for _, column := range catalog[i].Columns {
			bare[i].Columns = append(bare[i].Columns, analyst.TableColumn{Name: column.Name})
		}
		flat[i].Schema, flat[i].ForeignKeys = "public", nil
	}
	recall("without comments or values", bare)
	recall("in one schema without foreign keys", flat)
}
