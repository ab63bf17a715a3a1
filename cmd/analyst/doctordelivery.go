package main

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"analyst/internal/notify/email"
	"analyst/internal/slack/webapi"
)

const mailPatience = 30 * time.Second

func (c *doctorCommand) checkMail(ctx context.Context, r *report) {
	const subject = "mail"
	if c.SMTPURL == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, mailPatience)
	defer cancel()
	sender, err := email.New(c.SMTPURL, c.SMTPFrom)
	if err == nil {
		err = sender.Check(ctx)
	}
	if err != nil {
		r.fail(subject, err, "Check ANALYST_SMTP_URL and ANALYST_SMTP_FROM.")
		return
	}
	r.ok(subject, "the server takes mail from %s; none was sent", c.SMTPFrom)
}

func (c *doctorCommand) checkSlack(ctx context.Context, r *report) {
	const bot, app = "Slack bot token", "Slack app token"
	client := webapi.New(webapi.Config{
		URL: c.SlackAPIURL, BotToken: c.SlackBotToken, AppToken: c.SlackAppToken, Log: zap.NewNop(),
	})
	if c.SlackBotToken != "" {
		if self, err := client.Self(ctx); err != nil {
			r.fail(bot, err, "")
		} else {
			r.ok(bot, "it is that of %s, in the workspace %s", self.User, self.TeamID)
		}
	}
	if c.SlackAppToken == "" {
		return
	}

	if c.SlackBotToken == "" {
		r.fail(bot, errors.New("ANALYST_SLACK_BOT_TOKEN is not set, and `analyst slack` needs both tokens"), "")
	}
	err := client.CheckAppToken(ctx)
	if refused, ok := errors.AsType[*webapi.Error](err); ok && refused.Code != "" {
		err = errors.New("it was refused with " + refused.Code) // The error's own advice is for the bot's token.
	}
	if err != nil {
		r.fail(app, err, "ANALYST_SLACK_APP_TOKEN must be an app-level token with the scope connections:write.")
		return
	}
	r.ok(app, "it can open a socket")
}
