// Package stacktest runs the API and workers inside a test, on real PostgreSQL and NATS, with a scripted model.
package stacktest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"analyst"
	"analyst/api"
	"analyst/internal/app"
	"analyst/internal/auth"
	"analyst/internal/client"
	"analyst/internal/ledger"
	"analyst/internal/local/localnats"
	"analyst/internal/queue"
	"analyst/internal/store"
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
	// MaxMemories is per user.
	MaxMemories int
	// DailyTokens is that of the processes which are started from now on.
	DailyTokens int64
	Prices      app.PriceSettings
	// SignIn gives the settings for an API at this address.
	SignIn func(url string) app.SignInSettings
	API    func(*api.Config)
	Worker func(*worker.Config)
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

	stateURL string
	log      *zap.Logger
}

// Login is a warehouse's URL and context files.
type Login struct {
	URL     string
	Context []string
}

// Start runs a stack for the length of a test.
func Start(t testing.TB, options Options) *Stack {
	t.Helper()
	s := &Stack{Options: options, NATS: testenv.NATS(t), log: zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel))}
	s.t = t
	s.stateURL = testenv.Database(t)
	_, err := app.Migrate(t.Context(), s.stateURL)
	require.NoError(t, err)
	s.Pool = testenv.Pool(t, s.stateURL)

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
	return s.withKey(analyst.Identity{Team: team, User: user, Warehouse: warehouse}, analyst.RoleMember)
}

// Admin makes an admin's key for an identity.
func (s *Stack) Admin(team, user, warehouse string) User {
	return s.withKey(analyst.Identity{Team: team, User: user, Warehouse: warehouse}, analyst.RoleAdmin)
}

func (s *Stack) withKey(owner analyst.Identity, role analyst.Role) User {
	key, _, err := auth.NewKeys(s.Pool).Create(s.t.Context(), owner, role)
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

// open connects one more process's worth of parts, as the commands do.
func (s *Stack) open() *app.Service {
	service := &app.Service{Log: s.log}
	s.t.Cleanup(service.Close)
	state := app.StateSettings{
		DatabaseURL:         s.stateURL,
		DatabaseConnections: store.DefaultConnections,
		MaxMemories:         cmp.Or(s.MaxMemories, memory.DefaultMaxPerUser),
		DailyTokens:         cmp.Or(s.DailyTokens, ledger.DefaultDailyTokens),
	}
	require.NoError(s.t, service.Open(s.t.Context(), state, app.NATSSettings{NatsURL: s.NATS.URL()}))
	return service
}

// StartAPI starts one more replica, and returns its URL.
func (s *Stack) StartAPI() string {
	var adjust []func(*api.Config)
	if s.API != nil {
		adjust = append(adjust, s.API)
	}
	settings := app.APISettings{
		MaxQueued: api.DefaultMaxQueued, MaxStreams: api.DefaultMaxStreams, APIMemory: app.DefaultAPIMemory,
		Currency: "USD",
	}
	listen := app.AnyLoopbackPort
	if s.SignIn != nil {
		listen = testenv.FreeAddress(s.t)
		settings.SignInSettings = s.SignIn("http://" + listen)
	}
	listening, err := s.open().StartAPI(listen, settings, adjust...)
	require.NoError(s.t, err)
	return "http://" + listening
}

var warehouseSettings = app.WarehouseSettings{Timezone: "UTC", QueryTimeout: 2 * testenv.Patience}

// StartWorker starts one more worker. The function that it returns is its SIGTERM, and waits for it to stop.
func (s *Stack) StartWorker(adjust ...func(*worker.Config)) (stop func()) {
	settings := app.WorkerSettings{
		WarehouseSettings: warehouseSettings, Concurrency: 64, Lease: cmp.Or(s.Lease, 15*time.Second),
		WorkerMemory: app.DefaultWorkerMemory, PriceSettings: s.Prices,
	}
	if s.Model != nil {
		settings.ModelSettings = app.ModelSettings{
			OpenaiBaseURL: s.Model.URL, OpenaiModel: "scripted", ModelAPI: s.ModelAPI, HostedTools: true,
		}
	}
	var logins []app.Login
	for name, login := range s.Logins {
		logins = append(logins, app.Login{Name: name, URL: login.URL, ContextPaths: login.Context})
	}
	if s.Worker != nil {
		adjust = append(adjust, s.Worker)
	}
	w, err := s.open().NewWorker(s.t.Context(), settings, logins, adjust...)
	require.NoError(s.t, err)

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

// Count runs a query of the state database that returns one number.
func (s *Stack) Count(sql string, args ...any) (count int) {
	require.NoError(s.t, s.Pool.QueryRow(s.t.Context(), sql, args...).Scan(&count))
	return count
}

// OpenWarehouse opens a login for the length of a test.
func OpenWarehouse(t testing.TB, url string) warehouse.Warehouse {
	opened, err := app.Login{Name: analyst.DefaultWarehouse, URL: url}.Open(warehouseSettings)
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	return opened
}
