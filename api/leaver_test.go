package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/auth"
	"analyst/internal/testing/stacktest"
)

func TestSigningInWithAKeyVouchesForNobodyOnceItIsRevoked(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	keys := auth.NewKeys(s.Pool)
	in, err := auth.Authenticator{Keys: keys}.Exchange(t.Context(), s.Key)
	require.NoError(t, err)
	_, err = auth.NewSignIns(s.Pool).Create(t.Context(), in)
	require.NoError(t, err)
	isActive := func() bool {
		active, err := auth.NewPeople(s.Pool).IsActive(t.Context(), in.Identity)
		require.NoError(t, err)
		return active
	}

	assert.True(t, isActive())
	require.NoError(t, keys.Revoke(t.Context(), s.Key))
	assert.False(t, isActive())
}
