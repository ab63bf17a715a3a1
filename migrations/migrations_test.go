package migrations_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"analyst/internal/testing/testenv"
	"analyst/migrations"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestReplicasMayMigrateAtOnce(t *testing.T) {
	url := testenv.Database(t)
	pool := testenv.Pool(t, url)
	require.ErrorIs(t, migrations.Check(t.Context(), pool), migrations.ErrBehind)

	var replicas errgroup.Group
	var didWork atomic.Int32
	for range 8 {
		own := testenv.Pool(t, url)
		replicas.Go(func() error {
			applied, err := migrations.Apply(t.Context(), own)
			if applied > 0 {
				didWork.Add(1)
			}
			return err
		})
	}
	require.NoError(t, replicas.Wait())
	require.EqualValues(t, 1, didWork.Load())
	require.NoError(t, migrations.Check(t.Context(), pool))
}
