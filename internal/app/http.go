package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	"go.uber.org/zap"
)

const (
	readHeaderTimeout = 10 * time.Second
	// readTimeout is for a whole request, whose body is small.
	readTimeout      = 30 * time.Second
	idleTimeout      = 2 * time.Minute
	shutdownTimeout  = 5 * time.Second
	readinessTimeout = 2 * time.Second
)

// Serve answers on an address until the service closes, and returns the address that it got. endWaits may be nil.
func (s *Service) Serve(setting, listen string, handler http.Handler, endWaits func()) (string, error) {
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return "", fmt.Errorf("%s: %w", setting, err)
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          zap.NewStdLog(s.Log),
	}
	if endWaits != nil {
		server.RegisterOnShutdown(endWaits)
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.Log.Fatal("the HTTP server failed", zap.String("setting", setting), zap.Error(err))
		}
	}()
	s.Add(func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
		<-stopped
	})
	return listener.Addr().String(), nil
}

// Ops serves probes and metrics. The API is ready without NATS, since it can accept work without it; a worker is not,
// nor while a warehouse refuses its login. Neither is ready once running has ended.
func (s *Service) Ops(running context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.telemetry.Handler())
	if os.Getenv("ANALYST_PPROF") == "true" {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.ready(running, r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

func (s *Service) ready(running, request context.Context) error {
	ctx, cancel := context.WithTimeout(request, readinessTimeout)
	defer cancel()
	switch {
	case running.Err() != nil:
		return errors.New("stopping")
	case s.pool.Ping(ctx) != nil:
		return errors.New("the database does not answer")
	case s.worker == nil:
		return nil
	case !s.queue.Connected():
		return errors.New("NATS is not connected")
	}
	return s.worker.Ready()
}
