//go:build engines

// Package enginetest starts real MySQL, MariaDB and Trino servers, and an emulator of Snowflake, all on loopback.
// `make test-engines` installs them, and names their folder in ANALYST_ENGINES.
package enginetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	random "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

// startTimeout is for Trino on a busy machine.
const startTimeout = 5 * time.Minute

var (
	folder    string
	mutex     sync.Mutex
	processes []*Process
)

// Main is the TestMain of a package that uses a server. Each starts when the first test asks for it.
func Main(m *testing.M) {
	var err error
	if folder, err = os.MkdirTemp("", "analyst-engines-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	testenv.Main(m)
	for _, process := range processes {
		process.Stop()
	}
}

// shared starts a server once for all the tests of a package.
type shared[T any] struct {
	once   sync.Once
	server *T
}

func (s *shared[T]) get(t testing.TB, start func() *T) *T {
	t.Helper()
	require.NotEmpty(t, folder, "this package's TestMain must call enginetest.Main")
	s.once.Do(func() { s.server = start() })
	require.NotNil(t, s.server, "the server failed to start in another test")
	return s.server
}

func installed(t testing.TB, path string) string {
	path = filepath.Join(os.Getenv("ANALYST_ENGINES"), path)
	_, err := os.Stat(path)
	require.NoError(t, err, "run these tests with make test-engines, which installs the servers")
	return path
}

// Name returns one that no other test has.
func Name(prefix string) string { return prefix + strings.ToLower(rand.Text()[:12]) }

// freeAddress is below the ports that the system gives to clients. Of those, one may be taken in the many seconds
// before a server listens.
func freeAddress() string {
	const firstPort, ports = 20_000, 10_000
	for {
		address := fmt.Sprint("127.0.0.1:", firstPort+random.IntN(ports))
		if listener, err := net.Listen("tcp", address); err == nil {
			_ = listener.Close()
			return address
		}
	}
}

// Process is a running server.
type Process struct {
	// leash is the input of a shell that kills it when that closes, as it does too if the tests panic or time out.
	leash io.Closer
	ended chan struct{}
}

// start waits until a server is ready, and shows its output if it never is.
func start(t testing.TB, command *exec.Cmd, isReady func() bool) *Process {
	log, err := os.CreateTemp(folder, "log")
	require.NoError(t, err)
	defer log.Close()
	const onLeash = `exec 3<&0; (read -r _ <&3; kill -9 $$) & exec "$@" </dev/null`
	shell := exec.Command("sh", append([]string{"-c", onLeash, "sh"}, command.Args...)...)
	shell.Dir, shell.Stdout, shell.Stderr = command.Dir, log, log
	leash, err := shell.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, shell.Start())
	process := &Process{leash, make(chan struct{})}
	go func() {
		_ = shell.Wait()
		close(process.ended)
	}()
	mutex.Lock()
	processes = append(processes, process)
	mutex.Unlock()

	for deadline := time.After(startTimeout); !isReady(); {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-process.ended:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		require.FailNow(t, command.Path+" did not start", "%s", output[max(0, len(output)-4000):])
	}
	return process
}

// Stop kills the server, whose data is not wanted again.
func (p *Process) Stop() {
	_ = p.leash.Close()
	<-p.ended
}

func write(t testing.TB, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// certify returns a certificate for 127.0.0.1 that is its own authority, and its key, in PEM.
func certify(t testing.TB) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	template.Subject.CommonName = "test"
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	require.NoError(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}
