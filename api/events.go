package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"analyst"
)

// keepAlive is well under the idle timeout of the usual proxies.
const keepAlive = 15 * time.Second

// StatusEvent says that an investigation has started, or is waiting.
type StatusEvent struct {
	Status     analyst.Status `json:"status"`
	WaitingFor string         `json:"waiting_for,omitempty"`
}

func (s *Server) routeEvents() {
	var data []*huma.Schema
	for _, t := range []any{analyst.Step{}, analyst.Delta{}, StatusEvent{}, analyst.Investigation{}} {
		data = append(data, s.rest.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(t), true, ""))
	}
	route(s, huma.Operation{
		OperationID: "follow", Method: http.MethodGet, Path: "/v1/investigations/{id}/events",
		Summary: "Follow an investigation by server-sent events",
		Responses: map[string]*huma.Response{"200": {
			Description: "Events named step, delta and status, then done. Their data are, in that order:",
			Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{AnyOf: data}}},
		}},
	}, s.events)
}

type eventsRequest struct {
	ID          string `path:"id"`
	LastEventID string `header:"Last-Event-ID" doc:"The number of the last step received."`
}

func (s *Server) events(ctx context.Context, who analyst.Identity, in *eventsRequest) (*huma.StreamResponse, error) {
	after := -1
	if in.LastEventID != "" {
		number, err := strconv.ParseUint(in.LastEventID, 10, 31)
		if err != nil {
			return nil, analyst.Errorf(analyst.CodeInvalid, "Last-Event-ID must be the number of a step")
		}
		after = int(number)
	}
	if _, err := s.Ledger.Summary(ctx, who, in.ID); err != nil {
		return nil, err
	}
	release, err := s.streams.open(who, s.MaxStreams)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(stream huma.Context) {
		defer release()
		_, w := humago.Unwrap(stream)
		// Once the stream has begun there is no way to report an error but to end it. The client's retry is told why.
		_ = s.stream(ctx, who, in.ID, after, &eventWriter{w: w})
	}}, nil
}

func (s *Server) stream(ctx context.Context, who analyst.Identity, id string, after int, out *eventWriter) error {
	out.w.Header().Set("Content-Type", "text/event-stream")
	out.w.Header().Set("X-Accel-Buffering", "no")
	if err := out.write("retry: 1000\n\n"); err != nil {
		return err
	}
	var status StatusEvent
	return s.follow(ctx, who, id, nil, follower{
		watch: s.Queue.Watch,
		hear: func(event analyst.Event) (bool, error) {
			if event.Delta != nil && event.Delta.Step > after {
				return false, out.send("delta", "", event.Delta)
			}
			return event.Delta == nil && (event.Step == nil || *event.Step > after), nil
		},
		read: func() (bool, error) {
			summary, steps, err := s.Ledger.Progress(ctx, who, id, after)
			if err != nil {
				return false, err
			}
			for _, step := range steps {
				if err := out.send("step", fmt.Sprintf("id: %d\n", step.Number), step); err != nil {
					return true, err
				}
				after = step.Number
			}
			switch now := (StatusEvent{summary.Status, summary.WaitingFor}); {
			case summary.Status.Ended():
				inv, err := s.Ledger.Get(ctx, who, id)
				if err != nil {
					return false, err
				}
				return true, out.send("done", "", inv)
			case now != status:
				status, err = now, out.send("status", "", now)
			case time.Since(out.lastWrite) > keepAlive:
				err = out.write(":\n\n")
			}
			return err != nil, err
		},
	})
}

type eventWriter struct {
	w         http.ResponseWriter
	lastWrite time.Time
}

// send relies on JSON having no raw line break, so no text can forge an event.
func (e *eventWriter) send(name, idLine string, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	return e.write(fmt.Sprintf("%sevent: %s\ndata: %s\n\n", idLine, name, encoded))
}

func (e *eventWriter) write(text string) error {
	e.lastWrite = time.Now()
	if _, err := e.w.Write([]byte(text)); err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}

// streamCounts counts each user's open streams on this replica.
type streamCounts struct {
	mutex  sync.Mutex
	counts map[analyst.Identity]int
}

func (c *streamCounts) open(who analyst.Identity, limit int) (release func(), err error) {
	who.Warehouse = ""
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.counts[who] >= limit {
		return nil, analyst.Errorf(analyst.CodeTooManyStreams, "you have reached the limit of %d open event streams; close one, or poll", limit)
	}
	if c.counts == nil {
		c.counts = map[analyst.Identity]int{}
	}
	c.counts[who]++
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.counts[who]--; c.counts[who] == 0 {
			delete(c.counts, who)
		}
	}, nil
}
