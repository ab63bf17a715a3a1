// Package localpg runs a private PostgreSQL that lives no longer than this process.
// It listens on loopback only, and wants a password that only this user can read.
package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	startTimeout = time.Minute
	// orphanTimeout is how long the server of a killed process may take to notice and stop.
	orphanTimeout = 10 * time.Second
)

// Options say where and how to run the server.
type Options struct {
	// Dir holds the data, the password and the log.
	Dir string
	// BinDir, if set, holds the programs to use.
	BinDir string
	// Port 0 picks a free one.
	Port int
	// Settings are further server settings, as name=value.
	Settings []string
	Progress io.Writer
}

// Server is a running PostgreSQL.
type Server struct {
	Port     int
	password string
	lifeline io.Closer
	exited   chan struct{}
}

// cluster is a server's files and programs.
type cluster struct {
	Options
	as       account
	password string
}

// Start creates the data folder if need be, and returns once the server accepts connections.
func Start(ctx context.Context, options Options) (*Server, error) {
	as, err := findAccount()
	if err != nil {
		return nil, err
	}
	c := cluster{Options: options, as: as}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	version, err := os.ReadFile(c.path("data", "PG_VERSION"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	if c.BinDir, err = findBinaries(ctx, options, as, major); err != nil {
		return nil, err
	}
	if major == 0 {
		if err := c.create(); err != nil {
			return nil, fmt.Errorf("create a PostgreSQL data folder in %s: %w", c.Dir, err)
		}
	}
	password, err := os.ReadFile(c.path("password"))
	if err != nil {
		return nil, err
	}
	c.password = string(password)
	c.awaitOrphan(ctx)
	return c.serve(ctx)
}

func (c cluster) path(parts ...string) string {
	return filepath.Join(append([]string{c.Dir}, parts...)...)
}

// create works in a scratch folder, so that an interrupted start leaves nothing that looks like data.
func (c cluster) create() error {
	scratch, err := os.MkdirTemp(c.Dir, "new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	password := []byte(rand.Text())
	passwordCopy := filepath.Join(scratch, "password")
	if err := errors.Join(
		os.WriteFile(c.path("password"), password, 0o600), os.WriteFile(passwordCopy, password, 0o600),
		c.as.own(scratch), c.as.own(passwordCopy),
	); err != nil {
		return err
	}
	folder, err := os.Open(scratch)
	if err != nil {
		return err
	}
	defer folder.Close()
	inside := c.as.pathTo(folder)
	var output []byte
	// C.UTF-8 folds the case of every script. A system that lacks it has the other.
	for _, locale := range []string{"C.UTF-8", "en_US.UTF-8"} {
		initdb := c.as.command(filepath.Join(c.BinDir, "initdb"), "--pgdata", inside+"/data", "--pwfile", inside+"/password",
			"--username", "postgres", "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", locale)
		initdb.ExtraFiles = []*os.File{folder}
		if output, err = initdb.CombinedOutput(); err == nil {
			return os.Rename(filepath.Join(scratch, "data"), c.path("data"))
		}
	}
	return fmt.Errorf("initdb: %w: %s", err, output)
}

// watchLifeline becomes the server, leaving behind a shell that stops it when descriptor 4 closes. That happens
// however we end, SIGKILL included.
const watchLifeline = `(read -r _ <&4; kill -INT $$) & exec "$@" 4<&-`

func (c cluster) serve(ctx context.Context) (*Server, error) {
	server := &Server{Port: c.Port, password: c.password, exited: make(chan struct{})}
	var err error
	if server.Port == 0 {
		if server.Port, err = freePort(); err != nil {
			return nil, err
		}
	}
	data, err := os.Open(c.path("data"))
	if err != nil {
		return nil, err
	}
	defer data.Close()
	log, err := os.OpenFile(c.path("log"), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	theirEnd, ourEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirEnd.Close()
	server.lifeline = ourEnd

	args := []string{"-c", watchLifeline, "sh", filepath.Join(c.BinDir, "postgres"), "-D", c.as.pathTo(data), "-p", strconv.Itoa(server.Port)}
	for _, setting := range append([]string{"listen_addresses=127.0.0.1", "unix_socket_directories="}, c.Settings...) {
		args = append(args, "-c", setting)
	}
	cmd := c.as.command("/bin/sh", args...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{data, theirEnd}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ourEnd.Close())
	}
	go func() {
		_ = cmd.Wait() // The log says why.
		_ = ourEnd.Close()
		close(server.exited)
	}()
	if err := server.awaitReady(ctx); err != nil {
		server.Stop()
		said, _ := os.ReadFile(c.path("log"))
		return nil, fmt.Errorf("start PostgreSQL: %w\n%s", err, said)
	}
	return server, nil
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return strconv.Atoi(port)
}

// awaitOrphan gives a server that is still shutting down time to let go of the folder. PostgreSQL itself judges
// whether the lock file is stale.
func (c cluster) awaitOrphan(ctx context.Context) {
	for deadline := time.Now().Add(orphanTimeout); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		lockFile, _ := os.ReadFile(c.path("data", "postmaster.pid"))
		firstLine, _, _ := strings.Cut(string(lockFile), "\n")
		if pid, err := strconv.Atoi(firstLine); err != nil || !alive(pid) {
			return
		}
	}
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.URL("postgres"))
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return err
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// URL is the superuser's login to a database.
func (s *Server) URL(database string) string { return s.LoginURL("postgres", s.password, database) }

// LoginURL is any login to a database.
func (s *Server) LoginURL(login, password, database string) string {
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(login, password), Host: "127.0.0.1:" + strconv.Itoa(s.Port),
		Path: database, RawQuery: "sslmode=disable",
	}
	return address.String()
}

// Stop shuts the server down and waits for it.
func (s *Server) Stop() {
	_ = s.lifeline.Close()
	<-s.exited
}

// CreateDatabase creates a database on any server, unless it is there.
func CreateDatabase(ctx context.Context, admin *pgx.Conn, name string) error {
	found, err := admin.Exec(ctx, "SELECT FROM pg_database WHERE datname = $1", name)
	if err == nil && found.RowsAffected() == 0 {
		_, err = admin.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
	}
	return err
}
