package snowflake

import (
	"context"
	"net/http"
	"strings"
	"time"

	"analyst/internal/warehouse/remote"
)

// loginTimeout bounds one request to log in.
const loginTimeout = 30 * time.Second

// transport carries every request of the client's.
type transport struct {
	remote.Transport
	emulated bool
}

// RoundTrip implements http.RoundTripper.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch path := request.URL.Path; {
	case strings.HasPrefix(path, "/telemetry"):
		// The client sends it if the server says so, whatever the session asked for. After one refusal it gives up.
		return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody, Request: request}, nil
	case strings.HasSuffix(path, "/login-request"):
		return t.within(loginTimeout, request)
	case strings.HasSuffix(path, "/abort-request"), path == "/session":
		return t.within(remote.StopTimeout, request) // The client would wait for these without end.
	}

	response, err := t.Transport.RoundTrip(request)
	if err == nil && t.emulated && isEmulatorsComplaint(response) {
		response.StatusCode = http.StatusOK
	}
	return response, err
}

// isEmulatorsComplaint holds for how fakesnow answers a statement that it cannot parse or run.
func isEmulatorsComplaint(response *http.Response) bool {
	return response.StatusCode == http.StatusInternalServerError &&
		response.Header.Get("Content-Type") == "application/json"
}

func (t transport) within(limit time.Duration, request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), limit)
	context.AfterFunc(ctx, cancel) // The body is read after this returns.
	return t.Transport.RoundTrip(request.WithContext(ctx))
}
