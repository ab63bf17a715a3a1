package analyst_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
)

func TestSubjectEncodesNames(t *testing.T) {
	who := analyst.Identity{Team: "a.b *", User: "zoë@x>", Warehouse: "default"}
	assert.Equal(t, "analyst.results.a%2Eb%20%2A.zo%C3%AB%40x%3E.default.1", who.ResultSubject("1"))
}

func TestEveryNameIsOneTokenThatDecodesToItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		user := rapid.StringN(1, 30, 128).Draw(t, "user")
		tokens := strings.Split(analyst.Identity{Team: "t", User: user, Warehouse: "w"}.EventSubject("1"), ".")
		require.Len(t, tokens, 6)
		require.Regexp(t, `^[A-Za-z0-9_%-]+$`, tokens[3])
		decoded, err := url.PathUnescape(tokens[3])
		require.NoError(t, err)
		require.Equal(t, user, decoded)
	})
}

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
