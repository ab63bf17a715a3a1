// Package app builds an API, a worker or the whole of `dev` from settings. The commands and the tests both use it.
package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/budget"
	"analyst/internal/files"
	"analyst/internal/knowledge"
	"analyst/internal/ledger"
	"analyst/internal/notify"
	"analyst/internal/queue"
	"analyst/internal/reviewed"
	"analyst/internal/schedule"
	"analyst/internal/store"
	"analyst/internal/telemetry"
	"analyst/memory"
	"analyst/migrations"
	"analyst/worker"
)

// outagePatience is how long an investigation waits for the model or the warehouse.
const outagePatience = time.Hour

// Service is the parts that the API and a worker both stand on.
type Service struct {
	Closers
	Log *zap.Logger

	pool      *pgxpool.Pool
	ledger    *ledger.Ledger
	memories  *memory.Store
	queue     *queue.Queue
	telemetry *telemetry.Telemetry
	// worker is set if this process has one.
	worker *worker.Worker
}

// Open needs the database, but not NATS, to be up. The caller closes the service even if this fails.
func (s *Service) Open(ctx context.Context, state StateSettings, nats NATSSettings) (err error) {
	if s.pool, err = openDatabase(ctx, state.DatabaseURL, state.DatabaseConnections); err != nil {
		return err
	}
	s.Add(s.pool.Close)
	if err := migrations.Check(ctx, s.pool); err != nil {
		return err
	}
	s.ledger = ledger.New(s.pool)
	s.ledger.DailyTokens = state.DailyTokens
	s.memories = memory.New(s.pool, state.MaxMemories)

	if nats.NatsURL == "" {
		return errors.New("NATS_URL is not set; to run without one, use `analyst dev`")
	}
	if s.queue, err = queue.Connect(nats.QueueConfig(), s.Log); err != nil {
		return fmt.Errorf("NATS_URL or its credentials: %w", err)
	}
	s.Add(s.queue.Close)
	if _, err := s.queue.EnsureStreams(ctx); err != nil {
		s.Log.Warn("NATS is not ready, so investigations will wait for it; `analyst doctor` says why", zap.Error(err))
	}
	return s.openTelemetry(ctx)
}

// MarkDeployed records that the database holds a deployment's work, which a laptop must then keep out of.
func (s *Service) MarkDeployed(ctx context.Context) error {
	if err := store.MarkDeployed(ctx, s.pool); err != nil {
		return fmt.Errorf("DATABASE_URL: %w", err)
	}
	return nil
}

// StartAPI serves the API until the service closes, and returns the address that it got.
func (s *Service) StartAPI(listen string, settings APISettings, adjust ...func(*api.Config)) (string, error) {
	issuer, err := settings.OIDC()
	if err != nil {
		return "", err
	}
	s.telemetry.WatchBacklog(s.ledger.Backlog)
	s.telemetry.WatchSchedules(schedule.New(s.pool).Backlog)
	config := api.Config{
		Ledger: s.ledger, Memories: s.memories, Queue: s.queue, Log: s.Log, Telemetry: s.telemetry,
		Files:      files.New(s.pool),
		Auth:       s.authenticator(issuer),
		Budget:     s.watchBudget("api", budget.ForAPI(int64(settings.APIMemory))),
		Version:    Version(),
		MaxQueued:  settings.MaxQueued,
		MaxStreams: settings.MaxStreams,

		Reviewed: reviewed.New(s.pool), Currency: settings.Currency,
		SignIns: auth.NewSignIns(s.pool), People: auth.NewPeople(s.pool), OIDC: issuer,
		SignInLifetime: settings.SignInLifetime, PublicURL: settings.Origin(),
		Schedules: schedule.New(s.pool), Destinations: notify.NewDestinations(s.pool),
	}
	for _, change := range adjust {
		change(&config)
	}
	server := api.New(config)
	return s.Serve("ANALYST_LISTEN", listen, server, server.EndWaits)
}

func (s *Service) authenticator(issuer *auth.OIDC) auth.Authenticator {
	return auth.Authenticator{Keys: auth.NewKeys(s.pool), OIDC: issuer, People: auth.NewPeople(s.pool)}
}

// NewWorker returns a worker that is ready to run. It fails for a login that is refused, but only warns of a
// warehouse that is down.
func (s *Service) NewWorker(
	ctx context.Context, settings WorkerSettings, logins []Login, adjust ...func(*worker.Config),
) (*worker.Worker, error) {
	if len(logins) == 0 {
		return nil, errors.New("WAREHOUSE_URL is not set; to try the demo warehouse, use `analyst dev`")
	}
	s.ledger.Prices = settings.prices()
	if !settings.HasModel() {
		s.ledger.DailyTokens = 0 // Its questions are reviewed ones, which spend nothing.
	}
	config := worker.Config{
		Ledger: s.ledger, Memories: s.memories, Queue: s.queue, Log: s.Log, Telemetry: s.telemetry,
		Reviewed:    reviewed.New(s.pool),
		Agent:       NewAgent(settings.ModelSettings, settings.WarehouseSettings, s.Log),
		Budget:      s.watchBudget("worker", budget.ForWorker(int64(settings.WorkerMemory))),
		Warehouses:  map[string]worker.Warehouse{},
		Concurrency: settings.Concurrency,
		Lease:       settings.Lease,
		Grace:       settings.Grace,
		Retention:   time.Duration(settings.Retention),
		Patience:    outagePatience,
	}
	config.Files, config.Scratch = files.New(s.pool), s.openLocal(&settings.WarehouseSettings, config.Budget)
	senders, err := settings.Senders(s.Log)
	if err != nil {
		return nil, err
	}
	config.Schedules = schedule.New(s.pool)
	config.Outbox = notify.NewDispatcher(notify.Config{
		Pool: s.pool, Ledger: s.ledger, Senders: senders, Log: s.Log, Telemetry: s.telemetry,
		Budget: config.Budget, Lease: settings.Lease,
	})
	for _, login := range logins {
		opened, err := s.openWarehouse(ctx, login, settings.WarehouseSettings)
		if err != nil {
			return nil, err
		}
		config.Warehouses[login.Name] = opened
	}
	for _, change := range adjust {
		change(&config)
	}
	s.worker, err = worker.New(config)
	return s.worker, err
}

// NewAgent returns the agent that the settings describe.
func NewAgent(model ModelSettings, warehouses WarehouseSettings, log *zap.Logger) *agent.Agent {
	warn := func(notice string) { log.Warn("working around the model's server", zap.String("change", notice)) }
	return &agent.Agent{
		Model: model.Model(warn), Limits: agent.DefaultLimits, Timezone: warehouses.Zone(), Now: time.Now,
	}
}

func (s *Service) openWarehouse(ctx context.Context, login Login, settings WarehouseSettings) (worker.Warehouse, error) {
	opened, err := login.Open(settings)
	if err != nil {
		return worker.Warehouse{}, err
	}
	s.Add(opened.Close)
	library, err := knowledge.NewLibrary(opened, login.ContextPaths, s.Log.With(zap.String("warehouse", login.Name)))
	if err != nil {
		return worker.Warehouse{}, fmt.Errorf("%s: %w", login.Setting("DATA_AGENT_CONTEXT"), err)
	}

	switch err = opened.Check(ctx); {
	case analyst.CodeOf(err) == analyst.CodeWarehouseUnavailable:
		s.Log.Warn("check "+login.Setting("WAREHOUSE_URL"), zap.Error(err))
	case err != nil:
		return worker.Warehouse{}, fmt.Errorf("%s: %w", login.Setting("WAREHOUSE_URL"), err)
	case library.DefinesMetrics():
		_, _ = library.Index(ctx) // It names what cannot be compiled. A failure is met again by the first question.
	}
	return worker.Warehouse{Warehouse: opened, Library: library, Keeper: library}, nil
}
