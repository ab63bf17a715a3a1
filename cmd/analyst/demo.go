package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"analyst/internal/local/demo"
)

type demoCommand struct {
	DatabaseURL string `env:"DATABASE_URL" required:"" placeholder:"URL" help:"A superuser's login, with which the database demo and its reader are made."`
	Password    string `env:"ANALYST_DEMO_PASSWORD" required:"" help:"The password to give the login demo_reader."`
	ContextFile string `placeholder:"FILE" help:"Where to write the demo's context."`
}

func (c *demoCommand) Run(ctx context.Context, p *program) error {
	now := time.Now().UTC()
	if err := demo.Install(ctx, c.DatabaseURL, c.Password, now); err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "The login %s can read the demo in database %s.\n", demo.Reader, demo.Database)
	if c.ContextFile == "" {
		return nil
	}
	return os.WriteFile(c.ContextFile, demo.ContextFile(now), 0o644)
}
