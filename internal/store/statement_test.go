package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"analyst/internal/store"
)

func TestNamedArgumentsAreEachCallsOwn(t *testing.T) {
	const sql = "SELECT @b, '@c', @a, @b"
	_, _, err := store.Named{"b": 0}.RewriteQuery(t.Context(), nil, sql+" -- without a", nil)
	require.ErrorContains(t, err, "an argument is missing")
	for _, a := range []any{nil, 1, "two"} {
		rewritten, values, err := store.Named{"a": a, "b": true, "c": "unused"}.RewriteQuery(t.Context(), nil, sql, nil)
		require.NoError(t, err)
		require.Equal(t, "SELECT $1, '@c', $2, $1", rewritten)
		require.Equal(t, []any{true, a}, values)
	}
}
