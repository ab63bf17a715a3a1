package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/export"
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
		_ = (&eventStream{Server: s, w: w, who: who, id: in.ID, after: after}).run(ctx)
	}}, nil
}

// eventStream is one client's view of an investigation.
type eventStream struct {
	*Server
	w   http.ResponseWriter
	who analyst.Identity
	id  string

	// after and status are the last step and status that were sent.
	after     int
	status    StatusEvent
	lastWrite time.Time
}

func (e *eventStream) run(ctx context.Context) error {
	e.w.Header().Set("Content-Type", "text/event-stream")
	e.w.Header().Set("X-Accel-Buffering", "no")
	if err := e.write("retry: 1000\n\n"); err != nil {
		return err
	}
	read := func() (bool, error) { return e.catchUp(ctx) }
	return e.follow(ctx, e.who, e.id, nil, follower{watch: e.Queue.Watch, hear: e.hear, read: read})
}

func (e *eventStream) hear(event analyst.Event) (read bool, err error) {
	switch {
	case event.Delta == nil:
		return event.Step == nil || *event.Step > e.after, nil
	case event.Delta.Step > e.after:
		return false, e.sendValue("delta", event.Delta)
	}
	return false, nil
}

// catchUp is done after a failed write too, since half an event cannot be taken back.
func (e *eventStream) catchUp(ctx context.Context) (done bool, err error) {
	summary, broken, err := e.sendSteps(ctx)
	if err != nil {
		return broken, err
	}
	now := StatusEvent{summary.Status, summary.WaitingFor}
	switch {
	case summary.Status.Ended():
		inv, err := e.investigation(ctx, e.who, e.id)
		if err != nil {
			return false, err
		}
		return true, e.send("event: done", func() error {
			return export.InvestigationJSON(e.w, inv, e.Ledger.ShownRows(ctx, summary))
		})
	case now != e.status:
		e.status = now
		err = e.sendValue("status", now)
	case time.Since(e.lastWrite) > keepAlive:
		err = e.write(":\n\n")
	}
	return err != nil, err
}

func (e *eventStream) sendSteps(ctx context.Context) (summary analyst.Summary, broken bool, err error) {
	ctx, sent := context.WithCancel(ctx)
	defer sent()
	steps, err := budget.Load(ctx, func() (steps []analyst.Step, err error) {
		summary, steps, err = e.Ledger.Progress(ctx, e.who, e.id, e.after)
		return steps, err
	})
	for _, step := range steps {
		data := func() error { return export.StepJSON(e.w, step, e.Ledger.ShownRows(ctx, summary)) }
		if err := e.send(fmt.Sprintf("id: %d\nevent: step", step.Number), data); err != nil {
			return summary, true, err
		}
		e.after = step.Number
	}
	return summary, false, err
}

func (e *eventStream) sendValue(name string, value any) error {
	return e.send("event: "+name, func() error { return export.JSON(e.w, value) })
}

// send relies on JSON having no raw line break, so no text can forge an event.
func (e *eventStream) send(fields string, writeJSON func() error) error {
	if _, err := io.WriteString(e.w, fields+"\ndata: "); err != nil {
		return err
	}
	if err := writeJSON(); err != nil {
		return err
	}
	return e.write("\n\n")
}

func (e *eventStream) write(text string) error {
	e.lastWrite = time.Now()
	if _, err := io.WriteString(e.w, text); err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}
