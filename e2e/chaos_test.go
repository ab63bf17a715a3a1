//go:build chaos

package e2e

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/client"
	"analyst/internal/local/localnats"
	"analyst/internal/local/localpg"
	"analyst/internal/testing/hooktest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

var (
	chaosSize = flag.Int("investigations", 2000, "how many investigations to run")
	chaosSeed = flag.Uint64("seed", 0, "decides the sessions, the faults and their order; 0 picks one")
)

const (
	chaosLease   = 3 * time.Second
	chaosWorkers = 3
	chaosUsers   = 4
	// perDeck is how many investigations run for each pass through all the faults.
	perDeck = 500
	// sessionsPerFile is how many sessions there are for each that has a file attached.
	sessionsPerFile = 8
)

// arena is a deployment of real processes, and the means to harm it.
type arena struct {
	t     *testing.T
	dice  *rand.Rand
	shell shell
	model *chaosModel

	postgres     *localpg.Server
	postgresPlan localpg.Options
	state        *pgxpool.Pool
	nats         *localnats.Server
	api          *process
	workers      []*process
	subscriber   *process
	users        []stacktest.User
	hook         *hooktest.Receiver

	workerNames map[*process]string
	freezes     []freeze
	faults      map[string]int
}

// freeze is a time in which a worker could not learn that it had been replaced.
type freeze struct {
	worker      string
	from, until time.Time
}

func TestChaos(t *testing.T) {
	seed := *chaosSeed
	if seed == 0 {
		seed = rand.Uint64N(1_000_000) + 1
	}
	t.Logf("seed %d", seed)
	a := newArena(t, seed)
	faults := map[string]func(){
		"kill a worker": a.killWorker, "freeze a worker": a.freezeWorker, "restart the workers": a.restartWorkers,
		"kill the API": a.killAPI, "crash PostgreSQL": a.crashPostgres, "wipe NATS": a.wipeNATS,
	}
	var order []string
	for range (*chaosSize + perDeck - 1) / perDeck {
		deck := []string{"kill a worker", "kill a worker", "freeze a worker", "restart the workers", "kill the API", "crash PostgreSQL", "wipe NATS"}
		a.dice.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		order = append(order, deck...)
	}

	accepted := make([]string, *chaosSize)
	var submitting sync.WaitGroup
	next := 0
	for i, fault := range order {
		for share := *chaosSize * (i + 1) / len(order); next < share; {
			first, turns, user := next, min(1+a.dice.IntN(4), share-next), a.users[a.dice.IntN(chaosUsers)]
			delay := time.Duration(a.dice.IntN(1000)) * time.Millisecond // So that faults also meet submits.
			hasFile := a.dice.IntN(sessionsPerFile) == 0 || first == 0
			submitting.Go(func() { time.Sleep(delay); a.converse(user, first, accepted[first:first+turns], hasFile) })
			next += turns
		}
		for range schedulesPerFault {
			user, delay := a.users[a.dice.IntN(chaosUsers)], time.Duration(a.dice.IntN(1000))*time.Millisecond
			submitting.Go(func() { time.Sleep(delay); a.schedule(user) })
		}
		time.Sleep(time.Duration(600+a.dice.IntN(400)) * time.Millisecond)
		a.faults[fault]++
		faults[fault]()
		a.awaitOpenAtMost(perDeck / 10)
	}
	submitting.Wait()
	a.stopSchedules()
	a.awaitOpenAtMost(0)
	a.audit(accepted)
	a.auditSchedules()
}

func newArena(t *testing.T, seed uint64) *arena {
	a := &arena{
		t: t, dice: rand.New(rand.NewPCG(seed, 0)), model: startChaosModel(t, seed), nats: testenv.NATS(t),
		workerNames: map[*process]string{}, faults: map[string]int{},
		postgresPlan: localpg.Options{Dir: t.TempDir(), BinDir: os.Getenv("ANALYST_POSTGRES_BIN"), Progress: io.Discard},
	}
	a.startPostgres()
	t.Cleanup(func() { a.postgres.Stop() })
	testenv.Exec(t, a.postgres.URL("postgres"), "CREATE DATABASE warehouse")
	a.state = testenv.Pool(t, a.postgres.URL("postgres"))
	a.shell = newShell(t, "DATABASE_URL="+a.postgres.URL("postgres"), "NATS_URL="+a.nats.URL(), "OPENAI_BASE_URL="+a.model.url,
		"WAREHOUSE_URL="+testenv.Login(t, a.postgres.URL("warehouse"), ""), "ANALYST_LISTEN="+testenv.FreeAddress(t),
		"ANALYST_LEASE="+chaosLease.String(), "ANALYST_CONCURRENCY=16", "TMPDIR="+t.TempDir())
	a.shell.run(0, "migrate")
	testenv.Exec(t, a.postgres.URL("postgres"), auditTriggers)
	a.hook = a.shell.newWebhook("hook")
	a.hook.Respond(respondUnreliably)

	var url string
	a.api, url = a.shell.startAPI()
	for range chaosWorkers {
		a.workers = append(a.workers, a.startWorker())
	}
	for i := range chaosUsers {
		a.users = append(a.users, a.shell.newUser(url, "team", fmt.Sprint("user", i)))
	}
	program := filepath.Join(t.TempDir(), "subscriber")
	built, err := exec.Command("go", "build", "-o", program, "../examples/subscriber").CombinedOutput()
	require.NoError(t, err, "%s", built)
	a.subscriber = a.shell.startProgram(program, "-url", a.nats.URL())
	return a
}

func (a *arena) startPostgres() {
	var err error
	a.postgres, err = localpg.Start(context.Background(), a.postgresPlan)
	require.NoError(a.t, err)
	a.postgresPlan.Port = a.postgres.Port
}

// startWorker gives each worker its own model key, by which the model tells them apart, and uses both APIs.
func (a *arena) startWorker() *process {
	name := fmt.Sprint("worker-key-", len(a.workerNames))
	p := a.shell.with("OPENAI_API_KEY="+name, "ANALYST_MODEL_API="+[]string{"chat", "responses"}[len(a.workerNames)%2]).startWorker()
	a.workerNames[p] = name
	return p
}

// converse submits the turns of one session without waiting for answers, as a careful client would: by repeating
// each with its idempotency key until it is accepted.
func (a *arena) converse(user stacktest.User, first int, ids []string, hasFile bool) {
	var inv analyst.Investigation
	var file analyst.File
	if hasFile && !a.insist("an upload", func() error {
		return user.Do(a.t.Context(), http.MethodPost, "/v1/files?name=factors.csv", nil, client.Bytes(factorsFile), &file)
	}) {
		return
	}
	for i := range ids {
		number := strconv.Itoa(first + i)
		body, key := api.Submission{Question: number, SessionID: inv.SessionID}, http.Header{"Idempotency-Key": {number}}
		if hasFile && i == 0 {
			body.FileIDs = []string{file.ID}
		}
		if !a.insist("question "+number, func() error {
			return user.Do(a.t.Context(), http.MethodPost, "/v1/investigations", key, body, &inv)
		}) {
			return
		}
		ids[i] = inv.ID
	}
}

// insist repeats a request until it is accepted, and reports whether it was.
func (a *arena) insist(what string, request func() error) bool {
	for deadline := time.Now().Add(testenv.Patience); ; time.Sleep(100 * time.Millisecond) {
		err := request()
		if err == nil {
			return true
		}
		if time.Now().After(deadline) {
			a.t.Errorf("%s was never accepted: %v", what, err)
			return false
		}
	}
}

// awaitOpenAtMost waits for as long as the work keeps moving.
func (a *arena) awaitOpenAtMost(limit int) {
	for last := -1; last < 0 || last > limit; {
		testenv.Await(a.t, fmt.Sprint("progress on ", last, " open investigations"), func() bool {
			var open int
			err := a.state.QueryRow(a.t.Context(), "SELECT count(*) FROM analyst.investigations WHERE ended_at IS NULL").Scan(&open)
			if err != nil || open == last {
				return false
			}
			last = open
			return true
		})
	}
}

// busiestWorker is the one that a fault hurts most.
func (a *arena) busiestWorker() int {
	return slices.Index(a.workers, slices.MaxFunc(a.workers, func(p, q *process) int {
		return a.model.openCalls(a.workerNames[p]) - a.model.openCalls(a.workerNames[q])
	}))
}

func (a *arena) killWorker() {
	i := a.busiestWorker()
	a.workers[i].stop(syscall.SIGKILL)
	a.workers[i] = a.startWorker()
}

// freezeWorker wakes the worker only when others have had time to take over all that it held.
func (a *arena) freezeWorker() {
	victim := a.workers[a.busiestWorker()]
	from := time.Now()
	require.NoError(a.t, victim.Process.Signal(syscall.SIGSTOP))
	time.Sleep(2 * chaosLease)
	require.NoError(a.t, victim.Process.Signal(syscall.SIGCONT))
	a.freezes = append(a.freezes, freeze{a.workerNames[victim], from, time.Now()})
}

func (a *arena) restartWorkers() {
	for i, old := range a.workers {
		a.workers[i] = a.startWorker()
		require.Zero(a.t, old.stop(syscall.SIGTERM), "%s", &old.stderr)
	}
}

func (a *arena) killAPI() {
	a.api.stop(syscall.SIGKILL)
	a.api, _ = a.shell.startAPI()
}

// crashPostgres stops the server with no checkpoint, so that it starts by recovering. It holds the warehouse too.
func (a *arena) crashPostgres() {
	lockFile, err := os.ReadFile(filepath.Join(a.postgresPlan.Dir, "data", "postmaster.pid"))
	require.NoError(a.t, err)
	pid, err := strconv.Atoi(strings.Fields(string(lockFile))[0])
	require.NoError(a.t, err)
	require.NoError(a.t, syscall.Kill(pid, syscall.SIGQUIT))
	a.postgres.Stop()
	time.Sleep(time.Duration(a.dice.Float64() * 1.5 * float64(chaosLease)))
	a.startPostgres()
}

func (a *arena) wipeNATS() {
	address := a.nats.Address()
	a.nats.Stop()
	time.Sleep(time.Duration(a.dice.IntN(1500)) * time.Millisecond)
	a.nats = testenv.NATSAt(a.t, address)
}
