package address_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	"analyst/internal/address"
)

func TestSubjectEncodesNames(t *testing.T) {
	who := analyst.Identity{Team: "a.b *", User: "zoë@x>", Warehouse: "default"}
	assert.Equal(t, "analyst.results.a%2Eb%20%2A.zo%C3%AB%40x%3E.default.1", address.ResultSubject(who, "1"))
}

func TestEveryNameIsOneTokenThatDecodesToItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		user := rapid.StringN(1, 30, 128).Draw(t, "user")
		tokens := strings.Split(address.EventSubject(analyst.Identity{Team: "t", User: user, Warehouse: "w"}, "1"), ".")
		require.Len(t, tokens, 6)
		require.Regexp(t, `^[A-Za-z0-9_%-]+$`, tokens[3])
		decoded, err := url.PathUnescape(tokens[3])
		require.NoError(t, err)
		require.Equal(t, user, decoded)
	})
}
