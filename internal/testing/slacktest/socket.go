package slacktest

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

const (
	// ackWithin is how long Slack waits before it sends an event again.
	ackWithin = 3 * time.Second
	pingEvery = 5 * time.Second
)

// socket is the server's side of Socket Mode.
type socket struct {
	mutex sync.Mutex
	open  []*websocket.Conn
	turn  int
	acks  sync.Map // An envelope's id, to a channel that is closed when it is acknowledged.
}

func (s *Server) openConnection(*http.Request) (object, refusal) {
	return object{"url": "ws" + strings.TrimPrefix(s.origin, "http") + "/socket"}, ""
}

func (s *socket) serve(w http.ResponseWriter, r *http.Request) {
	// The client gives Slack's own address as its origin.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	_ = wsjson.Write(ctx, conn, object{"type": "hello"})
	go ping(ctx, conn)

	s.mutex.Lock()
	s.open = append(s.open, conn)
	s.mutex.Unlock()
	for ack := (object{}); wsjson.Read(ctx, conn, &ack) == nil; {
		if waiting, ok := s.acks.LoadAndDelete(ack["envelope_id"]); ok {
			close(waiting.(chan struct{}))
		}
	}
	s.mutex.Lock()
	s.open = slices.DeleteFunc(s.open, func(c *websocket.Conn) bool { return c == conn })
	s.mutex.Unlock()
}

func ping(ctx context.Context, conn *websocket.Conn) {
	for conn.Ping(ctx) == nil {
		select {
		case <-time.After(pingEvery):
		case <-ctx.Done():
		}
	}
}

// connection returns each of the open ones in turn.
func (s *Server) connection() (conn *websocket.Conn) {
	testenv.Await(s.t, "the app to connect", func() bool {
		s.socket.mutex.Lock()
		defer s.socket.mutex.Unlock()
		if len(s.socket.open) > 0 {
			s.socket.turn++
			conn = s.socket.open[s.socket.turn%len(s.socket.open)]
		}
		return conn != nil
	})
	return conn
}

// Refresh asks the app to connect again, as Slack does every few hours.
func (s *Server) Refresh() {
	request := object{"type": "disconnect", "reason": "refresh_requested"}
	require.NoError(s.t, wsjson.Write(s.t.Context(), s.connection(), request))
}

// offer sends a payload once, and reports whether it was acknowledged in time.
func (s *Server) offer(kind string, payload object) bool {
	id, acknowledged := rand.Text(), make(chan struct{})
	s.socket.acks.Store(id, acknowledged)
	_ = wsjson.Write(s.t.Context(), s.connection(), object{"envelope_id": id, "type": kind, "payload": payload})
	select {
	case <-acknowledged:
		return true
	case <-time.After(ackWithin):
		return false
	}
}

func (s *Server) deliver(kind string, payload object) {
	testenv.Await(s.t, "the app to acknowledge an envelope", func() bool { return s.offer(kind, payload) })
}

// Event is the inner event of the Events API.
type Event map[string]any

// Timestamp is that of the message.
func (e Event) Timestamp() string { return e["ts"].(string) }

func (e Event) payload() object {
	return object{"type": "event_callback", "team_id": Workspace, "event_id": "Ev" + rand.Text(), "event": e}
}

// Send repeats an event until the app acknowledges it.
func (s *Server) Send(e Event) Event {
	s.deliver("events_api", e.payload())
	return e
}

// Offer sends an event once, and reports whether it was acknowledged in time.
func (s *Server) Offer(e Event) bool { return s.offer("events_api", e.payload()) }

// DirectMessage makes the event of one. thread may be empty.
func (s *Server) DirectMessage(user, thread, text string) Event {
	e := s.Mention(user, Direct(user), thread, "")
	e["type"], e["channel_type"], e["text"] = "message", "im", text
	return e
}

// Mention makes the event of a message that starts with the app's name. thread may be empty.
func (s *Server) Mention(user, channel, thread, text string) Event {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	e := Event{"type": "app_mention", "user": user, "channel": channel, "ts": s.timestamp()}
	e["text"] = "<@" + BotUser + "> " + text
	if thread != "" {
		e["thread_ts"] = thread
	}
	return e
}

// Click presses a message's button.
func (s *Server) Click(user string, on Message, label string) {
	button := on.Button(label)
	require.True(s.t, button.Exists(), "the message has no button %s", label)
	s.deliver("interactive", object{
		"type": "block_actions", "user": object{"id": user}, "channel": object{"id": on.Channel},
		"message": object{"ts": on.Timestamp, "thread_ts": on.Thread},
		"actions": []object{{
			"type": "button", "block_id": "b",
			"action_id": button.Get("action_id").Str, "value": button.Get("value").Str,
		}},
	})
}
