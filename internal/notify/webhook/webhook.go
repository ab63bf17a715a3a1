// Package webhook posts deliveries, signed as Standard Webhooks describes.
package webhook

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"analyst/internal/neterr"
	"analyst/internal/notify"
)

const (
	// timeout is the least that the standard advises.
	timeout = 15 * time.Second
	// maxReplyBytes are read, so that the connection can be used again. They are never shown: the receiver is the
	// operator's, and may be private.
	maxReplyBytes = 4 << 10
)

// Sender posts to webhooks.
type Sender struct{ client *http.Client }

// New returns a sender that follows no redirect, since that would lead to an address which no operator has named.
func New() *Sender {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{&http.Client{Timeout: timeout, CheckRedirect: stay}}
}

// Send implements notify.Sender.
func (s *Sender) Send(ctx context.Context, to notify.Destination, message notify.Message) error {
	body, err := encode(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Address, bytes.NewReader(body))
	if err != nil {
		return notify.Permanent("the webhook's URL is not valid")
	}
	if err := sign(request.Header, to.Secret, message.ID, body); err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "analyst")

	response, err := s.client.Do(request)
	if err != nil {
		return notify.Temporary(0, "the webhook could not be reached: %s", neterr.Cause(err))
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxReplyBytes)
	return judge(response)
}

func sign(header http.Header, secret, id string, body []byte) error {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return err
}

// judge tries most refusals again, since a 401 or a 404 is usually a receiver that is still being set up.
func judge(response *http.Response) error {
	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return notify.Temporary(0, "the webhook answered %d, and redirects are not followed", status)
	case status == http.StatusGone, status == http.StatusRequestEntityTooLarge:
		return notify.Permanent("the webhook answered %d %s", status, http.StatusText(status))
	default:
		return notify.Temporary(retryAfter(response.Header.Get("Retry-After")), "the webhook answered %d", status)
	}
}

// retryAfter reads seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
