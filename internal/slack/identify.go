package slack

import (
	"context"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/auth"
	"analyst/internal/notify"
	"analyst/internal/policy"
	"analyst/internal/slack/webapi"
)

var (
	errOutsider = analyst.Errorf(analyst.CodeForbidden, "I answer only full members of this Slack workspace")
	errInactive = analyst.Errorf(analyst.CodeForbidden, "your access from Slack has stopped. Either an admin has "+
		"disabled it, or you have no live key and have not signed in to analyst for %d days", policy.ActiveDays)
)

// identify returns whom a member asks as, or an *analyst.Error that tells them why they cannot. Nothing is cached, so
// whoever loses their access while a question runs gets no answer.
func (b *Bot) identify(ctx context.Context, member string) (who analyst.Identity, err error) {
	user, err := b.Client.User(ctx, member)
	if webapi.HasCode(err, "user_not_found", "user_not_visible") {
		return who, errOutsider
	}
	if err != nil {
		return who, err
	}
	// On Enterprise Grid, a member may have another workspace as their home.
	isOfWorkspace := user.TeamID == b.workspace || slices.Contains(user.Enterprise.Teams, b.workspace)
	isGuest := user.IsRestricted || user.IsUltraRestricted || user.IsStranger
	if !isOfWorkspace || isGuest || user.IsBot || user.Deleted {
		return who, errOutsider
	}

	found, err := NewLinks(b.Pool).candidates(ctx, member, user.Profile.Email)
	switch {
	case err != nil:
		return who, err
	case len(found) == 0:
		return who, analyst.Errorf(analyst.CodeUnauthorized, "I do not know you yet. Sign in to analyst with "+
			"the email that you have in Slack, or ask an operator to run `analyst slack link %s`", member)
	case len(found) > 1:
		return who, analyst.Errorf(analyst.CodeUnauthorized, "your email belongs to more than one user of analyst. "+
			"Ask an operator to choose one, with `analyst slack link %s`", member)
	}

	isActive, err := auth.NewPeople(b.Pool).IsActive(ctx, found[0])
	if err == nil && !isActive {
		return who, errInactive
	}
	return found[0], err
}

// isDestination reports whether an operator has opened a channel to the rows of who's warehouse. Only its id counts,
// since any channel can be given a name that another had.
func (b *Bot) isDestination(ctx context.Context, channel string, who analyst.Identity) (bool, error) {
	all, err := notify.NewDestinations(b.Pool).For(ctx, who)
	return slices.ContainsFunc(all, func(d notify.Destination) bool {
		return d.Kind == notify.Slack && d.Address == channel
	}), err
}

// sentence makes one of an error's message.
func sentence(err error) string {
	return analyst.Capitalized(strings.TrimSuffix(err.Error(), ".")) + "."
}
