package analyst_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	"analyst/internal/budget"
)

func TestIdentityLimits(t *testing.T) {
	require.NoError(t, analyst.Identity{Team: strings.Repeat("t", 128), User: "名前", Warehouse: "eu_2"}.Validate())
	for _, who := range []analyst.Identity{
		{Team: "", User: "u", Warehouse: "w"},
		{Team: "t", User: strings.Repeat("u", 129), Warehouse: "w"},
		{Team: "t", User: "u\x00", Warehouse: "w"},
		{Team: "t", User: "u", Warehouse: "EU"},
	} {
		assert.Error(t, who.Validate(), "%q", who)
	}
}

func TestClipKeepsAllTheWholeCharactersThatFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "limit")
		want := ""
		for _, character := range text {
			if len(want)+utf8.RuneLen(character) > limit {
				want += "…"
				break
			}
			want += string(character)
		}
		require.Equal(t, want, analyst.Clip(text, limit))
	})
}

func TestAbridgingBoundsAResultAndKeepsItsShortCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat("é", rapid.SampledFrom([]int{0, 4, 250, 5000, 200_000}).Draw(t, "length"))
		row := append(slices.Repeat(analyst.Row{&text}, rapid.IntRange(0, 300).Draw(t, "columns")), new("short"), nil)
		whole := analyst.NewQuery("")
		whole.Keep(slices.Repeat([]analyst.Row{row}, rapid.IntRange(1, 150).Draw(t, "rows")))

		held := whole
		held.Abridge()
		require.Less(t, budget.SizeOf(held), int64(330<<10))
		require.Equal(t, row[len(row)-2:], held.Rows[len(held.Rows)-1][len(row)-2:])
		require.Equal(t, held.IsAbridged(), !reflect.DeepEqual(whole.Rows, held.Rows))
	})
}
