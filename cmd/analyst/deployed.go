package main

import (
	"cmp"
	"context"
	"fmt"

	"go.uber.org/zap"

	"analyst/agent"
	"analyst/internal/app"
)

type deployedSettings struct {
	app.StateSettings `embed:"" group:"State"`
	app.NATSSettings  `embed:"" group:"State"`

	OpsListen string `env:"ANALYST_OPS_LISTEN" default:":9090" help:"Address of /healthz, /readyz and /metrics."`
}

func (s deployedSettings) Check() error {
	return cmp.Or(s.StateSettings.Check(), s.NATSSettings.Check())
}

type apiCommand struct {
	deployedSettings `embed:""`
	app.APISettings  `embed:"" group:"Access"`

	Listen string `env:"ANALYST_LISTEN" default:":8000" help:"Address of the API."`
}

func (c *apiCommand) Run(ctx context.Context, p *program) error {
	if err := cmp.Or(c.deployedSettings.Check(), c.APISettings.Check()); err != nil {
		return err
	}
	app.LimitMemory(ctx, c.APIMemory)
	s := &app.Service{Log: p.logger(zap.InfoLevel, false)}
	defer s.Close()
	if err := s.Open(ctx, c.StateSettings, c.NATSSettings); err != nil {
		return err
	}
	if err := s.MarkDeployed(ctx); err != nil {
		return err
	}
	address, err := s.StartAPI(c.Listen, c.APISettings)
	if err != nil {
		return err
	}
	ops, err := s.Serve("ANALYST_OPS_LISTEN", c.OpsListen, s.Ops(ctx), nil)
	if err != nil {
		return err
	}
	s.Log.Info("api started", zap.String("listen", address), zap.String("ops_listen", ops), zap.String("version", app.Version()))
	<-ctx.Done()
	s.Log.Info("api stopping")
	return nil
}

type workerCommand struct {
	deployedSettings   `embed:""`
	app.WorkerSettings `embed:""`

	PublicURL string `env:"ANALYST_PUBLIC_URL" placeholder:"URL" group:"Delivery" help:"The API's address, for links."`
}

func (c *workerCommand) Run(ctx context.Context, p *program) error {
	publicURLError := app.CheckHTTPURL("ANALYST_PUBLIC_URL", c.PublicURL)
	if err := cmp.Or(c.deployedSettings.Check(), c.WorkerSettings.Check(), publicURLError); err != nil {
		return err
	}
	app.LimitMemory(ctx, c.WorkerMemory)
	s := &app.Service{Log: p.logger(zap.InfoLevel, false)}
	defer s.Close()
	if err := s.Open(ctx, c.StateSettings, c.NATSSettings); err != nil {
		return err
	}
	logins, err := c.Logins()
	if err != nil {
		return err
	}
	w, err := s.NewWorker(ctx, c.WorkerSettings, logins)
	if err != nil {
		return err
	}
	w.Outbox.PublicURL = app.SignInSettings{PublicURL: c.PublicURL}.Origin()
	if w.Agent.Model == nil {
		s.Log.Warn("no model is configured, so only SQL and reviewed questions are answered: " + agent.HowToSetAModel)
	}
	ops, err := s.Serve("ANALYST_OPS_LISTEN", c.OpsListen, s.Ops(ctx), nil)
	if err != nil {
		return err
	}
	s.Log.Info("worker started", zap.String("ops_listen", ops), zap.Int("concurrency", c.Concurrency), zap.String("version", app.Version()))
	w.Run(ctx)
	s.Log.Info("worker stopped")
	return nil
}

type migrateCommand struct {
	DatabaseURL string `env:"DATABASE_URL" placeholder:"URL" help:"PostgreSQL for the service's own state."`
}

func (c *migrateCommand) Run(ctx context.Context, p *program) error {
	applied, err := app.Migrate(ctx, c.DatabaseURL)
	if err == nil {
		fmt.Fprintf(p.stdout, "Schema analyst is up to date; migrations applied now: %d.\n", applied)
	}
	return err
}
