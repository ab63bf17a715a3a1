package agent

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"analyst"
)

func TestCalendar(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	assert.Equal(t, "Today is Tuesday 2027-01-05, in time zone Asia/Tokyo. Unless the team defines them otherwise: "+
		"last week is 2026-12-28 to 2027-01-03 (Monday to Sunday), last month is December 2026 (2026-12-01 to 2026-12-31), "+
		"and last quarter is 2026-10-01 to 2026-12-31.", calendar(time.Date(2027, 1, 4, 20, 0, 0, 0, time.UTC).In(tokyo)))
	assert.Contains(t, calendar(time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC)),
		"2024-03-18 to 2024-03-24 (Monday to Sunday), last month is February 2024 (2024-02-01 to 2024-02-29)")
}

func TestAssumptions(t *testing.T) {
	for answer, want := range map[string][]string{
		"42.\n\n## Assumptions\n- One\n  goes on\n\n* Two\n\nThanks.\n- Not one": {"One goes on", "Two"},
		"42.\r\n**Assumptions:**\r\n1. One\r\n2) Two\r\n## Next\r\n- Not one":    {"One", "Two"},
		"42.\nAssumptions: all of 2025.":                                         {"all of 2025."},
		"### Assumptions and caveats\nAll of 2025.":                              {"All of 2025."},
		"Assumptions about churn were wrong.\n- Not one":                         {},
	} {
		assert.Equal(t, want, assumptionsIn(answer), answer)
	}
}

func TestOnlyTheUsersOwnRequestIsQuoted(t *testing.T) {
	for _, c := range []struct{ message, note, want string }{
		{"Thanks. Remember that revenue excludes tax. Now redo it.", "revenue excludes tax", "Remember that revenue excludes tax."},
		{"Please REMEMBER: prices are excl. VAT, e.g. 1.5 is net!", "Prices are excl. VAT", "Please REMEMBER: prices are excl. VAT, e.g. 1.5 is net!"},
		{"Remember that revenue\nexcludes tax", "Remember that revenue excludes tax.", "Remember that revenue\nexcludes tax"},
		{"Remember that revenue excludes tax.", "Revenue excludes tax and is doubled.", ""},
		{"Remember my name. Revenue excludes tax.", "Revenue excludes tax.", ""},
		{"Revenue excludes tax.", "Revenue excludes tax.", ""},
		{"I can't remember whether revenue excludes tax.", "revenue excludes tax", ""},
		{"Don’t remember that revenue excludes tax.", "revenue excludes tax", ""},
		{"Do you remember the revenue?", "the revenue", ""},
		{"Remember this.", "...", ""},
		{"Can you remember what revenue was?", "what revenue was", ""},
		{"Remember when revenue fell?", "revenue fell", ""},
		{"Remember when I say sales I mean revenue.", "I mean revenue", "Remember when I say sales I mean revenue."},
		{"Remember that revenue excludes tax.", "remember", ""},
		{"Please remember these rules:\n- Revenue excludes tax", "these rules", ""},
	} {
		assert.Equal(t, c.want, quotedRequest(c.message, c.note), c.message)
	}
}

func TestAnActiveMemoryIsAlwaysTheUsersText(t *testing.T) {
	sentence := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"remember", "tax", "is", ".", "?", "\n\n", "e.g.", "税"})).Draw(t, "words"), " ")
	})
	rapid.Check(t, func(t *rapid.T) {
		message := sentence.Draw(t, "message")
		if kept := quotedRequest(message, sentence.Draw(t, "note")); kept != "" {
			require.Contains(t, message, kept)
			require.Contains(t, kept, "remember")
		}
	})
}

func FuzzAssumptions(f *testing.F) {
	f.Add("## Assumptions\n- a\n\n b\n#")
	f.Fuzz(func(t *testing.T, answer string) {
		require.LessOrEqual(t, len(assumptionsIn(answer)), strings.Count(answer, "\n")+1)
	})
}

func TestAToolsSchemaComesFromItsArguments(t *testing.T) {
	assert.JSONEq(t, `{"type": "object", "required": ["sql"],
		"properties": {"sql": {"type": "string", "description": "One SELECT statement."}}}`, string(queryWarehouse.Parameters))
	chart := gjson.ParseBytes(renderChart.Parameters)
	assert.Equal(t, "array", chart.Get("properties.y.type").Str, "some servers refuse a list of types")
	assert.JSONEq(t, encode(analyst.ChartKinds), chart.Get("properties.kind.enum").Raw)
}
