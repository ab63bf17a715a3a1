// Package client calls the REST API.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"analyst"
	"analyst/api"
	"analyst/internal/neterr"
)

const (
	// patience is how long a server that has gone away in mid-investigation is waited for.
	patience   = time.Minute
	retryPause = 500 * time.Millisecond
)

// Client is one identity's access to a server. Its errors are an *api.Problem when the server answered.
type Client struct {
	URL, Key string
}

// Open sends a request. The caller closes the response, whose status is a success.
func (c Client) Open(ctx context.Context, method, path string, header http.Header, body any) (*http.Response, error) {
	encoded, isBytes := body.(Bytes)
	if body != nil && !isBytes {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	for name, values := range header {
		request.Header.Set(name, values[0])
	}
	request.Header.Set("Content-Type", "application/json")
	if isBytes {
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("cannot reach the server at %s: %s", request.URL.Host, neterr.Cause(err)))
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	problem := &api.Problem{}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(problem) != nil || problem.Code == "" {
		problem.Detail = fmt.Sprintf("%s answered %s, and not as analyst does", request.URL.Host, response.Status)
	}
	problem.Status = response.StatusCode
	return nil, problem
}

// Do sends a request, and decodes the response into out unless that is nil.
func (c Client) Do(ctx context.Context, method, path string, header http.Header, body, out any) error {
	response, err := c.Open(ctx, method, path, header, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if out == nil {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(out); err != nil {
		return fmt.Errorf("read the server's answer: %w", err)
	}
	return nil
}

// Submit starts an investigation.
func (c Client) Submit(ctx context.Context, submission api.Submission) (inv analyst.Investigation, err error) {
	// The key also lets the HTTP client repeat the request on a connection that turns out to be dead.
	err = c.Do(ctx, http.MethodPost, "/v1/investigations", http.Header{"Idempotency-Key": {rand.Text()}}, submission, &inv)
	return inv, err
}

// Cancel cancels an investigation, and returns it as it then stands.
func (c Client) Cancel(ctx context.Context, id string) (inv analyst.Investigation, err error) {
	err = c.Do(ctx, http.MethodPost, "/v1/investigations/"+id+"/cancel", nil, nil, &inv)
	return inv, err
}

// Watcher is told of progress.
type Watcher interface {
	Step(analyst.Step)
	Delta(analyst.Delta)
	Status(api.StatusEvent)
}

// Follow reports an investigation's progress until it ends, picking up where it was if the connection drops.
func (c Client) Follow(ctx context.Context, id string, watcher Watcher) (analyst.Investigation, error) {
	header := http.Header{}
	for lastContact := time.Now(); ; {
		response, err := c.Open(ctx, http.MethodGet, "/v1/investigations/"+id+"/events", header, nil)
		if err == nil {
			inv := readEvents(ssestream.NewDecoder(response), header, watcher)
			if err := response.Body.Close(); inv != nil {
				return *inv, err
			}
			// An event too large for the decoder ends every stream at the same place.
			if c.Do(ctx, http.MethodGet, "/v1/investigations/"+id, nil, nil, &inv) == nil && inv.Status.Ended() {
				return *inv, nil
			}
			lastContact = time.Now()
		} else if problem, ok := errors.AsType[*api.Problem](err); time.Since(lastContact) > patience ||
			ok && problem.Status < http.StatusInternalServerError && problem.Status != http.StatusTooManyRequests {
			return analyst.Investigation{}, err
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return analyst.Investigation{}, ctx.Err()
		}
	}
}

// readEvents returns nil if the stream ends before the investigation does.
func readEvents(events ssestream.Decoder, resume http.Header, watcher Watcher) (ended *analyst.Investigation) {
	for ended == nil && events.Next() {
		switch event := events.Event(); event.Type {
		case "step":
			decode(event, func(step analyst.Step) {
				resume.Set("Last-Event-ID", strconv.Itoa(step.Number))
				watcher.Step(step)
			})
		case "delta":
			decode(event, watcher.Delta)
		case "status":
			decode(event, watcher.Status)
		case "done":
			decode(event, func(inv analyst.Investigation) { ended = &inv })
		}
	}
	return ended
}

func decode[T any](event ssestream.Event, use func(T)) {
	var data T
	if json.Unmarshal(event.Data, &data) == nil {
		use(data)
	}
}
