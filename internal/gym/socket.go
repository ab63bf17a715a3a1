package gym

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"analyst"
)

const maxMessageBytes = 256 << 10

type message struct {
	Type string `json:"type"`
	Data any    `json:"data"`
}

func failure(code, format string, args ...any) message {
	return message{"error", map[string]string{"code": code, "message": fmt.Sprintf(format, args...)}}
}

// serveSocket holds one episode at a time for each connection.
func (s *server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // It has answered.
	}
	defer conn.Close(websocket.StatusNormalClosure, "")
	conn.SetReadLimit(maxMessageBytes)
	full := s.sockets.Add(1) > maxEpisodes
	defer s.sockets.Add(-1)

	var episode *Episode
	for ctx := r.Context(); ; {
		_, text, err := conn.Read(ctx)
		if err != nil {
			return
		}
		if full {
			_ = wsjson.Write(ctx, conn, failure("CAPACITY_REACHED", "the gym holds its limit of %d connections", maxEpisodes))
			return
		}
		reply, closing := s.handle(ctx, &episode, text)
		if closing || wsjson.Write(ctx, conn, reply) != nil {
			return
		}
	}
}

func (s *server) handle(ctx context.Context, episode **Episode, text []byte) (reply message, closing bool) {
	request := struct {
		Type string
		Data json.RawMessage
	}{Data: []byte("{}")}
	if err := json.Unmarshal(text, &request); err != nil {
		return failure("INVALID_JSON", "a message is a JSON object with type and data: %v", err), false
	}
	var result Result
	var err error
	switch request.Type {
	case "close":
		return reply, true
	case "state":
		return message{"state", (*episode).State()}, false
	case "reset":
		var reset Reset
		if err := json.Unmarshal(request.Data, &reset); err != nil {
			return failure("VALIDATION_ERROR", "a reset takes a task_id, and a seed that is a whole number from 0: %v", err), false
		}
		var started *Episode
		if started, result, err = s.gym.Start(reset); err == nil {
			*episode = started
		}
	case "step":
		var action Action
		strict := json.NewDecoder(bytes.NewReader(request.Data))
		strict.DisallowUnknownFields()
		if err := strict.Decode(&action); err != nil {
			return failure("VALIDATION_ERROR", "an action has sql, or answer and evidence: %v", err), false
		}
		result, err = (*episode).Step(ctx, action)
	default:
		return failure("UNKNOWN_TYPE", "the type must be reset, step, state or close"), false
	}
	switch {
	case err == nil:
		return message{"observation", result}, false
	case analyst.CodeOf(err) == analyst.CodeInvalid:
		return failure("VALIDATION_ERROR", "%v", err), false
	}
	return failure("EXECUTION_ERROR", "%v", err), false
}
