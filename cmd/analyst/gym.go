package main

import (
	"context"
	"fmt"

	"go.uber.org/zap"

	"analyst/internal/app"
	"analyst/internal/gym"
)

type gymCommand struct {
	Listen string `env:"ANALYST_LISTEN" default:"127.0.0.1:8000" help:"Address of the gym, which wants no key."`
}

func (c *gymCommand) Run(ctx context.Context, p *program) error {
	g, err := gym.New()
	if err != nil {
		return fmt.Errorf("the gym needs a temporary folder; set TMPDIR: %w", err)
	}
	defer g.Close()
	s := &app.Service{Log: p.logger(zap.InfoLevel, true)}
	defer s.Close()
	address, err := s.Serve("ANALYST_LISTEN", c.Listen, g.Handler(app.Version()), nil)
	if err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "The gym is at http://%s, and http://%[1]s/web plays it by hand. Ctrl-C stops it.\n", address)
	<-ctx.Done()
	return nil
}
