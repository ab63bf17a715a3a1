//go:build defog

package snowflake

import (
	"testing"

	"analyst/internal/testing/defogtest"
)

func TestDefogGoldQueriesAreAdmittedAndRead(t *testing.T) {
	defogtest.ReadDialect(t, "snowflake", dialect, 0.7)
}
