package eval

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	_ "analyst/internal/app" // For its drivers.
	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/testenv"
	"analyst/internal/testing/testrows"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// sameResult compares results alone, with no answer to go by.
func sameResult(want, got analyst.Query, ordered bool) bool {
	_, found := findMatch(context.Background(), gold{Query: want, ordered: ordered}, got, answer{})
	return found
}

func TestWhatIsForgivenInACell(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"0.3333333", "0.33"}: true, {"33.333", "33"}: true, {"2.50", "2.5"}: true, {"5", "5.000"}: true, {"1e-07", "0.0000001"}: true,
		{"0.30000000000000004", "0.3000000000000000"}: true, {"2025-03-01 00:00:00+00", "2025-03-01"}: true, {"ab  ", "ab"}: true, {"2025-03-01", "2025-03"}: true,
		{"2022-06-01", "Jun 2022"}: true, {"2022-06-01 00:00:00+00", "JUNE      2022"}: true, {"2022-04-01", "Q2 2022"}: true,
		{"2022-06-05", "5 Jun 2022"}: true, {"2022-06-05", "Jun 2022"}: false, {"2022-06-01", "Jun 2023"}: false,
		{"0.3333333", "0.34"}: false, {"0.4", "0"}: false, {"2.4", "2"}: false, {"9007199254740993", "9007199254740992"}: false,
		{"007", "7"}: false, {"", "0"}: false, {"", "NULL"}: false, {"emea", "EMEA"}: false, {"2025-03-01 10:00:00", "2025-03-01"}: false,
	} {
		assert.Equal(t, same, sameResult(testrows.Query("", "a", pair[0]), testrows.Query("", "a", pair[1]), false), pair)
	}
}

func TestRowsAndTheirOrder(t *testing.T) {
	gold := testrows.Query("", "name n", "a|3", "b|2", "c|2")
	same := func(ordered bool, rows ...string) bool {
		return sameResult(gold, testrows.Query("", "x y", rows...), ordered)
	}
	assert.True(t, same(false, "c|2", "b|2", "a|3"))
	assert.False(t, same(true, "c|2", "b|2", "a|3"))
	assert.True(t, same(true, "a|3", "c|2", "b|2"), "a tie")
	assert.False(t, same(false, "a|2", "b|3", "c|2"), "the same values, paired otherwise")
	assert.False(t, same(false, "a|3", "b|2", "b|2"))
	assert.False(t, same(false, "a|3", "b|2"))
	assert.False(t, sameResult(gold, testrows.Query("", "name", "a", "b", "c"), false))
}

func TestShufflingRoundingAndAddingColumnsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var gold, got []string
		for i := range rapid.IntRange(1, 20).Draw(t, "rows") {
			a, b, value := rapid.IntRange(0, 2).Draw(t, "a"), rapid.IntRange(0, 2).Draw(t, "b"), rapid.Float64Range(1, 1.05).Draw(t, "value")
			gold, got = append(gold, fmt.Sprintf("%.9f|%d|%d", value, a, b)), append(got, fmt.Sprintf("%d|x%d|%d|%.2f", b, i, a, value))
		}
		got = rapid.Permutation(got).Draw(t, "order")
		same := func(rows []string) bool {
			return sameResult(testrows.Query("", "v a b", gold...), testrows.Query("", "b x a v", rows...), false)
		}
		require.True(t, same(got))
		require.False(t, same(slices.Concat(got[1:], []string{"0|x|0|7.00"})))
	})
}

func TestWilsonsInterval(t *testing.T) {
	interval := summarize([]float64{1, 1, 1, 1, 1, 1, 1, 1, 0, 0}).Interval
	assert.InDeltaSlice(t, []float64{0.4902, 0.9433}, interval[:], 1e-4)
}

func TestSuites(t *testing.T) {
	want := []Question{{ID: "1", Question: "How many?", Gold: []string{"SELECT 1"}, Ordered: true}}
	for path, text := range map[string]string{
		"a.yaml":     "- question: How many?\r\n  gold_sql: SELECT 1\r\n  ordered: yes\r\n---\r\n",
		"a.json":     `{"questions": [{"id": 1, "question": "How many?", "gold_sql": "SELECT 1", "ordered": true}]}`,
		"cr.jsonl":   `{"question": "How many?", "gold_sql": "SELECT 1", "ordered": true}` + "\r[]\r",
		"list.jsonl": "[\n" + `{"question": "How many?", "gold_sql": "SELECT 1", "ordered": true}` + "\n]",
		"a.JSONL":    "\n" + `{"question": "How many?", "gold_sql": ["SELECT 1"], "gold_tables": [], "category": "x", "ordered": true}` + "\r\n\n",
	} {
		questions, err := parseSuite([]byte(text), path)
		require.NoError(t, err)
		assert.Equal(t, want, questions)
	}
	for text, says := range map[string]string{
		"": "no questions", "- question: Q": "question 1: gold_sql is missing", "- {question: Q, gold_sql: S, orderd: true}": `did you mean "ordered"`,
		"- id:\u00a0a\n  question: Q": "line 1 has a no-break space",
		"- {gold_sql: S}":             "the question is empty", "- a\n b: c": "line 2", "- {question: Q, gold_sql: S, ordered: 2}": "true or false",
	} {
		_, err := parseSuite([]byte(text), "a.yaml")
		assert.ErrorContains(t, err, says)
	}
}

func FuzzSuite(f *testing.F) {
	f.Add("questions: [{question: Q, gold_sql: [S]}]")
	f.Fuzz(func(t *testing.T, text string) {
		questions, _ := parseSuite([]byte(text), "a.yaml")
		for _, q := range questions {
			require.NotEmpty(t, q.Gold)
		}
	})
}

func TestIntegerDivisionIsNotRounding(t *testing.T) {
	gold, got := testrows.Query("q1", "mean:number", "18.18"), testrows.Query("q1", "mean:whole", "18")
	assert.True(t, sameResult(gold, got, false))
	got.Notes = []analyst.Note{{Code: sqlcheck.IntegerDivision}}
	assert.False(t, sameResult(gold, got, false))
	assert.True(t, sameResult(testrows.Query("q1", "minutes:whole", "18"), got, false))
}
