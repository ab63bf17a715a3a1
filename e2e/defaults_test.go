package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/client"
	"analyst/internal/local/demo"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestTheDemoLeavesOthersDataAlone(t *testing.T) {
	t.Parallel()
	// The demo's names are fixed, so it needs a server of its own.
	server := startOwnPostgres(t)
	admin, database := server.URL("postgres"), server.URL(demo.Database)
	sh := newShell(t, "DATABASE_URL="+admin, "ANALYST_DEMO_PASSWORD="+testenv.Password)
	refusedFor := func(cause string) {
		t.Helper()
		_, complaint := sh.run(1, "demo")
		assert.Contains(t, complaint, cause)
	}

	testenv.Exec(t, admin, "CREATE DATABASE demo")
	testenv.Exec(t, database, "CREATE SCHEMA shop; CREATE TABLE shop.orders AS SELECT 'precious' AS mine")
	refusedFor("did not make its schema shop")
	testenv.Exec(t, database, "SELECT mine FROM shop.orders; ALTER SCHEMA shop RENAME TO sales")
	refusedFor("did not make its schema sales")
	testenv.Exec(t, database, "DROP SCHEMA sales CASCADE")
	testenv.Exec(t, admin, "CREATE ROLE demo_reader; CREATE TABLE theirs (); GRANT SELECT ON theirs TO demo_reader")
	refusedFor("a login demo_reader that is used for something else")
	testenv.Exec(t, admin, "DROP TABLE theirs")

	sh.run(0, "demo")
	testenv.Exec(t, database, "CREATE TABLE analytics.added ()")
	require.NoError(t, demo.Install(t.Context(), admin, testenv.Password, time.Now().AddDate(0, 0, 2)))
	testenv.Exec(t, database, "TABLE analytics.added; CREATE VIEW built AS TABLE analytics.signups")
	refusedFor("other objects depend on them")
}

func TestAnotherApplicationsDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	theirs := testenv.Database(t)
	testenv.Exec(t, theirs, "CREATE TABLE users (id int)")
	sh := newShell(t, "WAREHOUSE_URL="+testenv.SQLite(t, "CREATE TABLE t (n)"))
	require.NoError(t, os.WriteFile(filepath.Join(sh.dir, ".env"), []byte("DATABASE_URL="+theirs), 0o600))

	for _, command := range [][]string{{"ask", "--sql", "SELECT 1"}, {"dev"}, {"doctor"}, {"keys", "list"}, {"memories", "list"}} {
		findings, complaint := sh.run(1, command...)
		assert.Regexp(t, "public.users.*WAREHOUSE_URL.*analyst migrate.*--database-url=", findings+complaint)
	}
	sh.run(0, "ask", "--sql", "SELECT 1", "--database-url=")
	testenv.Exec(t, theirs, "CREATE SCHEMA analyst") // It fails if anything has made ours.

	sh.run(0, "migrate")
	sh.run(0, "ask", "--sql", "SELECT 1")
}

func TestDevOnRealDataWantsItsSecret(t *testing.T) {
	t.Parallel()
	onDemo := newShell(t)
	sh := onDemo.with("WAREHOUSE_URL=" + testenv.SQLite(t, "CREATE TABLE pay (amount); INSERT INTO pay VALUES (7)"))
	connect := func(dev *process) (stranger, owner stacktest.User) {
		url := dev.await(`API +(\S+)`)
		secret := dev.await(`Page +\S+/#key=(\S+)`)
		_, err := nats.Connect("nats://" + dev.await(`nats://\w+@(\S+)`))
		assert.ErrorIs(t, err, nats.ErrAuthorization)
		return stacktest.NewUser(t, client.Client{URL: url}), stacktest.NewUser(t, client.Client{URL: url, Key: secret})
	}

	dev := sh.start("dev")
	stranger, owner := connect(dev)
	assert.Equal(t, http.StatusUnauthorized, stranger.Refused("POST", "/v1/investigations", api.Submission{SQL: "SELECT 1"}).Status)
	stranger.Key = owner.Key + "x"
	assert.Equal(t, http.StatusUnauthorized, stranger.Refused("POST", "/mcp", nil).Status)
	private := owner.Run("SELECT amount FROM pay")
	stacktest.AwaitPublished(t, stacktest.JetStream(t, dev.await(`nats://\S+`)), private.ResultSubject)
	onDemo.run(0, "ask", "--sql", "SELECT amount FROM pay")
	assert.NotContains(t, dev.stderr.String(), owner.Key)
	dev.stop(syscall.SIGINT)

	// The demo is open, but not the answers that share its folder.
	visitor, owner := connect(onDemo.start("dev"))
	assert.Equal(t, analyst.StatusSucceeded, visitor.Ask(demoQuestion).Status)
	owner.Remember("The chief earns most.", analyst.ScopeWarehouse)
	assert.Empty(t, visitor.Memories())
	assert.Equal(t, http.StatusNotFound, visitor.Refused("GET", "/v1/shares/"+owner.Share(private.ID).ID, nil).Status)
	assert.Equal(t, http.StatusNotFound, visitor.Refused("GET", address.Investigation(private.ID), nil).Status)
	assert.Equal(t, private, owner.Get(private.ID))
}
