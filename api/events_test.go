package api_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/client"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// recorder is a watcher that says when the stream has caught up with step 2.
type recorder struct {
	caughtUp chan struct{}
	steps    []int
	text     string
}

func (r *recorder) Step(step analyst.Step) {
	if r.steps = append(r.steps, step.Number); step.Number == 2 {
		close(r.caughtUp)
	}
}
func (r *recorder) Delta(delta analyst.Delta) { r.text = r.text[:delta.Offset] + delta.Text }
func (r *recorder) Status(api.StatusEvent)    {}

func TestEventsComeLiveFromAnyReplica(t *testing.T) {
	t.Parallel()
	for _, withNATS := range []bool{true, false} {
		r := &recorder{caughtUp: make(chan struct{})}
		var s *stacktest.Stack
		s = stacktest.Start(t, stacktest.Options{Script: func(request modeltest.Request) modeltest.Response {
			if len(request.Results) > 0 {
				if testenv.Receive(t, "the stream", r.caughtUp); !withNATS {
					s.NATS.Stop()
				}
			}
			return totalling(request)
		}})
		replica := client.Client{URL: s.StartAPI(), Key: s.Key}
		inv, err := replica.Follow(t.Context(), s.Start(api.Submission{Question: "Q"}).ID, r)
		require.NoError(t, err)
		assert.Equal(t, analyst.StatusSucceeded, inv.Status)
		assert.Equal(t, []int{0, 1, 2, 3}, r.steps)
		assert.Equal(t, inv.Answer[:len(r.text)], r.text)
	}
}

func TestUnsavedTextIsStreamed(t *testing.T) {
	t.Parallel()
	r := &recorder{caughtUp: make(chan struct{})}
	s := stacktest.Start(t, stacktest.Options{Script: func(request modeltest.Request) modeltest.Response {
		response := totalling(request)
		if len(request.Results) > 0 {
			testenv.Receive(t, "the stream", r.caughtUp)
			response = modeltest.Response{Text: "Half an answer", Cut: true} // Never saved, so only deltas can carry it.
		}
		return response
	}})
	id := s.Start(api.Submission{Question: "Q"}).ID
	go func() {
		testenv.Await(t, "the retry", func() bool { return len(s.Model.Requests()) > 2 })
		_, _ = s.Cancel(t.Context(), id)
	}()
	inv, err := s.Follow(t.Context(), id, r)
	require.NoError(t, err)
	assert.Contains(t, r.text, "Half an")
	assert.Empty(t, inv.Answer)
}

func TestEventsResumeFromLastEventID(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: totalling})
	path := address.Investigation(s.Ask("Q").ID) + "/events"
	fields := regexp.MustCompile(`(?m)^(id|event): .*`)

	response, body := send(t, s.User, "GET", path, "", "Last-Event-ID", "1")
	assert.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
	assert.Equal(t, []string{"id: 2", "event: step", "id: 3", "event: step", "event: done"}, fields.FindAllString(body, -1))
	_, body = send(t, s.User, "GET", path, "", "Last-Event-ID", "3")
	assert.Equal(t, []string{"event: done"}, fields.FindAllString(body, -1))
	response, _ = send(t, s.User, "GET", path, "", "Last-Event-ID", "x")
	assert.Equal(t, 422, response.StatusCode)
}
