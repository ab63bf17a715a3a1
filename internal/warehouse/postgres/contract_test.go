package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse/warehousetest"
)

func TestTheContract(t *testing.T) {
	t.Parallel()
	warehousetest.Run(t, warehousetest.Subject{
		Schema: "public",
		Create: func(t *testing.T, sql string) (string, func(string)) {
			_, admin := testenv.Warehouse(t, sql)
			writer := testenv.Login(t, admin, strings.Replace(testenv.ReadEverything, "GRANT SELECT", "GRANT ALL", 1)+
				"; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {login}")
			return writer, func(sql string) { testenv.Exec(t, admin, sql) }
		},
		LongText: func(bytes int) string { return fmt.Sprintf("repeat('x', %d)", bytes) },
		RefusedURL: func(t *testing.T) string {
			reader, _ := testenv.Warehouse(t, "")
			return strings.Replace(reader, testenv.Password, "wrong", 1)
		},
	})
}
