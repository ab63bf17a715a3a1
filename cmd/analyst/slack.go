package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/app"
	"analyst/internal/auth"
	"analyst/internal/policy"
	"analyst/internal/slack"
)

type slackCommand struct {
	Serve    serveSlackCommand    `cmd:"" default:"withargs" help:"Answer questions in Slack. This is the default."`
	Manifest slackManifestCommand `cmd:"" help:"Print the manifest from which Slack creates the app."`
	Link     slackLinkCommand     `cmd:"" help:"Say whom a member of the workspace asks as."`
	Links    slackLinksCommand    `cmd:"" help:"List the links."`
	Unlink   slackUnlinkCommand   `cmd:"" help:"Remove a link."`
}

type serveSlackCommand struct {
	deployedSettings     `embed:""`
	app.SlackBotSettings `embed:"" group:"Slack"`
}

func (c *serveSlackCommand) Run(ctx context.Context, p *program) error {
	if err := cmp.Or(c.deployedSettings.Check(), c.SlackBotSettings.Check()); err != nil {
		return err
	}
	s := &app.Service{Log: p.logger(zap.InfoLevel, false)}
	defer s.Close()
	if err := s.Open(ctx, c.StateSettings, c.NATSSettings); err != nil {
		return err
	}
	answer, err := s.NewSlackBot(ctx, c.SlackBotSettings)
	if err != nil {
		return err
	}
	ops, err := s.Serve("ANALYST_OPS_LISTEN", c.OpsListen, s.Ops(ctx), nil)
	if err != nil {
		return err
	}

	if c.PublicURL == "" {
		s.Log.Warn("ANALYST_PUBLIC_URL is not set, so answers will have no link")
	}
	s.Log.Info("slack started", zap.String("ops_listen", ops), zap.String("version", app.Version()))
	defer s.Log.Info("slack stopped")
	return answer(ctx)
}

// awaitEnd returns when ctx ends. Until then dev answers in Slack too, if it has the app's token.
func (c *devCommand) awaitEnd(ctx context.Context, dev *app.Dev) error {
	if c.SlackAppToken == "" {
		<-ctx.Done()
		return nil
	}
	settings := app.SlackBotSettings{
		SlackSettings: c.SlackSettings, SlackAppSettings: c.SlackAppSettings,
		PublicURL: cmp.Or(c.PublicURL, dev.URL), MaxQueued: c.MaxQueued,
	}
	if err := settings.Check(); err != nil {
		return err
	}
	answer, err := dev.NewSlackBot(ctx, settings)
	if err != nil {
		return err
	}
	return answer(ctx)
}

type slackManifestCommand struct{}

func (slackManifestCommand) Run(p *program) error {
	_, err := fmt.Fprint(p.stdout, slack.Manifest)
	return err
}

type slackLinkCommand struct {
	app.OperatorSettings `embed:""`

	Member    string `arg:"" help:"Their member id in Slack, such as U0123456789."`
	User      string `required:"" help:"Their name in analyst, as in their key or sign-in."`
	Team      string `required:"" help:"Their team."`
	Warehouse string `default:"default" help:"Their warehouse."`
}

func (c *slackLinkCommand) Run(ctx context.Context, p *program) error {
	return c.WithState(ctx, p.stderr, func(pool *pgxpool.Pool) error {
		who := analyst.Identity{Team: c.Team, User: c.User, Warehouse: c.Warehouse}
		if err := slack.NewLinks(pool).Set(ctx, c.Member, who); err != nil {
			return err
		}
		fmt.Fprintf(p.stderr, "%s now asks as %s, of team %s, on warehouse %s.\n",
			c.Member, c.User, c.Team, c.Warehouse)

		isActive, err := auth.NewPeople(pool).IsActive(ctx, who)
		if err == nil && !isActive {
			fmt.Fprintf(p.stderr, "The link is stopped for now, because %s.\n", policy.ErrInactive)
		}
		return err
	})
}

type slackLinksCommand struct {
	app.OperatorSettings `embed:""`

	JSON bool `help:"Print JSON."`
}

func (c *slackLinksCommand) Run(ctx context.Context, p *program) error {
	return c.WithState(ctx, p.stderr, func(pool *pgxpool.Pool) error {
		all, err := slack.NewLinks(pool).All(ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(p.stdout, all)
		}
		var rows [][]string
		for _, link := range all {
			state := "stopped"
			if link.Active {
				state = "active"
			}
			rows = append(rows, []string{link.Member, link.Team, link.User, link.Warehouse, state})
		}
		printTable(p.stdout, []string{"member", "team", "user", "warehouse", "state"}, rows)
		return nil
	})
}

type slackUnlinkCommand struct {
	app.OperatorSettings `embed:""`

	Member string `arg:"" help:"Their member id in Slack."`
}

func (c *slackUnlinkCommand) Run(ctx context.Context, p *program) error {
	return c.WithState(ctx, p.stderr, func(pool *pgxpool.Pool) error {
		err := slack.NewLinks(pool).Delete(ctx, c.Member)
		if err == nil {
			fmt.Fprintln(p.stderr, "Unlinked. They can still ask if their email matches a sign-in.")
		}
		return err
	})
}
