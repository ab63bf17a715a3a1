package trino

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"analyst/internal/warehouse"
	"analyst/internal/warehouse/remote"
)

// transport gives each request the login's secret and its statement's limits.
type transport struct {
	remote.Transport
	settings settings
	config   warehouse.Config
}

type runningKey struct{}

// running is a statement on the server.
type running struct {
	limit time.Duration
	// poll is the latest request for its rows.
	poll atomic.Pointer[http.Request]
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	// Without this header, rows come from the coordinator and never from a store that it names.
	request.Header.Del("X-Trino-Query-Data-Encoding")
	request.Header.Set("X-Trino-Time-Zone", t.zone())
	switch {
	case request.URL.Scheme != "https": // A coordinator behind a proxy may name its next page without TLS.
	case t.settings.token != "":
		request.Header.Set("Authorization", "Bearer "+t.settings.token)
	case t.settings.password != "":
		request.SetBasicAuth(t.settings.user, t.settings.password)
	}

	if statement, ok := request.Context().Value(runningKey{}).(*running); ok {
		request.Header.Set("X-Trino-Session", fmt.Sprintf("query_max_run_time=%dms,query_max_scan_physical_bytes=%dB",
			statement.limit.Milliseconds(), t.settings.maxScan))
		if request.Method == http.MethodGet {
			statement.poll.Store(request)
		}
	}
	return t.Transport.RoundTrip(request)
}

func (t *transport) zone() string {
	if t.config.Timezone == time.Local {
		return time.Now().Format("-07:00") // It has no name.
	}
	return t.config.Timezone.String()
}

// stop cancels a statement, which the client does not always do when its context ends. One that was never polled has
// not started, and then it only asks whether the server answers.
func (t *transport) stop(ctx context.Context, statement *running) error {
	wasEnded := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), remote.StopTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.settings.server+"/v1/info", nil)
	if err != nil {
		return err
	}
	if poll := statement.poll.Load(); poll != nil {
		request = poll.Clone(ctx)
		request.Method = http.MethodDelete
	}

	response, err := t.Transport.RoundTrip(request)
	if err == nil {
		_ = response.Body.Close()
	} else if wasEnded {
		return remote.ErrNoAnswer
	}
	return nil
}
