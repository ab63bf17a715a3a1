package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheChartHasTheCurrentDashboards(t *testing.T) {
	written, err := files()
	require.NoError(t, err)
	for path, want := range written {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got), "run go generate ./deploy/...")
	}
}
