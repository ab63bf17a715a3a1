//go:build engines

package enginetest

import (
	"database/sql"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	_ "github.com/trinodb/trino-go-client/trino" // Registers itself.
	"golang.org/x/crypto/bcrypt"

	"analyst/internal/testing/testenv"
)

// TrinoServer has the catalogs memory and tpch, and lake, which is Hive's on local files with SQL-standard security.
// There the user admin has the role of that name.
type TrinoServer struct {
	// Address takes any user at its word. Secure wants TLS, and the password of the user reader.
	Address, Secure string
	// Authority is the file of its certificate.
	Authority string
}

var sharedTrino shared[TrinoServer]

const trinoConfig = `
coordinator=true
node-scheduler.include-coordinator=true
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
plugin.dir={home}/plugin
discovery.uri=http://127.0.0.1:{port}
http-server.http.port={port}
http-server.log.enabled=false
http-server.https.enabled=true
http-server.https.port={secure}
http-server.https.keystore.path={home}/etc/server.pem
http-server.authentication.type=PASSWORD
http-server.authentication.allow-insecure-over-http=true
internal-communication.shared-secret={secret}
query.max-history=2000
task.concurrency=1
`

var trinoFiles = map[string]string{
	"config.properties":                 trinoConfig,
	"password-authenticator.properties": "password-authenticator.name=file\nfile.password-file={home}/etc/passwords",
	"catalog/memory.properties":         "connector.name=memory",
	"catalog/tpch.properties":           "connector.name=tpch",
	"catalog/lake.properties": "connector.name=hive\nhive.security=sql-standard\n" +
		"hive.metastore=file\nhive.metastore.catalog.dir=file://{home}/lake",
}

// Trino returns the package's server.
func Trino(t testing.TB) *TrinoServer {
	return sharedTrino.get(t, func() *TrinoServer {
		home := filepath.Join(folder, "trino")
		server := &TrinoServer{Address: freeAddress(), Secure: freeAddress()}
		server.configure(t, home)

		command := exec.Command(installed(t, "trino/bin/java"),
			"-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true",
			"-cp", installed(t, "trino/opt/trino-server/lib")+"/*", "-Dconfig=etc/config.properties",
			"io.trino.server.TrinoServer")
		command.Dir = home
		db := server.Connect(t, "tpch", "tiny")
		start(t, command, func() bool {
			conn, err := net.Dial("tcp", server.Address)
			if err == nil {
				_ = conn.Close()
				_, err = db.Exec("SELECT count(*) FROM nation")
			}
			return err == nil
		})
		return server
	})
}

func (s *TrinoServer) configure(t testing.TB, home string) {
	_, port, _ := net.SplitHostPort(s.Address)
	_, secure, _ := net.SplitHostPort(s.Secure)
	fill := strings.NewReplacer("{home}", home, "{port}", port, "{secure}", secure, "{secret}", Name(""))
	for name, content := range trinoFiles {
		write(t, filepath.Join(home, "etc", name), fill.Replace(content))
	}

	certificate, key := certify(t)
	write(t, filepath.Join(home, "etc/server.pem"), key+certificate)
	s.Authority = write(t, filepath.Join(home, "etc/authority.pem"), certificate)
	hash, err := bcrypt.GenerateFromPassword([]byte(testenv.Password), bcrypt.DefaultCost)
	require.NoError(t, err)
	write(t, filepath.Join(home, "etc/passwords"), "reader:"+strings.Replace(string(hash), "$2a$", "$2y$", 1))

	// Loading all its plugins would take most of a minute.
	require.NoError(t, os.Mkdir(filepath.Join(home, "plugin"), 0o700))
	for _, name := range []string{"memory", "tpch", "hive", "password-authenticators"} {
		plugin := installed(t, "trino/opt/trino-server/plugin/"+name)
		require.NoError(t, os.Symlink(plugin, filepath.Join(home, "plugin", name)))
	}
}

// Connect is the administrator, past the driver that is tested.
func (s *TrinoServer) Connect(t testing.TB, catalog, schema string) *sql.DB {
	db, err := sql.Open("trino", "http://admin@"+s.Address+"?roles=lake:admin&catalog="+catalog+"&schema="+schema)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}
