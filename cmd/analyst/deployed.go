package main

import (
	"cmp"
	"context"
	"fmt"

	"go.uber.org/zap"

	"analyst/agent"
	"analyst/internal/store"
	"analyst/migrations"
)

type deployedSettings struct {
	stateSettings `embed:"" group:"State"`
	natsSettings  `embed:"" group:"State"`

	OpsListen string `env:"ANALYST_OPS_LISTEN" default:":9090" help:"Address of /healthz, /readyz and /metrics."`
}

func (s deployedSettings) check() error {
	return cmp.Or(s.stateSettings.check(), s.natsSettings.check())
}

type apiCommand struct {
	deployedSettings `embed:""`
	apiSettings      `embed:"" group:"Access"`

	Listen string `env:"ANALYST_LISTEN" default:":8000" help:"Address of the API."`
}

func (c *apiCommand) Run(ctx context.Context, p *program) error {
	if err := cmp.Or(c.deployedSettings.check(), c.apiSettings.check()); err != nil {
		return err
	}
	s := &service{log: p.logger(zap.InfoLevel, false)}
	defer s.close()
	if err := s.open(ctx, c.stateSettings, c.natsSettings); err != nil {
		return err
	}
	if err := store.MarkDeployed(ctx, s.pool); err != nil {
		return fmt.Errorf("DATABASE_URL: %w", err)
	}
	server := s.api(c.apiSettings, nil)
	address, err := s.serve("ANALYST_LISTEN", c.Listen, server, server.EndWaits)
	if err != nil {
		return err
	}
	ops, err := s.serve("ANALYST_OPS_LISTEN", c.OpsListen, s.ops(ctx, false), nil)
	if err != nil {
		return err
	}
	s.log.Info("api started", zap.String("listen", address), zap.String("ops_listen", ops), zap.String("version", version()))
	<-ctx.Done()
	s.log.Info("api stopping")
	return nil
}

type workerCommand struct {
	deployedSettings `embed:""`
	workerSettings   `embed:""`
}

func (c *workerCommand) Run(ctx context.Context, p *program) error {
	if err := cmp.Or(c.deployedSettings.check(), c.workerSettings.check()); err != nil {
		return err
	}
	s := &service{log: p.logger(zap.InfoLevel, false)}
	defer s.close()
	if err := s.open(ctx, c.stateSettings, c.natsSettings); err != nil {
		return err
	}
	w, err := s.worker(ctx, c.workerSettings, false)
	if err != nil {
		return err
	}
	if w.Agent.Model == nil {
		s.log.Warn("no model is configured, so only SQL and reviewed questions are answered: " + agent.HowToSetAModel)
	}
	ops, err := s.serve("ANALYST_OPS_LISTEN", c.OpsListen, s.ops(ctx, true), nil)
	if err != nil {
		return err
	}
	s.log.Info("worker started", zap.String("ops_listen", ops), zap.Int("concurrency", c.Concurrency), zap.String("version", version()))
	w.Run(ctx)
	s.log.Info("worker stopped")
	return nil
}

type migrateCommand struct {
	DatabaseURL string `env:"DATABASE_URL" placeholder:"URL" help:"PostgreSQL for the service's own state."`
}

func (c *migrateCommand) Run(ctx context.Context, p *program) error {
	applied, err := migrate(ctx, c.DatabaseURL)
	if err == nil {
		fmt.Fprintf(p.stdout, "Schema analyst is up to date; migrations applied now: %d.\n", applied)
	}
	return err
}

func migrate(ctx context.Context, url string) (applied int, err error) {
	pool, err := openDatabase(ctx, url, 2)
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	return migrations.Apply(ctx, pool)
}
