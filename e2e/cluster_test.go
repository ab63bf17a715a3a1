package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/queue"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// selfSigned returns the files of a certificate for 127.0.0.1 that is its own authority, and of its key.
func selfSigned(t testing.TB) (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	write := func(kind string, der []byte) string {
		return stacktest.WriteFile(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		write("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(key)))
}

// secureCluster is three NATS servers that want TLS, a client certificate and a credentials file.
type secureCluster struct {
	servers                     []*server.Server
	url, cert, key, credentials string
}

func startSecureCluster(t testing.TB) (c secureCluster) {
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	claims := jwt.NewAccountClaims(must(account.PublicKey()))
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	trust := fmt.Sprintf("operator: %s\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%[2]s: %s, %s: %s}",
		must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator)),
		must(system.PublicKey()), must(jwt.NewAccountClaims(must(system.PublicKey())).Encode(operator)), claims.Subject, must(claims.Encode(operator)))
	c.credentials = stacktest.WriteFile(t, "nats.creds",
		string(must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed())))))
	c.cert, c.key = selfSigned(t)

	routes := []any{testenv.FreeAddress(t), testenv.FreeAddress(t), testenv.FreeAddress(t)}
	for i, route := range routes {
		options := must(server.ProcessConfigFile(stacktest.WriteFile(t, "nats.conf", fmt.Sprintf(`
			server_name: n%d, listen: "127.0.0.1:-1", jetstream: {store_dir: %q}
			tls: {cert_file: %q, key_file: %q, ca_file: %[3]q, verify: true}
			cluster: {name: test, listen: %[5]q, routes: [%s]}
			%s`, i, t.TempDir(), c.cert, c.key, route, fmt.Sprintf(`"nats://%s", "nats://%s", "nats://%s"`, routes...), trust))))
		options.NoSigs, options.NoLog = true, true
		s := must(server.NewServer(options))
		s.Start()
		t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
		require.True(t, s.ReadyForConnections(testenv.Patience))
		c.servers, c.url = append(c.servers, s), s.ClientURL()+","+c.url
	}
	testenv.Await(t, "the cluster to form", func() bool {
		return slices.ContainsFunc(c.servers, func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == 3 })
	})
	return c
}

func TestASecureClusterThatLosesANode(t *testing.T) {
	t.Parallel()
	cluster := startSecureCluster(t)
	sh, _, _ := newDeployment(t, "")
	sh = sh.with("NATS_URL="+cluster.url, "NATS_CA="+cluster.cert, "NATS_CERT="+cluster.cert, "NATS_KEY_FILE="+cluster.key, "NATS_REPLICAS=3", "ANALYST_LEASE=3s")
	report, _ := sh.run(1, "doctor")
	assert.Contains(t, report, "Authorization Violation")

	sh = sh.with("NATS_CREDS=" + cluster.credentials)
	_, url := sh.startAPI()
	sh.startWorker()
	ana := sh.newUser(url, "growth", "ana")
	js := stacktest.JetStream(t, cluster.url, nats.RootCAs(cluster.cert), nats.ClientCert(cluster.cert, cluster.key), nats.UserCredentials(cluster.credentials))
	all := []analyst.Investigation{ana.Run("SELECT 0")}
	stacktest.AwaitPublished(t, js, all[0].ResultSubject)
	assert.Equal(t, 3, must(js.Stream(t.Context(), queue.ResultsStream)).CachedInfo().Config.Replicas)

	leader := must(js.Stream(t.Context(), queue.JobsStream)).CachedInfo().Cluster.Leader
	for i := range 20 {
		if all = append(all, ana.Start(api.Submission{SQL: fmt.Sprint("SELECT ", i)})); i == 5 {
			cluster.servers[slices.IndexFunc(cluster.servers, func(s *server.Server) bool { return s.Name() == leader })].Shutdown()
		}
	}
	for _, inv := range all {
		assert.Equal(t, analyst.StatusSucceeded, ana.Wait(inv.ID).Status)
		stacktest.AwaitPublished(t, js, inv.ResultSubject)
	}
}
