package openai

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"analyst"
)

const maxMessageBytes = 600

// Servers agree on no code for these, so their code, type and message are searched together.
var (
	outOfQuota = regexp.MustCompile(`(?i)insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_hard_limit|credit balance is too low`)
	overflow   = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|maximum context length|context (window|size)|prompt is too long|input token count.*exceeds`)
	ourFault   = regexp.MustCompile(`(?i)invalid_|_policy|authentication_error|permission_error|BadRequest`)
	// Providers echo a wrong key with only its middle starred out.
	maskedKey = regexp.MustCompile(`[\w-]*\*{4,}[\w-]*`)
)

// classify decides whether waiting may help. The status is 0 for an error inside a stream.
func (c client) classify(status int, header http.Header, body gjson.Result, raw string) error {
	if body.IsArray() {
		body = body.Get("0")
	}
	if inner := body.Get("error"); inner.IsObject() {
		body = inner
	}
	if code := body.Get("code"); status == 0 && code.Type == gjson.Number {
		status = int(code.Int())
	}
	said := cmp.Or(body.Get("message").Str, body.Get("error").Str, body.Get("detail").String(), raw)
	signs := body.Get("code").String() + " " + body.Get("type").Str + " " + said
	said = analyst.Clip(c.withoutKey(analyst.OneLine(analyst.Storable(said))), maxMessageBytes)
	if status != 0 {
		said = strings.TrimSpace(fmt.Sprintf("%s (HTTP %d)", said, status))
	}

	switch {
	case status == http.StatusPaymentRequired || outOfQuota.MatchString(signs):
		return analyst.Errorf(analyst.CodeModelQuotaExhausted, "the model's quota is used up: %s", said)
	case status == http.StatusRequestEntityTooLarge || status != http.StatusTooManyRequests && overflow.MatchString(signs):
		return analyst.Errorf(analyst.CodeContextOverflow, "the request does not fit the model's context, even shortened: %s", said)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return analyst.Errorf(analyst.CodeModelRejected, "the model server refused OPENAI_API_KEY: %s", said)
	case status == http.StatusNotFound:
		return analyst.Errorf(analyst.CodeModelRejected, "the model server knows no such model or path; check OPENAI_MODEL and OPENAI_BASE_URL: %s", said)
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented, status == 0 && !ourFault.MatchString(signs):
		outage := unavailable(said)
		outage.RetryAfter = retryAfter(header)
		return outage
	}
	return analyst.Errorf(analyst.CodeModelRejected, "the model rejected the request: %s", said)
}

func (c client) withoutKey(text string) string {
	const placeholder = 4 // Shorter keys are the "x" that a local server is given.
	if len(c.APIKey) > placeholder {
		text = strings.ReplaceAll(text, c.APIKey, "[key]")
	}
	return maskedKey.ReplaceAllString(text, "[key]")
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
