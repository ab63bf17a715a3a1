package queue

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"analyst"
	"analyst/internal/address"
)

const (
	eventBuffer = 256
	// eventDelay gathers events into one write to the socket, which costs more than the events do.
	eventDelay = 10 * time.Millisecond
)

// outbox holds the events that are about to be sent.
type outbox struct {
	mutex    sync.Mutex
	messages []*nats.Msg
}

// PublishEvent tells whoever is listening now of some progress. Listeners also poll, so a lost event costs only time.
func (q *Queue) PublishEvent(who analyst.Identity, id string, event analyst.Event) {
	body, _ := json.Marshal(event) // Strings and numbers always encode.
	q.events.mutex.Lock()
	defer q.events.mutex.Unlock()
	if q.events.messages = append(q.events.messages, &nats.Msg{Subject: address.EventSubject(who, id), Data: body}); len(q.events.messages) == 1 {
		time.AfterFunc(eventDelay, q.sendEvents)
	}
}

func (q *Queue) sendEvents() {
	q.events.mutex.Lock()
	defer q.events.mutex.Unlock()
	for _, message := range q.events.messages {
		_ = q.conn.PublishMsg(message)
	}
	q.events.messages = nil
}

// Watch delivers an investigation's events until stop is called, dropping those that the reader is too slow for.
func (q *Queue) Watch(who analyst.Identity, id string) (events <-chan analyst.Event, stop func()) {
	return q.watch(address.EventSubject(who, id), eventBuffer, func(body []byte, event *analyst.Event) error { return json.Unmarshal(body, event) })
}

// WatchEnding delivers only an empty event when the investigation's result is published.
func (q *Queue) WatchEnding(who analyst.Identity, id string) (events <-chan analyst.Event, stop func()) {
	return q.watch(address.ResultSubject(who, id), 1, func([]byte, *analyst.Event) error { return nil })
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
