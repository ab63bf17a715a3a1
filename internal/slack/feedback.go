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

// click is a press of a button.
type click struct {
	User    struct{ ID string } `json:"user"`
	Channel struct{ ID string } `json:"channel"`
	Message struct {
		Thread string `json:"thread_ts"`
	} `json:"message"`
	Actions []struct {
		ID    string `json:"action_id"`
		Value string `json:"value"`
	} `json:"actions"`
}

// judge records the verdict of a button, and tells whoever pressed it what came of that.
func (b *Bot) judge(ctx context.Context, pressed click) error {
	action := pressed.Actions[0]
	if action.ID != blocks.ActionRight && action.ID != blocks.ActionWrong {
		return nil // Slack reports the link's button too.
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()

	reply := "Marked as " + action.ID + ". The warehouse's admins can now see this answer."
	switch err := b.giveFeedback(ctx, pressed.User.ID, action.Value, analyst.Verdict(action.ID)); {
	case errors.Is(err, ledger.ErrNotFound):
		reply = "Only the person who asked can judge an answer, and only while they keep its session."
	case analyst.CodeOf(err) != "":
		reply = sentence(err)
	case err != nil:
		b.Log.Warn("could not save feedback from Slack", zap.Error(err))
		reply = "That was not saved. Try again in a minute."
	}
	at := webapi.Place{Channel: pressed.Channel.ID, Thread: pressed.Message.Thread}
	return b.Client.Whisper(ctx, at, pressed.User.ID, blocks.Notice("", reply, ""))
}

func (b *Bot) giveFeedback(ctx context.Context, member, id string, verdict analyst.Verdict) error {
	who, err := b.identify(ctx, member)
	if err != nil {
		return err
	}
	summary, err := b.Ledger.Summary(ctx, who, id)
	if err != nil {
		return err
	}
	// A button has no comment, and must not wipe out one that was written on the page.
	earlier, err := b.Ledger.Openings(ctx, who, summary.SessionID)
	if err != nil {
		return err
	}

	_, isNew, err := b.Ledger.GiveFeedback(ctx, who, id, verdict, earlier.Feedback[id].Comment)
	if isNew {
		b.Telemetry.Feedback(verdict)
	}
	return err
}
