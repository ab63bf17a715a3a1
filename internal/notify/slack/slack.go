// Package slack delivers scheduled runs to Slack channels.
package slack

import (
	"context"

	"analyst/internal/notify"
	"analyst/internal/slack/blocks"
	"analyst/internal/slack/webapi"
)

// Sender posts each delivery as one message.
type Sender struct{ Client *webapi.Client }

// Send implements notify.Sender.
func (s Sender) Send(ctx context.Context, to notify.Destination, message notify.Message) error {
	answer := blocks.Answer{
		Excerpt: message.Answer, Heading: message.Title(), Warning: message.Paused, URL: message.URL,
	}
	err := s.Client.PutAnswer(ctx, webapi.Place{Channel: to.Address}, message.ID, answer, message.PNG)
	if err == nil {
		return nil
	}
	return &notify.Failure{Reason: err.Error(), Permanent: webapi.IsPermanent(err), RetryAfter: webapi.RetryAfter(err)}
}
