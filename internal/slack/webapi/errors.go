package webapi

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"analyst"
	"analyst/internal/neterr"
)

const codeBytes = 60

// Error is a call that failed. Its text has no address and no token, so anybody may read it.
type Error struct {
	// Code is Slack's own, if it gave one.
	Code string
	// Permanent is set if the same call would be refused again.
	Permanent  bool
	RetryAfter time.Duration

	text string
}

func (e *Error) Error() string { return e.text }

// passing are the codes that time or an operator will mend.
var passing = []string{
	"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited",
	"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "missing_scope",
}

var advice = map[string]string{
	"not_in_channel":    "; invite the app to the channel",
	"channel_not_found": "; check the channel's id, and invite the app to it",
	"invalid_auth":      "; check ANALYST_SLACK_BOT_TOKEN",
	"missing_scope":     "; install the app again, from `analyst slack manifest`",
}

func rateLimited(wait time.Duration) *Error {
	return &Error{RetryAfter: wait, text: "Slack's rate limit was reached"}
}

func classify(err error) *Error {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return rateLimited(max(limited.RetryAfter, time.Second))
	}
	if refused, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		code := analyst.Clip(refused.Err, codeBytes)
		return &Error{Code: code, Permanent: !slices.Contains(passing, code), text: "Slack said " + code + advice[code]}
	}
	if status, ok := errors.AsType[slack.StatusCodeError](err); ok {
		return &Error{text: fmt.Sprintf("Slack answered with status %d", status.Code)}
	}
	return &Error{text: "Slack could not be reached: " + neterr.Cause(err)}
}

// HasCode reports whether Slack refused a call with one of these codes.
func HasCode(err error, codes ...string) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, failed.Code)
}

// IsPermanent reports whether it is of no use to make a call again.
func IsPermanent(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Permanent
}

// RetryAfter is the wait that Slack asked for, or 0.
func RetryAfter(err error) time.Duration {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.RetryAfter
	}
	return 0
}
