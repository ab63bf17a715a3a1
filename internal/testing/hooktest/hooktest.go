// Package hooktest is a webhook's receiver, which checks every request with the Standard Webhooks library.
package hooktest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst/internal/testing/testenv"
)

// Request is one whose signature was right.
type Request struct {
	ID   string
	Body gjson.Result
	// Accepted is set if it was answered with a success.
	Accepted bool
}

// Receiver accepts everything until it is told otherwise.
type Receiver struct {
	t        testing.TB
	mutex    sync.Mutex
	verifier *standardwebhooks.Webhook
	respond  func(http.Header) (status int)
	requests []Request
}

// Start runs a receiver for the length of a test. register makes a destination of its URL, and returns the secret.
func Start(t testing.TB, register func(url string) (secret string)) *Receiver {
	r := &Receiver{t: t}
	r.RespondWith(http.StatusNoContent)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)

	verifier, err := standardwebhooks.NewWebhook(register(server.URL + "/hook"))
	require.NoError(t, err)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.verifier = verifier
	return r
}

// Respond sets how later requests are answered. It may set the response's headers, and may wait.
func (r *Receiver) Respond(respond func(http.Header) (status int)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.respond = respond
}

// RespondWith answers later requests with one status.
func (r *Receiver) RespondWith(status int) { r.Respond(func(http.Header) int { return status }) }

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // Its sender has died.
	}
	r.mutex.Lock()
	verifier, respond := r.verifier, r.respond
	r.mutex.Unlock()
	assert.Equal(r.t, "/hook", request.URL.Path)
	assert.NoError(r.t, verifier.Verify(body, request.Header))
	assert.True(r.t, gjson.ValidBytes(body), "the body is not JSON")

	status := respond(w.Header())
	r.mutex.Lock()
	defer r.mutex.Unlock()
	id := request.Header.Get(standardwebhooks.HeaderWebhookID)
	r.requests = append(r.requests, Request{id, gjson.ParseBytes(body), status/100 == 2})
	w.WriteHeader(status)
}

// Requests returns those that have been answered.
func (r *Receiver) Requests() []Request {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.requests)
}

// Await returns a request once it has been answered. They are numbered from 1.
func (r *Receiver) Await(number int) Request {
	r.t.Helper()
	testenv.Await(r.t, "a webhook", func() bool { return len(r.Requests()) >= number })
	return r.Requests()[number-1]
}
