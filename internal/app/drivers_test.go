package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/secret"
)

func TestAnUnknownSchemeIsAnsweredWithTheKnownOnes(t *testing.T) {
	login := Login{Name: analyst.DefaultWarehouse, URL: "oracle://me:swordfish@127.0.0.1/db"}
	_, err := login.Open(WarehouseSettings{Timezone: "UTC"})
	require.ErrorContains(t, err, "oracle is not a known kind of warehouse")
	for _, scheme := range []string{"postgres", "mysql", "trino", "snowflake", "sqlite", "duckdb", "file"} {
		assert.ErrorContains(t, err, "\n  "+scheme+"://")
	}
	assert.Equal(t, err.Error(), secret.NewScrubber(login.URL).Scrub(err.Error()), "no example is taken for a secret")
}
