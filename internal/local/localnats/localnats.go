// Package localnats runs a NATS server with JetStream inside this process.
package localnats

import (
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const startTimeout = 20 * time.Second

// Server is a running NATS server.
type Server struct {
	server *server.Server
	token  string
}

// Start serves on address, whose port may be 0, and keeps the streams in dir. If there is a token, clients
// must show it.
func Start(address, dir, token string) (*Server, error) {
	// The server itself reports a busy port only by never becoming ready.
	probe, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(probe.Addr().String())
	if err := probe.Close(); err != nil {
		return nil, err
	}
	options := &server.Options{
		Host: host, Port: server.RANDOM_PORT, Authorization: token,
		JetStream: true, StoreDir: dir, NoSigs: true, NoLog: true,
	}
	if _, asked, _ := net.SplitHostPort(address); asked != "0" {
		options.Port, _ = strconv.Atoi(port)
	}
	started, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	started.Start()
	if !started.ReadyForConnections(startTimeout) {
		started.Shutdown()
		return nil, fmt.Errorf("NATS did not start on %s with its streams in %s", address, dir)
	}
	return &Server{server: started, token: token}, nil
}

// URL is where clients connect, with the token if there is one.
func (s *Server) URL() string {
	if s.token == "" {
		return s.server.ClientURL()
	}
	return "nats://" + s.token + "@" + s.Address()
}

// Address is the host and port that the server listens on.
func (s *Server) Address() string { return s.server.Addr().String() }

// Stop shuts the server down and waits for it.
func (s *Server) Stop() {
	s.server.Shutdown()
	s.server.WaitForShutdown()
}
