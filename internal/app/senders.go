package app

import (
	"go.uber.org/zap"

	"analyst/internal/notify"
	"analyst/internal/notify/slack"
)

// Senders returns a sender for each kind of destination that the settings allow.
func (s WorkerSettings) Senders(log *zap.Logger) (map[notify.Kind]notify.Sender, error) {
	senders := map[notify.Kind]notify.Sender{}
	if s.SlackBotToken != "" {
		senders[notify.Slack] = slack.Sender{Client: s.slackClient("", log)}
	}
	return senders, nil
}
