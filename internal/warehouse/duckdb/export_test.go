package duckdb

import "testing"

// SetQuickFrom chooses which way small files are read. It is for tests that are not parallel.
func SetQuickFrom(t *testing.T, bytes int64) {
	usual := quickFrom
	quickFrom = bytes
	t.Cleanup(func() { quickFrom = usual })
}
