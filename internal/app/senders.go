package app

import (
	"go.uber.org/zap"

	"analyst/internal/notify"
	"analyst/internal/notify/email"
	"analyst/internal/notify/slack"
	"analyst/internal/notify/webhook"
)

// MailSettings let workers deliver by email.
type MailSettings struct {
	SMTPURL  string `env:"ANALYST_SMTP_URL" name:"smtp-url" placeholder:"URL" help:"The mail server: smtp://USER:PASSWORD@HOST:587, or smtps://."`
	SMTPFrom string `env:"ANALYST_SMTP_FROM" name:"smtp-from" placeholder:"ADDRESS" help:"The sender of that mail."`
}

// Check names a setting that is wrong.
func (s MailSettings) Check() error {
	if s.SMTPURL == "" {
		return nil
	}
	_, err := email.New(s.SMTPURL, s.SMTPFrom)
	return err
}

// Senders returns a sender for each kind of destination that the settings allow.
func (s WorkerSettings) Senders(log *zap.Logger) (map[notify.Kind]notify.Sender, error) {
	senders := map[notify.Kind]notify.Sender{notify.Webhook: webhook.New()}
	if s.SlackBotToken != "" {
		senders[notify.Slack] = slack.Sender{Client: s.slackClient("", log)}
	}
	if s.SMTPURL != "" {
		mailer, err := email.New(s.SMTPURL, s.SMTPFrom)
		if err != nil {
			return nil, err
		}
		senders[notify.Email] = mailer
	}
	return senders, nil
}
