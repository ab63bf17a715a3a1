package analyst_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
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

func TestClipKeepsWholeCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "limit")
		clipped := analyst.Clip(text, limit)
		require.True(t, utf8.ValidString(clipped))
		require.LessOrEqual(t, len(clipped), limit+len("…"))
	})
}
