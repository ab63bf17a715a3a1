package openai

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"analyst"
	"analyst/agent"
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

var (
	outOfQuota = anyOf(`insufficient[_ ](quota|balance|credits)`, `credit.balance.(exhausted|is too low)`,
		`(spend|usage)_limit_exceeded`, `billing_hard_limit`, `reached your specified (\w+ )?API usage limits`,
		// A day's allowance comes back at midnight, whatever delay is given with it. One of 0 never does.
		`PerDayPer`, `free-models-per-day`, `limit: 0\b`)
	overflow = anyOf(`context.length.exceeded`, `exceed_context_size`, `context (window|size)`,
		`(maximum|model's|than the) (context|prompt|model) length`, `context length (is only|of only)`,
		`(prompt|input) is too long`, `input token count.*exceeds`, `reduce the length of the (messages|input)`,
		`exceeds the maximum allowed (input )?length`, `exceeded model token limit`, `tokens.*must be <=`)
	// This request alone is over a minute's allowance.
	overAllowance = anyOf(`request too large`)
	// Ollama drops the oldest messages that do not fit, and the template then misses the question.
	questionDropped = anyOf(`no user query found`)
	// The server checks or parses a model's calls itself.
	refusedCall = anyOf(`tool_use_failed`, `output_parse_failed`, `error parsing tool call`,
		`failed to parse (tool call|input at pos)`, `tool call (validation|parsing) failed`)
	// Local servers give status 500 for how they are set up.
	setUpWrongly = anyOf(`--jinja`, `jinja exception`, `roles must alternate`, `unexpected role`, `unsupported param`,
		`does not support tools`, `requires more system memory`)
	ourFault = anyOf(`invalid_`, `_policy`, `content_filter`, `authentication_error`, `permission_error`,
		`not_found`, `BadRequest`)
)

// isSlip holds if the model made a call that its server refused.
func (f *failure) isSlip() bool { return refusedCall.MatchString(f.signs()) }

func (f *failure) slip() string {
	if f.generation == "" {
		return f.message
	}
	return f.message + "; the model wrote: " + f.generation
}

// classify decides who can act: the user, or the agent by shortening or by waiting.
func (f *failure) classify() error {
	said, signs := f.message, f.signs()
	if f.status != 0 {
		said = fmt.Sprintf("%s (HTTP %d)", said, f.status)
	}
	rateLimited := f.status == http.StatusTooManyRequests

	switch {
	case f.status == http.StatusPaymentRequired || outOfQuota.MatchString(signs):
		return analyst.Errorf(analyst.CodeModelQuotaExhausted, "the model's quota is used up: %s", said)
	case overAllowance.MatchString(signs) || f.status == http.StatusRequestEntityTooLarge:
		return analyst.Errorf(analyst.CodeContextOverflow, "the request is larger than the provider allows: %s", said)
	case questionDropped.MatchString(signs):
		return &agent.PromptCutError{Sign: said}
	case !rateLimited && overflow.MatchString(signs):
		return analyst.Errorf(analyst.CodeContextOverflow, "the request does not fit the model's context: %s", said)
	case f.status == http.StatusUnauthorized || f.status == http.StatusForbidden:
		return analyst.Errorf(analyst.CodeModelRejected, "the model server refused OPENAI_API_KEY: %s", said)
	case f.status == http.StatusNotFound:
		return analyst.Errorf(analyst.CodeModelRejected,
			"the model server knows no such model or path; check OPENAI_MODEL and OPENAI_BASE_URL: %s", said)
	case f.mayPass():
		outage := unavailable(said)
		delay, _ := time.ParseDuration(f.retryDelay)
		outage.RetryAfter = max(retryAfter(f.header), delay)
		return outage
	case strings.Contains(said, "v1/responses"):
		said += "; set ANALYST_MODEL_API=responses"
	}
	return analyst.Errorf(analyst.CodeModelRejected, "the model rejected the request: %s", said)
}

func (f *failure) mayPass() bool {
	switch f.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	case 0:
		return !ourFault.MatchString(f.signs()) && !setUpWrongly.MatchString(f.message)
	case http.StatusNotImplemented:
		return false
	}
	return f.status >= http.StatusInternalServerError && !setUpWrongly.MatchString(f.message)
}

func stoppedByFilter(reason string) error {
	return analyst.Errorf(analyst.CodeModelRejected,
		"the provider's content filter stopped the model's reply (%s); reword the question, or change the filter",
		analyst.Clip(analyst.Storable(reason), maxMessageBytes))
}

func retryAfter(header http.Header) time.Duration {
	const most = 24 * time.Hour
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if amount, err := strconv.ParseFloat(header.Get(form.name), 64); err == nil && amount >= 0 {
			return time.Duration(min(amount*float64(form.unit), float64(most)))
		}
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, min(most, time.Until(at)))
	}
	return 0
}
