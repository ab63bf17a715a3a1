package trino

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse/warehousetest"
)

// withoutRoles is a coordinator that has one catalog, and fails each statement about roles.
func withoutRoles(t *testing.T, errorName string) (url string) {
	const catalogs = `{"id": "q", "data": [["lake"]],
		"columns": [{"name": "Catalog", "type": "varchar", "typeSignature": {"rawType": "varchar"}}]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		statement, _ := io.ReadAll(r.Body)
		switch {
		case strings.Contains(strings.ToLower(string(statement)), "role"):
			fmt.Fprintf(w, `{"id": "q", "error": {"message": "no", "errorName": %q}}`, errorName)
		case r.Method == http.MethodPost:
			fmt.Fprintf(w, `{"id": "q", "nextUri": "http://%s/rows"}`, r.Host)
		default:
			fmt.Fprint(w, catalogs)
		}
	}))
	t.Cleanup(server.Close)
	return "trino://ana@" + server.Listener.Addr().String() + "/lake"
}

func TestALoginIsAcceptedOnlyOnceItsRolesAreKnown(t *testing.T) {
	t.Parallel()
	for errorName, isAccepted := range map[string]bool{
		"NOT_SUPPORTED": true, "PERMISSION_DENIED": true,
		"QUERY_QUEUE_FULL": false, "SERVER_SHUTTING_DOWN": false, "HIVE_METASTORE_ERROR": false,
		"EXCEEDED_TIME_LIMIT": false, "ADMINISTRATIVELY_KILLED": false,
	} {
		w := warehousetest.Open(t, withoutRoles(t, errorName), time.UTC, testenv.Patience).(*Warehouse)
		db := sql.OpenDB(w.engine.connector)
		conn, err := db.Conn(t.Context())
		require.NoError(t, err)
		if err = w.engine.CheckLogin(t.Context(), conn); isAccepted {
			assert.NoError(t, err, errorName)
		} else {
			assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(err), errorName)
		}
		require.NoError(t, conn.Close())
		require.NoError(t, db.Close())
	}
}
