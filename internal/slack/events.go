package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"analyst/internal/panics"
)

const (
	// ackWithin is how long Slack waits before it sends an event again.
	ackWithin        = 3 * time.Second
	concurrentClicks = 32
)

// envelope is the little that is read of what Slack sends. The library reads all of it, and passes on as a bad message
// one with a part that it does not know.
type envelope struct {
	ID      string `json:"envelope_id"`
	Payload struct {
		Event event `json:"event"`
		click
	} `json:"payload"`
}

type event struct {
	Type        string     `json:"type"`
	Subtype     string     `json:"subtype"`
	Channel     string     `json:"channel"`
	ChannelType string     `json:"channel_type"`
	User        string     `json:"user"`
	BotID       string     `json:"bot_id"`
	Text        string     `json:"text"`
	Timestamp   string     `json:"ts"`
	Thread      string     `json:"thread_ts"`
	Files       []struct{} `json:"files"`
}

func (b *Bot) listen(running, working context.Context, socket *socketmode.Client) {
	var clicks errgroup.Group
	clicks.SetLimit(concurrentClicks)
	defer func() { _ = clicks.Wait() }()

	for {
		var news socketmode.Event
		select {
		case news = <-socket.Events:
		case <-running.Done():
			return
		}
		b.noteConnection(news)

		sent, isEnvelope := envelopeOf(news)
		if !isEnvelope {
			continue
		}
		if err := b.receive(running, sent.Payload.Event); err != nil {
			b.Log.Warn("a question was not saved, so it is left for Slack to send again", zap.Error(err))
			continue
		}
		_ = socket.AckCtx(running, sent.ID, nil) // Without it, Slack only repeats itself.
		if len(sent.Payload.Actions) > 0 {
			clicks.Go(func() error {
				return panics.Catch(working, func() error { return b.judge(working, sent.Payload.click) })
			})
		}
	}
}

func (b *Bot) noteConnection(news socketmode.Event) {
	if failed, ok := news.Data.(*slackgo.ConnectionErrorEvent); ok {
		b.Log.Warn("could not connect to Slack", zap.Error(failed.ErrorObj), zap.Duration("retry_in", failed.Backoff))
	}
	if news.Type == socketmode.EventTypeConnecting {
		b.isConnected.Store(false)
	}
	if news.Type == socketmode.EventTypeConnected {
		b.isConnected.Store(true)
		b.Log.Info("connected to Slack", zap.String("workspace", b.workspace))
	}
}

// envelopeOf leaves empty the fields that have another shape, as they do in kinds of event that are not for us.
func envelopeOf(news socketmode.Event) (sent envelope, found bool) {
	if bad, ok := news.Data.(*socketmode.ErrorBadMessage); ok {
		_ = json.Unmarshal(bad.Message, &sent)
	} else if news.Request != nil {
		sent.ID = news.Request.EnvelopeID
		_ = json.Unmarshal(news.Request.Payload, &sent.Payload)
	}
	return sent, sent.ID != ""
}

// receive saves an event if it is a person's direct message or mention.
func (b *Bot) receive(ctx context.Context, e event) error {
	isDirect := e.Type == "message" && e.ChannelType == "im"
	isWritten := slices.Contains([]string{"", "file_share", "thread_broadcast"}, e.Subtype)
	isByPerson := e.BotID == "" && e.User != "" && e.User != b.self
	if !isDirect && e.Type != "app_mention" || !isWritten || !isByPerson {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, ackWithin)
	defer cancel()
	err := b.inbox.add(ctx, question{
		Channel: e.Channel, Timestamp: e.Timestamp, Thread: cmp.Or(e.Thread, e.Timestamp), Member: e.User,
		IsDirect: isDirect, Text: asTyped(e.Text, b.self), HasFiles: len(e.Files) > 0,
	})
	select {
	case b.wake <- struct{}{}:
	default:
	}
	return err
}

var (
	bracketed = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)
	entities  = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// asTyped undoes Slack's notation, which makes a link even of orders.id, and drops the mentions of the app.
func asTyped(text, self string) string {
	text = bracketed.ReplaceAllStringFunc(text, func(found string) string {
		parts := bracketed.FindStringSubmatch(found)
		target, label := parts[1], parts[2]
		switch {
		case target == "@"+self:
			return ""
		case strings.HasPrefix(target, "#") && label != "":
			return "#" + label
		case strings.HasPrefix(target, "!"):
			return cmp.Or(label, "@"+target[1:])
		}
		return cmp.Or(label, target)
	})
	return strings.TrimSpace(strings.TrimLeft(entities.Replace(text), " ,:"))
}
