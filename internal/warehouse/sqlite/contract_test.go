package sqlite_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse/warehousetest"
)

func TestTheContract(t *testing.T) {
	t.Parallel()
	warehousetest.Run(t, warehousetest.Subject{
		Schema: "main",
		Create: func(t *testing.T, sql string) (string, func(string)) {
			url := testenv.SQLite(t, sql)
			return url, func(sql string) { testenv.ExecSQLite(t, url, sql) }
		},
		LongText:   func(bytes int) string { return fmt.Sprintf("hex(zeroblob(%d))", bytes/2) },
		RefusedURL: func(t *testing.T) string { return "sqlite://" + filepath.Join(t.TempDir(), "missing.db") },
	})
}
