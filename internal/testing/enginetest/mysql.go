//go:build engines

package enginetest

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // Registers itself.
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

// MySQLServer is MySQL or MariaDB.
type MySQLServer struct {
	Address string
	// Authority is the file of its certificate.
	Authority string
	// Root is its administrator.
	Root *sql.DB

	socket string
}

var sharedMySQL, sharedMariaDB shared[MySQLServer]

// MySQL returns the package's server.
func MySQL(t testing.TB) *MySQLServer {
	return sharedMySQL.get(t, func() *MySQLServer {
		server := installed(t, "mysql/bin/mysqld")
		return startMySQL(t, []string{server, "--initialize-insecure"},
			[]string{server, "--mysqlx=off", "--skip-log-bin"})
	})
}

// MariaDB returns the package's server.
func MariaDB(t testing.TB) *MySQLServer {
	return sharedMariaDB.get(t, func() *MySQLServer {
		install := []string{"mariadb-install-db", "--auth-root-authentication-method=normal",
			"--skip-test-db", "--force"}
		return startMySQL(t, install, []string{"mariadbd", "--character-set-server=utf8mb4"})
	})
}

func startMySQL(t testing.TB, install, serve []string) *MySQLServer {
	home, err := os.MkdirTemp(folder, "mysql")
	require.NoError(t, err)
	command := func(words []string, more ...string) *exec.Cmd {
		options := []string{"--no-defaults", "--datadir=" + filepath.Join(home, "data"),
			"--innodb-flush-log-at-trx-commit=0"}
		if os.Geteuid() == 0 {
			options = append(options, "--user=root")
		}
		return exec.Command(words[0], append(append(options, words[1:]...), more...)...)
	}
	output, err := command(install).CombinedOutput()
	require.NoError(t, err, "%s", output)

	certificate, key := certify(t)
	server := &MySQLServer{
		Address: freeAddress(), socket: filepath.Join(home, "socket"),
		Authority: write(t, filepath.Join(home, "certificate.pem"), certificate),
	}
	server.Root = server.connect(t, "")
	_, port, _ := net.SplitHostPort(server.Address)
	start(t, command(serve, "--bind-address=127.0.0.1", "--port="+port, "--socket="+server.socket,
		"--skip-name-resolve",
		"--secure-file-priv="+home, "--max-allowed-packet=64M", "--max-connections=500",
		"--ssl-cert="+server.Authority, "--ssl-key="+write(t, filepath.Join(home, "key.pem"), key),
	), func() bool { return server.Root.Ping() == nil })
	return server
}

// connect reads "names" as standard SQL does, and takes several statements at once.
func (s *MySQLServer) connect(t testing.TB, database string) *sql.DB {
	db, err := sql.Open("mysql",
		fmt.Sprintf("root@unix(%s)/%s?multiStatements=true&sql_mode='ANSI_QUOTES'", s.socket, database))
	require.NoError(t, err)
	return db
}

// Database creates one, and returns a function that runs statements in it as the administrator.
func (s *MySQLServer) Database(t testing.TB, name string) (exec func(sql string)) {
	_, err := s.Root.Exec("CREATE DATABASE " + name)
	require.NoError(t, err)
	db := s.connect(t, name)
	t.Cleanup(func() { _ = db.Close() })
	return func(statements string) {
		t.Helper()
		_, err := db.Exec(statements)
		require.NoError(t, err)
	}
}

// Login makes one, runs grants with {login} standing for its name, and returns its URL for a database.
func (s *MySQLServer) Login(t testing.TB, database, grants string) string {
	name := Name("login_")
	_, err := s.Root.Exec(fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'; %s",
		name, testenv.Password, strings.ReplaceAll(grants, "{login}", name)))
	require.NoError(t, err)
	return fmt.Sprintf("mysql://%s:%s@%s/%s", name, testenv.Password, s.Address, database)
}
