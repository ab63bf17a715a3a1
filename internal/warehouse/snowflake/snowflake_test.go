package snowflake

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/youmark/pkcs8"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/warehousetest"
)

func TestTheClientProbesNothingAndSendsNoTelemetry(t *testing.T) {
	t.Parallel()
	server := newStandIn(t, answering(map[string]any{"SELECT oops": failing("000904", "invalid identifier")}))
	w := server.open(t, "&client_telemetry_enabled=true")
	assert.ErrorContains(t, warehousetest.Failure(t, w, "SELECT oops"), "invalid identifier")
	w.Close()

	assert.Equal(t, []string{"disabled"}, server.login.Environment.Platform)
	assert.Empty(t, server.login.Environment.CoreVersion)
	assert.Equal(t, "false", server.login.SessionParameters["CLIENT_TELEMETRY_ENABLED"])
	paths, _ := server.seen()
	assert.Equal(t, []string{"/session/v1/login-request", "/queries/v1/query-request", "/session"},
		slices.Compact(paths))
}

func TestImportingTheClientLeavesNothingAtHome(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	idle := exec.Command(os.Args[0], "-test.run=^$")
	idle.Env = []string{"HOME=" + home}
	require.NoError(t, idle.Run())
	left, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"ana:secret@acme/shop/sales?warehouse=w":                 "acme  shop sales",
		"ana@xy123.eu-west-1/shop?token=t":                       "xy123.eu-west-1  shop ",
		"a.snowflakecomputing.com/?user=ana&db=shop&password=pw": "a a.snowflakecomputing.com shop ",
	} {
		parsed, err := parseURL("snowflake://" + url)
		require.NoError(t, err, url)
		got := parsed.client
		assert.Equal(t, want, strings.Join([]string{got.Account, got.Host, got.Database, got.Schema}, " "))
	}

	for ending, says := range map[string]string{
		"?token=t":                              "a database",
		"/shop":                                 "needs private_key_file",
		"/shop?authenticator=workload_identity": "no other way",
		"/shop?authenticator=externalbrowser":   "no other way",
		"/shop?token=t&protocol=http":           "must be https",
		"/shop?private_key_file=/nowhere":       "readable file",
	} {
		_, err := parseURL("snowflake://ana@acme-prod" + ending)
		assert.ErrorContains(t, err, says, ending)
	}
}

func TestAKeySignsTheLogin(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	server := newStandIn(t, answering(nil))
	for kind, passphrase := range map[string]string{"PRIVATE KEY": "", "ENCRYPTED PRIVATE KEY": "swordfish"} {
		encoded, err := pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil)
		require.NoError(t, err)
		url := server.url + "&private_key_file=" + writePEM(t, kind, encoded)
		w := warehousetest.Open(t, url+"&private_key_password="+passphrase, time.UTC, testenv.Patience)
		require.NoError(t, w.Check(t.Context()))

		assert.Equal(t, "SNOWFLAKE_JWT", server.login.Authenticator)
		parts := strings.Split(server.login.Token, ".")
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		assert.Contains(t, string(claims), `"sub":"ACME-PROD.ANA"`)
		signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
		digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
		assert.NoError(t, rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature))
		if passphrase != "" {
			_, err = parseURL(url)
			assert.ErrorContains(t, err, "private_key_password is missing")
		}
	}
}

func TestATokenIsSentAsItsKind(t *testing.T) {
	t.Parallel()
	server := newStandIn(t, answering(nil))
	for parameters, want := range map[string]string{"": "PROGRAMMATIC_ACCESS_TOKEN", "&authenticator=oauth": "OAUTH"} {
		require.NoError(t, server.open(t, parameters).Check(t.Context()))
		assert.Equal(t, want+" a-token", server.login.Authenticator+" "+server.login.Token)
	}
}

func TestAWrongPasswordIsNotTriedUntilTheUserIsLockedOut(t *testing.T) {
	t.Parallel()
	server := newStandIn(t, answering(map[string]any{loggingIn: failing("390100", "Incorrect username or password")}))
	w := server.open(t, "")
	for range 6 {
		assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(w.Check(t.Context())))
	}
	paths, _ := server.seen()
	assert.Len(t, paths, 1)
}

func TestAnAdministratorIsRefused(t *testing.T) {
	t.Parallel()
	grant := func(privilege, on, name, option string) rows {
		return rows{{"privilege": privilege, "granted_on": on, "name": name, "grant_option": option}}
	}
	for says, ofInnerRole := range map[string]any{
		"the role SYSADMIN":            grant("USAGE", "ROLE", "SYSADMIN", "false"),
		"MANAGE GRANTS on the account": grant("MANAGE GRANTS", "ACCOUNT", "ACME", "false"),
		"GRANT OPTION":                 grant("SELECT", "TABLE", "SHOP.PUBLIC.T", "true"),
		"Insufficient privileges":      failing("003001", "Insufficient privileges"),
		"": slices.Concat(grant("INSERT", "TABLE", "T", "false"),
			grant("OWNERSHIP", "TABLE", "U", "true")),
	} {
		err := newStandIn(t, answering(map[string]any{
			"SHOW GRANTS":                 rows{{"role": "READER"}},
			"SHOW GRANTS TO ROLE PUBLIC":  grant("VIEW LINEAGE", "ACCOUNT", "ACME", "false"),
			"SHOW GRANTS TO ROLE READER":  grant("USAGE", "ROLE", `"inner"`, "false"),
			`SHOW GRANTS TO ROLE "inner"`: ofInnerRole,
		})).open(t, "").Check(t.Context())
		if says == "" {
			assert.NoError(t, err)
			continue
		}
		assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err), says)
		assert.ErrorContains(t, err, says)
	}
}

func TestAStatementRunsOnlyIfItsPlanReadsAndIsWithinTheCap(t *testing.T) {
	t.Parallel()
	for says, plan := range map[string]rows{
		"could scan 2.0 GB, and the limit is 1.0 GB": planOf(2e9, "Result", "Limit", "Aggregate", "TableScan"),
		"only reading": planOf(1, "Result", "Delete"),
		"not known":    {{"content": "?"}},
		"":             planOf(2e9, "Result", "Limit", "TableScan"),
	} {
		server := newStandIn(t, answering(map[string]any{"EXPLAIN": plan}))
		probing := warehouse.WithStatementLimit(t.Context(), testenv.Patience/2)
		query, err := server.open(t, "&max_scan=1GB").Query(probing, "SELECT a FROM t")
		require.NoError(t, err)
		_, statements := server.seen()
		assert.Equal(t, says == "", slices.Contains(statements, "SELECT a FROM t\nLIMIT 10001"), says)
		if says != "" {
			assert.ErrorContains(t, query.Error, says)
		}
	}
}

func TestACancelOrADeadlineAbortsTheStatement(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server := newStandIn(t, func(request *http.Request, sql string) any {
		if strings.HasPrefix(sql, "SELECT") {
			cancel()
			<-request.Context().Done()
		}
		return nil
	})
	w := server.open(t, "")
	_, err := w.Query(ctx, "SELECT 1")
	require.ErrorIs(t, err, context.Canceled)
	paths, _ := server.seen()
	assert.Contains(t, paths, "/queries/v1/abort-request")

	query, err := w.Query(warehouse.WithStatementLimit(t.Context(), 50*time.Millisecond), "SELECT 1")
	require.NoError(t, err)
	assert.True(t, query.TimedOut)
	paths, _ = server.seen()
	assert.Contains(t, paths, "/queries/v1/abort-request")

	for name, want := range map[string]string{
		"STATEMENT_TIMEOUT_IN_SECONDS": "61", "ABORT_DETACHED_QUERY": "true", "MULTI_STATEMENT_COUNT": "1",
	} {
		assert.Equal(t, want, server.login.SessionParameters[name], name)
	}
}

func TestAnOutageIsNotTheStatementsFault(t *testing.T) {
	t.Parallel()
	for name, answers := range map[string]map[string]any{
		"down":            {loggingIn: http.StatusServiceUnavailable},
		"failing":         {"SELECT": http.StatusInternalServerError},
		"session expired": {"SELECT": failing("390114", "Authentication token has expired.")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := newStandIn(t, answering(answers)).open(t, "").Query(t.Context(), "SELECT 1")
			assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(err), "%v", err)
		})
	}
}

func TestATableIsNamedByTheSchemaOfTheSession(t *testing.T) {
	t.Parallel()
	server := newStandIn(t, answering(map[string]any{
		"SHOW SCHEMAS": rows{{"name": "SALES", "is_current": "Y"}, {"name": "PUBLIC", "is_current": "N"}},
	}))
	query, err := server.open(t, "").Query(t.Context(), `SELECT 1 FROM a, shop.public."b", other.public.c`)
	require.NoError(t, err)
	assert.Equal(t, []string{"OTHER.PUBLIC.C", "PUBLIC.b", "SALES.A"}, query.Tables)
}

func column(table, name string) map[string]string {
	return map[string]string{"schema_name": "PUBLIC", "table_name": table, "column_name": name,
		"data_type": `{"type":"TEXT"}`}
}

var twoTables = rows{
	{"schema_name": "PUBLIC", "name": "A", "kind": "TABLE", "rows": "900"},
	{"schema_name": "PUBLIC", "name": "B", "kind": "VIEW"},
}

func TestOnlyTheFirstReadingOfTheCatalogWakesAWarehouse(t *testing.T) {
	t.Parallel()
	server := newStandIn(t, answering(map[string]any{
		"SHOW OBJECTS": twoTables, "SHOW COLUMNS": rows{column("A", "X"), column("B", "X")},
		"SHOW WAREHOUSES": rows{{"name": "BIG", "is_current": "Y", "auto_suspend": "3600"}},
	}))
	w := server.open(t, "")
	for _, want := range []int{1, 0} {
		require.NoError(t, w.Check(t.Context()))
		_, err := w.CatalogVersion(t.Context())
		require.NoError(t, err)
		_, err = w.Catalog(t.Context())
		require.NoError(t, err)
		assert.Contains(t, w.Cautions(t.Context())[0], "ALTER WAREHOUSE BIG SET AUTO_SUSPEND")

		_, statements := server.seen()
		isFree := func(sql string) bool { return strings.HasPrefix(sql, "SHOW ") || strings.HasPrefix(sql, "EXPLAIN ") }
		assert.Len(t, slices.DeleteFunc(statements, isFree), want)
	}
	assert.Equal(t, "false", server.login.SessionParameters["CLIENT_SESSION_KEEP_ALIVE"])
}

func TestALargeCatalogIsReadInParts(t *testing.T) {
	t.Parallel()
	var cutShort rows
	for i := range showLimit {
		cutShort = append(cutShort, column("A", fmt.Sprint("C", i)))
	}
	key := func(place, name string) map[string]string {
		return map[string]string{
			"fk_schema_name": "PUBLIC", "fk_table_name": "A", "fk_column_name": name, "key_sequence": place,
			"pk_schema_name": "PUBLIC", "pk_table_name": "B", "pk_column_name": name,
		}
	}
	tables, err := newStandIn(t, answering(map[string]any{
		"SHOW SCHEMAS": rows{{"name": "PUBLIC"}}, "SHOW OBJECTS": twoTables,
		"SHOW COLUMNS IN DATABASE SHOP":       failing("090153", "The result set is too large"),
		"SHOW COLUMNS IN SCHEMA SHOP.PUBLIC":  cutShort,
		"SHOW COLUMNS IN TABLE SHOP.PUBLIC.A": rows{column("A", "X"), column("A", "y")},
		"SHOW COLUMNS IN TABLE SHOP.PUBLIC.B": rows{column("B", "X"), column("B", "y")},
		"SHOW IMPORTED KEYS":                  rows{key("2", "X"), key("1", "y")},
	})).open(t, "").Catalog(t.Context())
	require.NoError(t, err)
	require.Len(t, tables, 2)
	assert.Equal(t, `"y"`, tables[1].Column("y").SQLName)
	assert.Equal(t, new(int64(900)), tables[0].RowEstimate)
	assert.Equal(t, []analyst.ForeignKey{
		{Columns: []string{"y", "X"}, Table: "PUBLIC.B", References: []string{"y", "X"}},
	}, tables[0].ForeignKeys)
}
