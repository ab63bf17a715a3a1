//go:build defog

package mysql

import (
	"testing"

	"analyst/internal/testing/defogtest"
)

func TestDefogGoldQueriesAreAdmittedAndRead(t *testing.T) {
	defogtest.ReadDialect(t, "mysql", dialect, 0.9)
}
