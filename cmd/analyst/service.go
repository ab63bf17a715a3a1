package main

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
	"analyst/internal/knowledge"
	"analyst/internal/ledger"
	"analyst/internal/queue"
	"analyst/internal/store"
	"analyst/internal/telemetry"
	"analyst/internal/warehouse"
	"analyst/memory"
	"analyst/migrations"
	"analyst/worker"
)

// outagePatience is how long an investigation waits for the model or the warehouse.
const outagePatience = time.Hour

// closers undoes a start-up, last part first.
type closers []func()

func (c *closers) add(undo func()) { *c = append(*c, undo) }

func (c *closers) close() {
	for len(*c) > 0 {
		last := len(*c) - 1
		(*c)[last]()
		*c = (*c)[:last]
	}
}

var errNoDatabase = errors.New("DATABASE_URL is not set; to run without one, use `analyst dev`")

func openDatabase(ctx context.Context, url string, connections int32) (*pgxpool.Pool, error) {
	if url == "" {
		return nil, errNoDatabase
	}
	pool, err := store.Open(ctx, url, connections)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	return pool, nil
}

// service is the parts that the API and a worker both stand on.
type service struct {
	closers
	pool      *pgxpool.Pool
	ledger    *ledger.Ledger
	memories  *memory.Store
	queue     *queue.Queue
	log       *zap.Logger
	telemetry *telemetry.Telemetry
}

// open needs the database, but not NATS, to be up. The caller closes the service even if this fails.
func (s *service) open(ctx context.Context, state stateSettings, nats natsSettings) (err error) {
	if s.pool, err = openDatabase(ctx, state.DatabaseURL, state.DatabaseConnections); err != nil {
		return err
	}
	s.add(s.pool.Close)
	if err := migrations.Check(ctx, s.pool); err != nil {
		return err
	}
	s.ledger, s.memories = ledger.New(s.pool), memory.New(s.pool, state.MaxMemories)

	if nats.NatsURL == "" {
		return errors.New("NATS_URL is not set; to run without one, use `analyst dev`")
	}
	if s.queue, err = queue.Connect(nats.queueConfig(), s.log); err != nil {
		return fmt.Errorf("NATS_URL or its credentials: %w", err)
	}
	s.add(s.queue.Close)
	if _, err := s.queue.EnsureStreams(ctx); err != nil {
		s.log.Warn("NATS is not ready, so investigations will wait for it; `analyst doctor` says why", zap.Error(err))
	}
	return s.openTelemetry(ctx)
}

func (s *service) api(settings apiSettings, keyless *analyst.Identity) *api.Server {
	s.telemetry.WatchBacklog(s.ledger.Backlog)
	return api.New(api.Config{
		Ledger: s.ledger, Memories: s.memories, Queue: s.queue, Log: s.log, Telemetry: s.telemetry, Version: version(),
		Auth:      auth.Authenticator{Keys: auth.NewKeys(s.pool), OIDC: settings.oidc(), Keyless: keyless},
		MaxQueued: settings.MaxQueued, MaxStreams: settings.MaxStreams, LoopbackOnly: keyless != nil,
	})
}

// worker fails for a login that is refused, but only warns of a warehouse that is down.
func (s *service) worker(ctx context.Context, settings workerSettings, failUnreachable bool) (*worker.Worker, error) {
	logins, err := settings.logins()
	if err != nil {
		return nil, err
	}
	if len(logins) == 0 {
		return nil, errors.New("WAREHOUSE_URL is not set; to try the demo warehouse, use `analyst dev`")
	}
	warehouses := map[string]worker.Warehouse{}
	for _, l := range logins {
		opened, err := l.open(settings.warehouseSettings)
		if err != nil {
			return nil, err
		}
		s.add(opened.Close)
		library, err := knowledge.NewLibrary(opened, l.contextPaths, s.log.With(zap.String("warehouse", l.name)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.setting("DATA_AGENT_CONTEXT"), err)
		}
		if err := opened.Check(ctx); analyst.CodeOf(err) == analyst.CodeWarehouseUnavailable {
			s.log.Warn("check "+l.setting("WAREHOUSE_URL"), zap.Error(err))
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", l.setting("WAREHOUSE_URL"), err)
		}
		warehouses[l.name] = worker.Warehouse{Warehouse: opened, Library: library}
	}
	return worker.New(worker.Config{
		Ledger: s.ledger, Memories: s.memories, Queue: s.queue, Warehouses: warehouses, Log: s.log, Telemetry: s.telemetry,
		Agent:       &agent.Agent{Model: settings.model(), Limits: agent.DefaultLimits, Timezone: settings.zone(), Now: time.Now},
		Concurrency: settings.Concurrency, Lease: settings.Lease, Grace: settings.Grace, Retention: time.Duration(settings.Retention),
		Patience: outagePatience, FailUnreachable: failUnreachable,
	})
}

func (l login) open(settings warehouseSettings) (warehouse.Warehouse, error) {
	opened, err := warehouse.Open(warehouse.Config{Name: l.name, URL: l.url, Timezone: settings.zone(), Timeout: settings.QueryTimeout})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.setting("WAREHOUSE_URL"), err)
	}
	return opened, nil
}
