package e2e

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/queue"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// startLimitedNATS has an account that, like Synadia Cloud's, refuses a stream without a size.
func startLimitedNATS(t *testing.T) (url string) {
	options := must(server.ProcessConfigFile(stacktest.WriteFile(t, "nats.conf", fmt.Sprintf(`
		listen: "127.0.0.1:-1", jetstream: {store_dir: %q}, no_auth_user: me
		accounts: {plan: {
			users: [{user: me, password: mine}]
			jetstream: {max_file: 256M, max_mem: 0, max_bytes_required: true, max_ack_pending: 1000}
		}}`, t.TempDir()))))
	options.NoSigs, options.NoLog = true, true
	s := must(server.NewServer(options))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(testenv.Patience))
	return s.ClientURL()
}

func TestStreamsCanBeGivenASize(t *testing.T) {
	t.Parallel()
	natsURL := startLimitedNATS(t)
	sh, _, _ := newDeployment(t, "")
	sh = sh.with("NATS_URL=" + natsURL)
	report, _ := sh.run(1, "doctor")
	assert.Contains(t, report, "set NATS_MAX_BYTES")
	unsized := sh.start("worker")
	unsized.await("set (NATS_MAX_BYTES)")
	unsized.stop(syscall.SIGTERM)

	js := stacktest.JetStream(t, natsURL)
	sizes := func() (megabytes []int64) {
		for _, name := range []string{queue.JobsStream, queue.ResultsStream} {
			megabytes = append(megabytes, must(js.Stream(t.Context(), name)).CachedInfo().Config.MaxBytes>>20)
		}
		return megabytes
	}
	sh.with("NATS_MAX_BYTES=128Mi").startWorker()
	_, url := sh.startAPI()
	ana := sh.newUser(url, "growth", "ana")
	stacktest.AwaitPublished(t, js, ana.Run("SELECT 1").ResultSubject)
	assert.Equal(t, []int64{8, 120}, sizes(), "a process without the setting leaves them as they are")
	sh.run(0, "doctor")
}

func TestANewSizeReachesStreamsThatExist(t *testing.T) {
	t.Parallel()
	sh, natsURL, _ := newDeployment(t, "")
	sh.startAPI()
	js := stacktest.JetStream(t, natsURL)
	before := must(js.Stream(t.Context(), queue.ResultsStream)).CachedInfo().Config
	sh.with("NATS_MAX_BYTES=160Mi").startAPI()
	after := must(js.Stream(t.Context(), queue.ResultsStream)).CachedInfo().Config
	before.MaxBytes = 150 << 20
	assert.Equal(t, before, after)
}
