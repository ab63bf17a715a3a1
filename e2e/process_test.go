package e2e

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"analyst/internal/app"
	"analyst/internal/client"
	"analyst/internal/local/localpg"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

type output struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(text)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

// shell is a folder and an environment with nothing of the developer's own settings in it.
type shell struct {
	t   testing.TB
	dir string
	env []string
}

func newShell(t testing.TB, env ...string) shell {
	dir := t.TempDir()
	return shell{t, dir, append([]string{
		"GORACE=atexit_sleep_ms=0", "PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"),
		"ANALYST_POSTGRES_BIN=" + os.Getenv("ANALYST_POSTGRES_BIN"), "ANALYST_DATA_DIR=" + dir + "/data",
		"ANALYST_LISTEN=" + app.AnyLoopbackPort, "ANALYST_OPS_LISTEN=" + app.AnyLoopbackPort, "ANALYST_NATS_LISTEN=" + app.AnyLoopbackPort,
	}, env...)}
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

type process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr output
	exited         chan struct{}
}

func (s shell) start(args ...string) *process {
	self, err := program()
	require.NoError(s.t, err)
	return s.startProgram(self, args...)
}

func (s shell) startProgram(program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...), t: s.t, exited: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = s.dir, s.env, &p.stdout, &p.stderr
	require.NoError(s.t, p.Start())
	go func() { _ = p.Wait(); close(p.exited) }()
	s.t.Cleanup(func() {
		p.stop(syscall.SIGKILL)
		require.NotContains(s.t, p.stderr.String(), "DATA RACE")
	})
	return p
}

// run waits for a command, which must end with the given code.
func (s shell) run(wantCode int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	p := s.start(args...)
	require.Equal(s.t, wantCode, p.wait(), "%s\n%s%s", args, &p.stdout, &p.stderr)
	return p.stdout.String(), p.stderr.String()
}

func (p *process) wait() (code int) {
	testenv.Receive(p.t, "the process to exit", p.exited)
	return p.ProcessState.ExitCode()
}

func (p *process) stop(signal syscall.Signal) (code int) {
	_ = p.Process.Signal(signal) // It may have exited.
	return p.wait()
}

// await returns the last group of a pattern once the process has printed it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	var match []string
	testenv.Await(p.t, pattern, func() bool {
		exited := false
		select {
		case <-p.exited:
			exited = true
		default:
		}
		match = wanted.FindStringSubmatch(p.stdout.String() + p.stderr.String())
		require.False(p.t, exited && match == nil, "exited without printing %s:\n%s", pattern, &p.stderr)
		return match != nil
	})
	return match[len(match)-1]
}

func (p *process) opsURL() string { return "http://" + p.await(`"ops_listen":"([^"]+)"`) }

// get returns the body of a response that must be 200.
func get(t testing.TB, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s: %s", url, body)
	return string(body)
}

// startAPI returns the process and its URL.
func (s shell) startAPI() (*process, string) {
	p := s.start("api")
	return p, "http://" + p.await(`"listen":"([^"]+)"`)
}

func (s shell) startWorker() *process {
	p := s.start("worker")
	p.await("worker started")
	return p
}

func (s shell) newUser(url, team, user string) stacktest.User {
	key, _ := s.run(0, "keys", "create", "--team", team, "--user", user)
	return stacktest.NewUser(s.t, client.Client{URL: url, Key: strings.TrimSuffix(key, "\n")})
}

// newDeployment is a shell with a migrated database, NATS, the awkward warehouse and a model.
func newDeployment(t testing.TB, modelURL string) (s shell, natsURL, warehouseAdmin string) {
	reader, admin := testenv.Warehouse(t, testenv.Awkward)
	natsURL = testenv.NATS(t).URL()
	s = newShell(t, "DATABASE_URL="+testenv.Database(t), "NATS_URL="+natsURL, "WAREHOUSE_URL="+reader, "OPENAI_BASE_URL="+modelURL)
	s.run(0, "migrate")
	return s, natsURL, admin
}

// startOwnPostgres is for a test that would disturb the others on the package's server.
func startOwnPostgres(t testing.TB) *localpg.Server {
	server := must(localpg.Start(context.Background(), localpg.Options{
		Dir: t.TempDir(), BinDir: os.Getenv("ANALYST_POSTGRES_BIN"), Progress: io.Discard, Settings: []string{"fsync=off"},
	}))
	t.Cleanup(server.Stop)
	return server
}
