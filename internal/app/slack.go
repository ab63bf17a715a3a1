package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.uber.org/zap"

	"analyst/internal/slack"
	"analyst/internal/slack/webapi"
)

// SlackSettings reach Slack's Web API, for workers that deliver there and for `analyst slack`.
type SlackSettings struct {
	SlackBotToken string `env:"ANALYST_SLACK_BOT_TOKEN" placeholder:"TOKEN" help:"The Slack app's bot token (xoxb-…)."`
	SlackAPIURL   string `env:"ANALYST_SLACK_API_URL" name:"slack-api-url" default:"https://slack.com/api/" help:"Slack's API, or a proxy of it."`
}

// Check names a setting that is wrong.
func (s SlackSettings) Check() error {
	if strings.HasPrefix(s.SlackBotToken, appTokenPrefix) {
		return errors.New("ANALYST_SLACK_BOT_TOKEN is an app-level token; the bot's starts with xoxb-")
	}
	return CheckHTTPURL("ANALYST_SLACK_API_URL", s.SlackAPIURL)
}

func (s SlackSettings) slackClient(appToken string, log *zap.Logger) *webapi.Client {
	return webapi.New(webapi.Config{URL: s.SlackAPIURL, BotToken: s.SlackBotToken, AppToken: appToken, Log: log})
}

const appTokenPrefix = "xapp-"

// SlackAppSettings let a process take questions from Slack.
type SlackAppSettings struct {
	SlackAppToken string `env:"ANALYST_SLACK_APP_TOKEN" placeholder:"TOKEN" help:"Its app-level token (xapp-…), for Socket Mode."`
}

// SlackBotSettings are all that `analyst slack` needs beside the state and NATS.
type SlackBotSettings struct {
	SlackSettings    `embed:""`
	SlackAppSettings `embed:""`

	PublicURL string `env:"ANALYST_PUBLIC_URL" placeholder:"URL" help:"The address at which people reach the API, for links."`
	MaxQueued int    `env:"ANALYST_MAX_QUEUED" default:"${max_queued}" help:"Queued investigations per user."`
}

// Check names a setting that is wrong.
func (s SlackBotSettings) Check() error {
	switch {
	case s.SlackBotToken == "" || s.SlackAppToken == "":
		return errors.New("set ANALYST_SLACK_BOT_TOKEN and ANALYST_SLACK_APP_TOKEN; " +
			"Slack gives them for an app made from `analyst slack manifest`")
	case strings.HasPrefix(s.SlackAppToken, "xox"):
		return errors.New("ANALYST_SLACK_APP_TOKEN is not an app-level token, which starts with " + appTokenPrefix)
	}
	return cmp.Or(s.SlackSettings.Check(), s.links().checkPublicURL(),
		Within("ANALYST_MAX_QUEUED", s.MaxQueued, 1, 10_000_000))
}

func (s SlackBotSettings) links() SignInSettings { return SignInSettings{PublicURL: s.PublicURL} }

// NewSlackBot checks the bot's token. The function that it returns answers in Slack until its context ends.
func (s *Service) NewSlackBot(ctx context.Context, settings SlackBotSettings) (func(context.Context) error, error) {
	bot, err := slack.New(ctx, slack.Config{
		Client: settings.slackClient(settings.SlackAppToken, s.Log),
		Pool:   s.pool, Ledger: s.ledger, Queue: s.queue, Telemetry: s.telemetry, Log: s.Log,
		MaxQueued: settings.MaxQueued, PublicURL: settings.links().Origin(),
	})
	if err != nil {
		return nil, err
	}
	s.telemetry.Gauge("analyst_slack_connected", "1 while this process can take questions from Slack.", func() float64 {
		if bot.IsConnected() {
			return 1
		}
		return 0
	})
	return func(ctx context.Context) error {
		if err := bot.Run(s.telemetry.ReportPanics(ctx, s.Log)); err != nil {
			return fmt.Errorf("ANALYST_SLACK_APP_TOKEN: %w", err)
		}
		return nil
	}, nil
}
