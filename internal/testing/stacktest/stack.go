// Package stacktest runs the API and workers inside a test, on real PostgreSQL and NATS, with a scripted model.
package stacktest

import (
	"cmp"
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"analyst"
	"analyst/agent"
	"analyst/agent/openai"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/client"
	"analyst/internal/knowledge"
	"analyst/internal/ledger"
	"analyst/internal/local/localnats"
	"analyst/internal/queue"
	"analyst/internal/telemetry"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	"analyst/memory"
	"analyst/worker"
)

// Options change a stack from the usual one: the awkward warehouse, no context, no model, and one worker.
type Options struct {
	Script    modeltest.Script
	ModelAPI  string
	Warehouse string // SQL that creates it.
	Context   string // YAML.
	NoWorker  bool
	Lease     time.Duration
	// MaxMemories is per team.
	MaxMemories int
	API         func(*api.Config)
	Worker      func(*worker.Config)
}

// Stack is a running service. Its embedded User is ana, of team growth, on the default warehouse.
type Stack struct {
	User
	Options
	Pool  *pgxpool.Pool
	NATS  *localnats.Server
	Model *modeltest.Server
	// WarehouseAdmin is the superuser's URL for the warehouse.
	WarehouseAdmin string
	// ContextFile is that of the default warehouse, if it has one.
	ContextFile string
	// Logins are the warehouses of the workers that are started from now on.
	Logins map[string]Login

	log *zap.Logger
}

// Login is a warehouse's URL and context files.
type Login struct {
	URL     string
	Context []string
}

// Start runs a stack for the length of a test.
func Start(t testing.TB, options Options) *Stack {
	t.Helper()
	s := &Stack{Options: options, Pool: testenv.State(t), NATS: testenv.NATS(t), log: zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel))}
	s.t = t
	var login Login
	login.URL, s.WarehouseAdmin = testenv.Warehouse(t, cmp.Or(options.Warehouse, testenv.Awkward))
	if options.Context != "" {
		s.ContextFile = WriteFile(t, "context.yaml", options.Context)
		login.Context = []string{s.ContextFile}
	}
	s.Logins = map[string]Login{analyst.DefaultWarehouse: login}
	if options.Script != nil {
		s.Model = modeltest.Start(t, options.Script)
	}
	s.URL = s.StartAPI()
	s.User = s.As("growth", "ana", analyst.DefaultWarehouse)
	if !options.NoWorker {
		s.StartWorker()
	}
	return s
}

// WriteFile makes a file for the length of a test.
func WriteFile(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// As makes a key for an identity.
func (s *Stack) As(team, user, warehouse string) User {
	key, _, err := auth.NewKeys(s.Pool).Create(s.t.Context(), analyst.Identity{Team: team, User: user, Warehouse: warehouse})
	require.NoError(s.t, err)
	return NewUser(s.t, client.Client{URL: s.URL, Key: key})
}

// Queue connects to the stack's NATS.
func (s *Stack) Queue() *queue.Queue {
	q, err := queue.Connect(queue.Config{URL: s.NATS.URL()}, zap.NewNop())
	require.NoError(s.t, err)
	s.t.Cleanup(q.Close)
	_, err = q.EnsureStreams(s.t.Context())
	require.NoError(s.t, err)
	return q
}

func (s *Stack) memories() *memory.Store {
	return memory.New(s.Pool, cmp.Or(s.MaxMemories, memory.DefaultMaxPerTeam))
}

// StartAPI starts one more replica, and returns its URL.
func (s *Stack) StartAPI() string {
	config := api.Config{
		Ledger: ledger.New(s.Pool), Memories: s.memories(), Queue: s.Queue(), Auth: auth.Authenticator{Keys: auth.NewKeys(s.Pool)},
		Log: s.log, Telemetry: telemetry.New(noop.NewTracerProvider()), Version: "test", MaxQueued: api.DefaultMaxQueued, MaxStreams: api.DefaultMaxStreams,
	}
	if s.API != nil {
		s.API(&config)
	}
	handler := api.New(config)
	server := httptest.NewServer(handler)
	s.t.Cleanup(func() { handler.EndWaits(); server.Close() })
	return server.URL
}

// StartWorker starts one more worker. The function that it returns is its SIGTERM, and waits for it to stop.
func (s *Stack) StartWorker(adjust ...func(*worker.Config)) (stop func()) {
	config := worker.Config{
		Ledger: ledger.New(s.Pool), Memories: s.memories(), Queue: s.Queue(), Log: s.log, Warehouses: map[string]worker.Warehouse{},
		Agent:       &agent.Agent{Limits: agent.DefaultLimits, Timezone: time.UTC, Now: time.Now},
		Telemetry:   telemetry.New(noop.NewTracerProvider()),
		Concurrency: 64, Lease: cmp.Or(s.Lease, 15*time.Second), Patience: time.Hour,
	}
	if s.Model != nil {
		config.Agent.Model = openai.New(openai.Config{BaseURL: s.Model.URL, Model: "scripted", API: s.ModelAPI, HostedTools: true})
	}
	for name, login := range s.Logins {
		opened, err := warehouse.Open(warehouse.Config{Name: name, URL: login.URL, Timezone: time.UTC, Timeout: testenv.Patience * 2})
		require.NoError(s.t, err)
		s.t.Cleanup(opened.Close)
		library, err := knowledge.NewLibrary(opened, login.Context, s.log)
		require.NoError(s.t, err)
		config.Warehouses[name] = worker.Warehouse{Warehouse: opened, Library: library}
	}
	for _, change := range append(adjust, s.Worker) {
		if change != nil {
			change(&config)
		}
	}
	w, err := worker.New(config)
	require.NoError(s.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

// Count runs a query of the state database that returns one number.
func (s *Stack) Count(sql string, args ...any) (count int) {
	require.NoError(s.t, s.Pool.QueryRow(s.t.Context(), sql, args...).Scan(&count))
	return count
}
