package slack

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/slack/blocks"
	"analyst/internal/slack/webapi"
)

var (
	errNoQuestion = analyst.Errorf(analyst.CodeInvalid, "ask me about your data, and follow up in the thread")
	errFiles      = analyst.Errorf(analyst.CodeInvalid,
		"I cannot read files in Slack. Attach them on analyst's page, or ask again without them")
	errDeleted = analyst.Errorf(analyst.CodeNotFound, "the question's session was deleted")
)

// advance may be repeated from any point: it asks under an idempotency key, and answers by editing one message.
func (b *Bot) advance(ctx context.Context, q *question) (err error) {
	if q.State == received {
		err = b.ask(ctx, q)
	}
	if err == nil {
		err = b.follow(ctx, q)
	}

	if errors.Is(err, ledger.ErrNotFound) {
		err = errDeleted
	}
	if refusal, ok := errors.AsType[*analyst.Error](err); ok {
		return b.refuse(ctx, q, refusal)
	}
	return err
}

func (b *Bot) ask(ctx context.Context, q *question) error {
	who, err := b.identify(ctx, q.Member)
	switch {
	case err != nil:
		return err
	case q.HasFiles:
		return errFiles
	case q.Text == "":
		return errNoQuestion
	}
	session, err := b.inbox.session(ctx, *q, who)
	if err != nil {
		return err
	}

	trace, endSpan := b.Telemetry.Submit(ctx)
	inv, due, err := b.Ledger.Submit(ctx, ledger.Submission{
		Owner: who, Question: q.Text, SessionID: session, TraceParent: trace,
		IdempotencyKey: "slack/" + q.Channel + "/" + q.Timestamp,
	}, b.MaxQueued)
	endSpan(inv.ID, err)
	if analyst.CodeOf(err) == analyst.CodeBudgetSpent {
		b.Telemetry.BudgetRefused()
	}
	if err != nil {
		return err
	}

	b.Queue.Announce(due)
	b.Log.Info("investigation accepted", zap.String("investigation_id", inv.ID),
		zap.String("team", who.Team), zap.String("user", who.User), zap.String("slack_member", q.Member))
	q.State, q.InvestigationID, q.Owner = asked, inv.ID, who
	return nil
}

// refuse ends a question with a reason that only its asker sees.
func (b *Bot) refuse(ctx context.Context, q *question, refusal *analyst.Error) (err error) {
	reason := blocks.Notice("", sentence(refusal), "")
	switch {
	case q.isInChannel():
		if _, err = b.Client.Put(ctx, q.Reply, blocks.Notice("", "Stopped.", "")); err == nil {
			err = b.whisper(ctx, q, reason)
		}
	case q.Reply.Message != "":
		_, err = b.Client.Put(ctx, q.Reply, reason)
	case q.IsDirect:
		_, err = b.Client.Put(ctx, q.thread(), reason)
	default:
		err = b.whisper(ctx, q, reason)
	}
	if err == nil {
		b.Log.Info("question refused", zap.String("slack_member", q.Member), zap.String("code", string(refusal.Code)))
		q.State = done
	}
	return err
}

// whisper uses a thread only if it is open already, since Slack would otherwise show nothing.
func (b *Bot) whisper(ctx context.Context, q *question, message blocks.Message) error {
	at := q.thread()
	if q.Thread == q.Timestamp {
		at.Thread = ""
	}
	return b.Client.Whisper(ctx, at, q.Member, message)
}

func (q *question) thread() webapi.Place { return webapi.Place{Channel: q.Channel, Thread: q.Thread} }

// isInChannel reports whether others can see the reply.
func (q *question) isInChannel() bool { return !q.IsDirect && q.Reply.Channel == q.Channel }
