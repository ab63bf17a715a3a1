// Package webapi calls Slack's Web API within its rate limits.
package webapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"analyst/internal/slack/blocks"
)

const (
	callTimeout = 10 * time.Second
	// postEvery is Slack's limit for each channel.
	postEvery = time.Second
	cacheSize = 1024
)

// Config reaches one installation of the app.
type Config struct {
	// URL has no default here, so that nothing reaches Slack unless it is told to.
	URL      string
	BotToken string
	// AppToken is only for Socket.
	AppToken string
	Log      *zap.Logger
}

// Client is safe for concurrent use. Its errors are of type *Error.
type Client struct {
	api *slack.Client
	log *zap.Logger
	// closedUntil remembers each Retry-After, by the limit that it was for.
	closedUntil *lru.Cache[string, time.Time]
	channels    *lru.Cache[string, *rate.Limiter]
	// uploads spare a further attempt at a message from uploading its charts again.
	uploads *lru.Cache[chartKey, string]
}

// New makes no call.
func New(config Config) *Client {
	c := &Client{log: config.Log}
	c.api = slack.New(config.BotToken,
		slack.OptionAPIURL(strings.TrimSuffix(config.URL, "/")+"/"),
		slack.OptionAppLevelToken(config.AppToken),
		slack.OptionHTTPClient(&http.Client{Timeout: callTimeout}))

	// These fail only for a size below 1.
	c.closedUntil, _ = lru.New[string, time.Time](cacheSize)
	c.channels, _ = lru.New[string, *rate.Limiter](cacheSize)
	c.uploads, _ = lru.New[chartKey, string](cacheSize)
	return c
}

// call makes one attempt, or none while Slack has asked for a pause in the calls that share this limit.
func (c *Client) call(limit string, attempt func() error) error {
	if until, _ := c.closedUntil.Get(limit); time.Now().Before(until) {
		return rateLimited(time.Until(until))
	}
	err := attempt()
	if err == nil {
		return nil
	}
	failed := classify(err)
	if failed.RetryAfter > 0 {
		c.closedUntil.Add(limit, time.Now().Add(failed.RetryAfter))
	}
	return failed
}

// Socket returns a connection that is yet to be run.
func (c *Client) Socket() *socketmode.Client { return socketmode.New(c.api) }

// Self says whose token this is.
func (c *Client) Self(ctx context.Context) (self *slack.AuthTestResponse, err error) {
	err = c.call("auth.test", func() (err error) {
		self, err = c.api.AuthTestContext(ctx)
		return err
	})
	return self, err
}

// CheckAppToken asks for the address of a socket, which it does not open.
func (c *Client) CheckAppToken(ctx context.Context) error {
	return c.call("apps.connections.open", func() error {
		_, _, err := c.api.StartSocketModeContext(ctx)
		return err
	})
}

// User looks a person up by their id.
func (c *Client) User(ctx context.Context, id string) (user *slack.User, err error) {
	err = c.call("users.info", func() (err error) {
		user, err = c.api.GetUserInfoContext(ctx, id)
		return err
	})
	return user, err
}

// Place is where a message goes. A user's id as the Channel means their direct messages with the app.
type Place struct {
	Channel string
	// Thread is the timestamp of the message that starts one, or empty.
	Thread string
	// Message is the timestamp of the one to replace, or empty for a new one.
	Message string
}

// Put posts or replaces a message, and returns where it now is.
func (c *Client) Put(ctx context.Context, at Place, message blocks.Message) (Place, error) {
	if at.Message != "" {
		err := c.call("chat.update", func() error {
			_, _, _, err := c.api.UpdateMessageContext(ctx, at.Channel, at.Message, content(message))
			return err
		})
		if !HasCode(err, "message_not_found", "cant_update_message", "edit_window_closed") {
			return at, err
		}
	}

	if c.pace(at.Channel).Wait(ctx) != nil {
		return at, rateLimited(postEvery)
	}
	err := c.call("chat.postMessage "+at.Channel, func() error {
		channel, timestamp, err := c.api.PostMessageContext(ctx, at.Channel, content(message), inThread(at),
			slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(), slack.MsgOptionDisableMarkdown())
		if err == nil {
			at.Channel, at.Message = channel, timestamp
		}
		return err
	})
	return at, err
}

// Whisper shows a message to one user only, and only if they are there to see it.
func (c *Client) Whisper(ctx context.Context, at Place, user string, message blocks.Message) error {
	return c.call("chat.postEphemeral", func() error {
		_, err := c.api.PostEphemeralContext(ctx, at.Channel, user, content(message), inThread(at))
		return err
	})
}

func (c *Client) pace(channel string) *rate.Limiter {
	fresh := rate.NewLimiter(rate.Every(postEvery), 1)
	if known, isKnown, _ := c.channels.PeekOrAdd(channel, fresh); isKnown {
		return known
	}
	return fresh
}

func content(message blocks.Message) slack.MsgOption {
	return slack.MsgOptionCompose(
		slack.MsgOptionText(message.Preview, false), slack.MsgOptionBlocks(message.Blocks...),
		slack.MsgOptionParse(false))
}

func inThread(at Place) slack.MsgOption {
	if at.Thread == "" {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionTS(at.Thread)
}
