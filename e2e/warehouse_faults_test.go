package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/testenv"
)

func TestAWorkerWithAStalePasswordLeavesTheWorkToOthers(t *testing.T) {
	t.Parallel()
	sh, _, admin := newDeployment(t, "")
	oldURL := testenv.Login(t, admin, testenv.ReadEverything)
	name := must(pgx.ParseConfig(oldURL)).User
	setPassword := func(password string) {
		testenv.Exec(t, admin, fmt.Sprintf(`ALTER ROLE %s PASSWORD '%s';
			SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '%[1]s'`, name, password))
	}
	_, url := sh.startAPI()
	stale, ana := sh.with("WAREHOUSE_URL="+oldURL).startWorker(), sh.newUser(url, "growth", "ana")
	staleIsReady := func() bool { return status(t, stale.opsURL()+"/readyz") == http.StatusOK }
	setPassword("rotated")

	// Alone, it keeps the work and says why.
	all := []analyst.Investigation{ana.Start(api.Submission{SQL: "SELECT 0"})}
	testenv.Await(t, "the cause to be shown", func() bool {
		return strings.Contains(ana.Get(all[0].ID).WaitingFor, "authentication failed")
	})
	assert.False(t, staleIsReady())

	good := sh.with("WAREHOUSE_URL=" + strings.Replace(oldURL, testenv.Password, "rotated", 1)).startWorker()
	for i := range 20 {
		all = append(all, ana.Start(api.Submission{SQL: fmt.Sprint("SELECT ", i)}))
		ana.Call("GET", "/v1/tables", nil, nil)
	}
	for _, inv := range all {
		assert.Equal(t, analyst.StatusSucceeded, ana.Wait(inv.ID).Status)
	}

	good.stop(syscall.SIGTERM)
	setPassword(testenv.Password)
	testenv.Await(t, "the login to work again", staleIsReady)
	assert.Equal(t, analyst.StatusSucceeded, ana.Run("SELECT 1").Status)
}

func TestAQueryThatCrashesItsServerFailsTheSecondTime(t *testing.T) {
	t.Parallel()
	server := startOwnPostgres(t)
	admin := server.URL("postgres")
	marks := filepath.Join(os.TempDir(), "crashes-"+uuid.NewString())
	defer os.Remove(marks)
	testenv.Exec(t, admin, fmt.Sprintf(`
		CREATE FUNCTION crash() RETURNS int SECURITY DEFINER LANGUAGE plpgsql AS $$ BEGIN
			EXECUTE format('COPY (SELECT) TO PROGRAM %%L', 'echo >> %s; kill -KILL ' || pg_backend_pid());
			RETURN 1;
		END $$;
		CREATE FUNCTION outlast_crashes() RETURNS int SECURITY DEFINER LANGUAGE plpgsql AS $$ BEGIN
			WHILE coalesce((pg_stat_file('%[1]s', true)).size, 0) < 2 LOOP PERFORM pg_sleep(0.05); END LOOP;
			PERFORM pg_sleep(0.5);
			RETURN 1;
		END $$`, marks))
	sh, _, _ := newDeployment(t, "")
	_, url := sh.startAPI()
	sh.with("WAREHOUSE_URL=" + testenv.Login(t, admin, "")).startWorker()
	ana := sh.newUser(url, "growth", "ana")

	bystander := ana.Start(api.Submission{SQL: "SELECT outlast_crashes()"})
	testenv.AwaitActiveQueries(t, testenv.Pool(t, admin), "outlast_crashes()", 1)
	culprit := ana.Run("SELECT crash()")
	require.NotNil(t, culprit.Error)
	assert.Equal(t, analyst.CodeQueryFailed, culprit.Error.Code)
	assert.Contains(t, culprit.Error.Message, "crashed")
	assert.Len(t, must(os.ReadFile(marks)), 2)
	assert.Equal(t, analyst.StatusSucceeded, ana.Wait(bystander.ID).Status)
}
