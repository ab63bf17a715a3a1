// Package slack delivers scheduled runs to Slack channels.
package slack

import (
	"context"

	"analyst/internal/notify"
	"analyst/internal/slack/blocks"
	"analyst/internal/slack/webapi"
)

// closedChannel are the codes that an operator mends in Slack, or by giving the destination another channel.
// A delivery waits for that, though somebody who has asked a question cannot.
var closedChannel = []string{
	"not_in_channel", "channel_not_found", "is_archived", "restricted_action", "restricted_action_read_only_channel",
}

// Sender posts each delivery as one message.
type Sender struct{ Client *webapi.Client }

// Send implements notify.Sender.
func (s Sender) Send(ctx context.Context, to notify.Destination, message notify.Message) error {
	answer := blocks.Answer{
		Excerpt: message.Answer, Heading: message.Title(), Warning: message.Notice(), URL: message.URL,
	}
	err := s.Client.PutAnswer(ctx, webapi.Place{Channel: to.Address}, message.ID, answer, message.PNG)
	if err == nil {
		return nil
	}
	isPermanent := webapi.IsPermanent(err) && !webapi.HasCode(err, closedChannel...)
	return &notify.Failure{Reason: err.Error(), Permanent: isPermanent, RetryAfter: webapi.RetryAfter(err)}
}
