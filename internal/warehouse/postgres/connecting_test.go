package postgres_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/local/localpg"
	"analyst/internal/secret"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

// connect goes through the registry, as a setting does.
func connect(t *testing.T, url string) error {
	w, err := warehouse.Open(warehouse.Config{Name: "default", URL: url, Timezone: time.UTC, Timeout: testenv.Patience})
	if err != nil {
		return err
	}
	defer w.Close()
	return w.Check(t.Context())
}

func assertRefused(t *testing.T, url, says string) {
	t.Helper()
	err := connect(t, url)
	assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err), "%s: %v", says, err)
	if assert.ErrorContains(t, err, says) {
		assert.NotContains(t, err.Error(), "login_")
	}
}

func TestConnectionStringsAsOtherToolsWriteThem(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, "")
	login, err := pgx.ParseConfig(testenv.Login(t, admin, "ALTER ROLE {login} PASSWORD 'p@ss#w/rd?100%'"))
	require.NoError(t, err)
	fill := strings.NewReplacer("USER", login.User, "RAW", "p@ss#w/rd?100%", "ENCODED", "p%40ss%23w%2Frd%3F100%25",
		"HOST", login.Host, "PORT", fmt.Sprint(login.Port), "DB", login.Database)
	for _, written := range []string{
		"postgres://USER:RAW@HOST:PORT/DB",
		"postgres://USER:ENCODED@HOST:PORT/DB\n",
		` "postgres://USER:ENCODED@HOST:PORT/DB"` + "\r\n",
		"postgresql+psycopg2://USER:ENCODED@HOST:PORT/DB?keepalives=1&gssencmode=disable",
		"postgresql+asyncpg://USER:ENCODED@HOST:PORT/DB?ssl=prefer",
		"jdbc:postgresql://HOST:PORT/DB?user=USER&password=ENCODED&ssl=false&currentSchema=a,b&ApplicationName=bi",
		"postgresql://USER:ENCODED@HOST:PORT/DB?schema=public&pgbouncer=true&connection_limit=1",
		"psql 'postgresql://USER:ENCODED@HOST:PORT/DB?options=-c search_path=sales'",
		"host=HOST port=PORT dbname=DB user=USER password='RAW'",
	} {
		assert.NoError(t, connect(t, fill.Replace(written)), written)
	}
}

func TestAConnectionStringThatCannotWorkHasItsCauseNamed(t *testing.T) {
	t.Parallel()
	const url = "postgres://me:swordfish@127.0.0.1:1/db"
	for written, says := range map[string]string{
		url + "?sslmode=verify-full&sslrootcert=/missing/ca.pem": "open /missing/ca.pem: no such file",
		url + "?sslmode=verify-full&sslrootcert=login.go":        "sslrootcert must name a PEM file",
		url + "?sslmode=required":                                "sslmode must be disable, allow",
		url + "?connect_timeout=soon":                            "invalid connect_timeout",
		url + "?pool_max_conns=0":                                "pool_max_conns",
		"postgres://me:swordfish@127.0.0.1:99999/db":             "invalid port",
		"host=127.0.0.1 password=sword fish":                     "NAME='VALUE' pairs",
		"oracle+cx://me:swordfish@127.0.0.1/db":                  "oracle is not a known kind of warehouse",
		"Host=127.0.0.1;Username=me;Password=swordfish":          "write one of\n  postgres://USER:PASSWORD@HOST:PORT/DATABASE",
	} {
		err := connect(t, written)
		require.Error(t, err, written)
		assert.NotRegexp(t, "sword|fish", err.Error())
		assert.Contains(t, secret.NewScrubber(written).Scrub(err.Error()), says)
	}
}

// startTLSServer returns a reader's URL that lacks an sslmode, and the certificate of a server that takes only TLS.
func startTLSServer(t *testing.T) (url, certFile string) {
	dir := t.TempDir()
	server, err := localpg.Start(t.Context(), localpg.Options{
		Dir: dir, BinDir: os.Getenv("ANALYST_POSTGRES_BIN"), Progress: io.Discard, Settings: []string{"fsync=off"},
	})
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	admin := server.URL("postgres")
	url = strings.TrimSuffix(testenv.Login(t, admin, ""), "sslmode=disable")

	lender := httptest.NewTLSServer(nil) // Its certificate is for 127.0.0.1.
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	data, err := os.Stat(filepath.Join(dir, "data"))
	require.NoError(t, err)
	for name, content := range map[string][]byte{
		"server.crt":  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"server.key":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"pg_hba.conf": []byte("hostssl all all 127.0.0.1/32 scram-sha-256\n"),
	} {
		path := filepath.Join(dir, "data", name)
		require.NoError(t, os.WriteFile(path, content, 0o600))
		require.NoError(t, os.Chown(path, int(data.Sys().(*syscall.Stat_t).Uid), -1))
	}
	testenv.Exec(t, admin, "ALTER SYSTEM SET ssl = on")
	testenv.Exec(t, admin, "SELECT pg_reload_conf()")
	testenv.Await(t, "TLS", func() bool { return connect(t, url+"sslmode=require") == nil })
	return url, filepath.Join(dir, "data", "server.crt")
}

func TestATLSMistakeIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	url, certFile := startTLSServer(t)
	assert.NoError(t, connect(t, url+"sslmode=verify-full&channel_binding=require&sslrootcert="+certFile))
	assertRefused(t, url+"sslmode=verify-full", "unknown authority; name the authority's file with sslrootcert")
	assertRefused(t, url+"sslmode=verify-ca", "unknown authority; name the authority's file with sslrootcert")
	assertRefused(t, strings.Replace(url, "127.0.0.1", "localhost", 1)+"sslmode=verify-full&sslrootcert="+certFile,
		"not localhost; use a host name that the certificate has")
	assertRefused(t, url+"sslmode=disable", "no encryption (SQLSTATE 28000); if it wants TLS, put sslmode=require")
	assertRefused(t, strings.Replace(url, testenv.Password, "wrong", 1)+"sslmode=allow", "authentication failed")

	plain, _ := testenv.Warehouse(t, "")
	assertRefused(t, plain+"&sslmode=require", "does not speak TLS")
	assertRefused(t, plain+"&channel_binding=require", "channel binding required")
}

func TestAServersRefusalIsGivenInItsOwnWords(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, "")
	assertRefused(t, reader+"&statement_timeout=soon", `parameter "statement_timeout": "soon" (SQLSTATE 22023)`)
	assertRefused(t, reader+"&colour=red", `unrecognized configuration parameter "colour"`)
	assertRefused(t, testenv.Login(t, admin, "ALTER ROLE {login} NOLOGIN"), `role "[secret]" is not permitted to log in`)

	full := connect(t, testenv.Login(t, admin, "ALTER ROLE {login} CONNECTION LIMIT 0"))
	assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(full))
	assert.ErrorContains(t, full, `too many connections for role "[secret]"`)
}

// serve answers every connection's first message.
func serve(t *testing.T, answer []byte) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if _, err := pgproto3.NewBackend(client, client).ReceiveStartupMessage(); err == nil {
				_, _ = client.Write(answer)
			}
			_ = client.Close()
		}
	}()
	return listener.Addr().String()
}

// The words are those of PgBouncer, Supabase and Neon, as their users have reported them.
func TestAPoolersMistakesAreToldFromItsOutages(t *testing.T) {
	t.Parallel()
	urlOf := func(answer []byte) string {
		return "postgres://login_a.ref:p@" + serve(t, answer) + "/db?sslmode=disable"
	}
	failing := func(code, message string) string {
		answer, err := (&pgproto3.ErrorResponse{Severity: "FATAL", Code: code, Message: message}).Encode(nil)
		require.NoError(t, err)
		return urlOf(answer)
	}
	assertRefused(t, failing("XX000", "Tenant or user not found"), "not found (SQLSTATE XX000); Supabase's pooler wants")
	assertRefused(t, failing("XX000", "(ENOTFOUND) tenant/user login_a.ref not found"), "ROLE.PROJECT_REF")
	assertRefused(t, failing("XX000", "The endpoint has been disabled"), "The endpoint has been disabled")
	assertRefused(t, failing("08P01", "unsupported startup parameter: lock_timeout"), "parameter: lock_timeout")
	assertRefused(t, failing("ZZ999", "something new"), "something new (SQLSTATE ZZ999)")
	assertRefused(t, urlOf([]byte("HTTP/1.1 400 Bad Request\r\n\r\n")), "does not speak PostgreSQL")

	for message, code := range map[string]string{
		"the database system is starting up": "57P03", "no more connections allowed (max_client_conn)": "08P01",
		"query_wait_timeout": "08P01", "Max client connections reached": "XX000",
		"Couldn't connect to compute node": "XX000",
	} {
		err := connect(t, failing(code, message))
		assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(err), message)
		assert.ErrorContains(t, err, message)
	}
	assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(connect(t, urlOf(nil))), "it hung up")
}
