//go:build defog

package sqlcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/defogtest"
)

// expected has every question with a gold query that earns a note. The verdicts are model-labelled.
var expected = map[string]struct{ code, verdict string }{
	"gen-032":      {sqlcheck.FanOut, "debatable: a course counts once for each time that it was taught"},
	"gen-056":      {sqlcheck.IntegerDivision, "false: the question asks for whole minutes"},
	"gen-192":      {sqlcheck.CutsLastDay, "true"},
	"advanced-043": {sqlcheck.NoSuchValue, "true"},
	"advanced-056": {sqlcheck.NoSuchValue, "true"},
}

func TestDefogGoldQueriesGetOnlyTheExpectedNotes(t *testing.T) {
	reader, questions := defogtest.Load(t)
	bySchema, queries, noted, unfinished := map[string]checked{}, 0, 0, 0
	for _, question := range questions {
		if bySchema[question.DB].index == nil {
			bySchema[question.DB] = open(t, reader+"&search_path="+question.DB)
		}
		w := bySchema[question.DB]
		var codes []string
		for _, sql := range question.GoldSQL {
			queries++
			query := w.check(t, sql, w)
			if warning := query.ChecksWarning(); warning != "" {
				unfinished++
				t.Logf("%s: %s", question.ID, warning)
			}
			for _, note := range query.Notes {
				t.Logf("%s (%s): %s", question.ID, expected[question.ID].verdict, note.Message)
				codes = append(codes, note.Code)
			}
			noted += min(1, len(query.Notes))
		}
		assert.Equal(t, expected[question.ID].code, strings.Join(slices.Compact(codes), " "), question.ID)
	}
	t.Logf("%d of %d gold queries have a note, and %d are not fully checked", noted, queries, unfinished)
}
