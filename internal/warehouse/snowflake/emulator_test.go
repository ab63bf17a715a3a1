//go:build engines

package snowflake

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	client "github.com/snowflakedb/gosnowflake/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/enginetest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/remote"
	"analyst/internal/warehouse/warehousetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

// create returns the URL of a new database.
func create(t *testing.T, statements string) (url string, exec func(string)) {
	url = fmt.Sprintf("snowflake://ana:secret@%s/%s/public?protocol=http",
		enginetest.Snowflake(t), enginetest.Name("db_"))
	parsed, err := parseURL(url)
	require.NoError(t, err)
	parsed.client.Transporter = transport{remote.Transport{Transport: &http.Transport{}}, true}
	owner := sql.OpenDB(client.NewConnector(client.SnowflakeDriver{}, parsed.client))
	t.Cleanup(func() { _ = owner.Close() })

	exec = func(statements string) {
		for statement := range strings.SplitSeq(statements, ";") {
			if statement = strings.TrimSpace(statement); statement != "ANALYZE" && statement != "" {
				_, err := owner.Exec(statement)
				require.NoError(t, err, "%.200s", statement)
			}
		}
	}
	exec(statements)
	return url, exec
}

// Made gives the external package a database that is made from SQL.
func Made(t *testing.T, statements string) warehouse.Warehouse {
	url, _ := create(t, statements)
	return warehousetest.Open(t, url, time.UTC, testenv.Patience)
}

const neverStops = "the emulator cannot stop a statement; see TestACancelOrADeadlineAbortsTheStatement"

var subject = warehousetest.Subject{
	Create:               create,
	Schema:               "PUBLIC",
	LongText:             func(bytes int) string { return fmt.Sprintf("repeat('x', %d)", bytes) },
	UpperCase:            true,
	VersionMissesColumns: true,
	Counting: func(count int) string {
		return fmt.Sprintf("WITH numbers AS (SELECT row_number() OVER (ORDER BY 1) AS n "+
			"FROM TABLE(generator(rowcount => %d))) ", count)
	},
	Skip: map[string]string{
		"a slow query times out":              neverStops,
		"a context can lower the timeout":     neverStops,
		"a cancel stops a query":              neverStops,
		"an endless result is cut short":      "the emulator sends a result in one piece",
		"the catalog has keys":                "the emulator shows no foreign key; see TestALargeCatalogIsReadInParts",
		"a bad login is refused, not awaited": "the emulator takes any login",
	},
}

func TestTheContract(t *testing.T) { warehousetest.Run(t, subject) }

func TestNotes(t *testing.T) {
	warehousetest.RunNotes(t, subject, []warehousetest.Noted{
		{SQL: "SELECT sum(quantity) / count(*) FROM line"},
		{
			SQL:  `SELECT sum(IFF(item <> $$it's$$, "TOTAL"::number(12, 2), 0)) FROM invoice JOIN line ON invoice = id`,
			Code: sqlcheck.FanOut, Says: "is wrong",
		},
		{
			SQL:  "SELECT date_trunc(month, came) AS m, count(*) FROM visit GROUP BY ALL",
			Code: sqlcheck.PartialPeriod, Says: "10 of its 28 days",
		},
	}...)
}

func TestADeclaredKeyIsNotTrusted(t *testing.T) {
	url, _ := create(t, `
		CREATE TABLE sale ("customer" int, total int); INSERT INTO sale VALUES (1, 10);
		CREATE TABLE customer (id int); INSERT INTO customer VALUES (1), (1)`)
	checked := warehousetest.WithChecks(t, warehousetest.Open(t, url, time.UTC, testenv.Patience))
	// The emulator would enforce a key, as Snowflake does not.
	checked.Table("PUBLIC.CUSTOMER").AddUniqueKey([]string{"ID"})
	query := checked.Noted(t, `SELECT sum(total) FROM sale JOIN customer ON id = "customer"`)
	require.Len(t, query.Notes, 1, query.ChecksReason)
	assert.Equal(t, sqlcheck.FanOut, query.Notes[0].Code)
}

func TestNoDigitIsLost(t *testing.T) {
	url, _ := create(t, `
		CREATE TABLE v (id int PRIMARY KEY, a number(38, 10), b float, c timestamp_ntz, d timestamp_tz, e boolean);
		INSERT INTO v VALUES (1, 1234567890123456789012345678.1234567891, 0.30000000000000004,
			'2025-03-01 10:00:00.000001', '2025-07-01 10:00:00+00:00', true)`)
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	w := warehousetest.Open(t, url, berlin, testenv.Patience)
	assert.Equal(t, "1|1234567890123456789012345678.1234567891|0.30000000000000004|2025-03-01 10:00:00.000001|"+
		"2025-07-01 12:00:00+02|true", warehousetest.Rows(t, w, "SELECT * FROM v"))
	assert.Equal(t, [][]string{{"ID"}}, warehousetest.WithChecks(t, w).Table("PUBLIC.V").UniqueKeys)
}
