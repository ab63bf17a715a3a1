package slack

import (
	"context"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/slack/blocks"
	"analyst/internal/slack/webapi"
)

const (
	whyPrivate = "I am answering you in a direct message, since this channel is not a destination of your warehouse."
	unshowable = "Slack would not take this answer. It is in analyst."
)

var errOtherIdentity = analyst.Errorf(analyst.CodeForbidden, "you are no longer linked to the user who asked this")

// follow shows how far the investigation has come, or its answer.
func (b *Bot) follow(ctx context.Context, q *question) error {
	if q.InvestigationID == "" {
		return ledger.ErrNotFound
	}
	summary, steps, err := b.Ledger.Progress(ctx, q.Owner, q.InvestigationID, -1)
	if err != nil {
		return err
	}
	if q.Reply.Message == "" {
		// The answer is left to the next step, when this message's place has been saved.
		return b.startReply(ctx, q, summary)
	}
	if summary.Status.Ended() {
		return b.answer(ctx, q)
	}

	progress := describeProgress(summary, steps, q.isInChannel())
	if progress == q.Progress || !b.progress.Allow() {
		return nil
	}
	// Progress is not worth a failure.
	if at, err := b.Client.Put(ctx, q.Reply, blocks.Notice(heading(q.Reply, summary), progress, "")); err == nil {
		q.Reply, q.Progress = at, progress
	}
	return nil
}

// startReply posts the message that will become the answer: in the question's thread if rows may appear there, and
// otherwise among the asker's direct messages.
func (b *Bot) startReply(ctx context.Context, q *question, summary analyst.Summary) (err error) {
	isOpen := q.IsDirect
	if !isOpen {
		if isOpen, err = b.isDestination(ctx, q.Channel, q.Owner); err != nil {
			return err
		}
	}
	if isOpen {
		// A channel that does not let the app post still leaves the direct message.
		if err := b.postFirst(ctx, q, q.thread(), summary); !webapi.IsPermanent(err) {
			return err
		}
	}

	err = b.postFirst(ctx, q, webapi.Place{Channel: q.Member}, summary)
	if err == nil && !isOpen {
		_ = b.whisper(ctx, q, blocks.Notice("", whyPrivate, "")) // The direct message notifies them anyway.
	}
	return err
}

func (b *Bot) postFirst(ctx context.Context, q *question, at webapi.Place, summary analyst.Summary) error {
	at, err := b.Client.Put(ctx, at, blocks.Notice(heading(at, summary), working, ""))
	if err == nil {
		q.Reply, q.Progress = at, working
	}
	return err
}

// heading repeats the question over a reply that is not in its thread.
func heading(at webapi.Place, summary analyst.Summary) string {
	if at.Thread != "" {
		return ""
	}
	return summary.Question
}

// answer checks again who asked and where, since either may have lost its access meanwhile.
func (b *Bot) answer(ctx context.Context, q *question) error {
	who, err := b.identify(ctx, q.Member)
	if err != nil {
		return err
	}
	if who != q.Owner {
		return errOtherIdentity
	}
	if hasLeft, err := b.leaveClosedChannel(ctx, q); hasLeft || err != nil {
		return err
	}

	inv, err := b.Ledger.WithSources(ctx, who, q.InvestigationID)
	if err != nil {
		return err
	}
	answer := blocks.Answer{Excerpt: inv.Excerpt(), Heading: heading(q.Reply, inv.Summary)}
	if inv.Status == analyst.StatusSucceeded {
		answer.FeedbackOn = inv.ID
	}
	if answer.URL, err = b.link(ctx, q, inv.Summary); err != nil {
		return err
	}

	err = b.Client.PutAnswer(ctx, q.Reply, inv.ID, answer, b.drawer.For(b.Ledger, inv.Summary))
	if webapi.IsPermanent(err) {
		b.Log.Warn("Slack refused an answer", zap.String("investigation_id", inv.ID), zap.Error(err))
		_, err = b.Client.Put(ctx, q.Reply, blocks.Notice("", unshowable, answer.URL))
	}
	if err == nil {
		q.State = done
	}
	return err
}

// leaveClosedChannel gives up a reply in a channel that is a destination no more. The next step starts a private one.
func (b *Bot) leaveClosedChannel(ctx context.Context, q *question) (hasLeft bool, err error) {
	if !q.isInChannel() {
		return false, nil
	}
	if isOpen, err := b.isDestination(ctx, q.Channel, q.Owner); isOpen || err != nil {
		return false, err
	}
	if _, err := b.Client.Put(ctx, q.Reply, blocks.Notice("", whyPrivate, "")); err != nil && !webapi.IsPermanent(err) {
		return false, err
	}
	q.Reply = webapi.Place{}
	return true, nil
}

// link leads to the asker's session. In a channel, where nobody else could open that, it leads to a share.
func (b *Bot) link(ctx context.Context, q *question, of analyst.Summary) (string, error) {
	switch {
	case b.PublicURL == "":
		return "", nil
	case !q.isInChannel() || of.Status != analyst.StatusSucceeded:
		return b.PublicURL + "/sessions/" + of.SessionID, nil
	}
	share, err := b.Ledger.Share(ctx, of.Owner, of.ID)
	return b.PublicURL + "/shares/" + share, err
}
