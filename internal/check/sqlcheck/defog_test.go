//go:build defog

package sqlcheck_test

import (
	"testing"

	"analyst/internal/testing/defogtest"
)

// Whether a note is a false alarm takes judgement, so this prints each one to be read.
func BenchmarkDefogNotes(b *testing.B) {
	reader, questions := defogtest.Load(b)
	bySchema, queries, noted := map[string]checked{}, 0, 0
	for _, question := range questions {
		if bySchema[question.DB].index == nil {
			bySchema[question.DB] = open(b, reader+"&search_path="+question.DB)
		}
		w := bySchema[question.DB]
		for _, sql := range question.GoldSQL {
			queries++
			if notes := w.notes(b, sql, w); len(notes) > 0 {
				noted++
				b.Logf("%s %s\n%s\n%v", question.ID, question.Question, sql, notes)
			}
		}
	}
	b.ReportMetric(float64(queries), "queries")
	b.ReportMetric(float64(noted), "with-notes")
}
