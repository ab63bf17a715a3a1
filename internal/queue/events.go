package queue

import (
	"encoding/json"

	"github.com/nats-io/nats.go"

	"analyst"
)

const eventBuffer = 256

// PublishEvent tells whoever is listening now of some progress. Listeners also poll, so a lost event costs only time.
func (q *Queue) PublishEvent(who analyst.Identity, id string, event analyst.Event) {
	if body, err := json.Marshal(event); err == nil {
		_ = q.conn.Publish(who.EventSubject(id), body)
	}
}

// Watch delivers an investigation's events until stop is called, dropping those that the reader is too slow for.
func (q *Queue) Watch(who analyst.Identity, id string) (events <-chan analyst.Event, stop func()) {
	return q.watch(who.EventSubject(id), eventBuffer, func(body []byte, event *analyst.Event) error { return json.Unmarshal(body, event) })
}

// WatchEnding delivers only an empty event when the investigation's result is published.
func (q *Queue) WatchEnding(who analyst.Identity, id string) (events <-chan analyst.Event, stop func()) {
	return q.watch(who.ResultSubject(id), 1, func([]byte, *analyst.Event) error { return nil })
}

func (q *Queue) watch(subject string, buffer int, decode func([]byte, *analyst.Event) error) (events <-chan analyst.Event, stop func()) {
	delivered := make(chan analyst.Event, buffer)
	subscription, err := q.conn.Subscribe(subject, func(message *nats.Msg) {
		var event analyst.Event
		if decode(message.Data, &event) != nil {
			return
		}
		select {
		case delivered <- event:
		default:
		}
	})
	if err != nil {
		return delivered, func() {}
	}
	return delivered, func() { _ = subscription.Unsubscribe() }
}
