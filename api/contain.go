package api

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"analyst/internal/panics"
)

const (
	// DefaultWriteTimeout is how long a client may take to accept one piece of a response.
	DefaultWriteTimeout = 15 * time.Second
	pieceBytes          = 64 << 10
)

// contain keeps a request's panic, and a client that has stopped reading, from harming any other request.
func (s *Server) contain(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		out := &timedWriter{ResponseWriter: w, timeout: cmp.Or(s.WriteTimeout, DefaultWriteTimeout)}
		defer out.extend() // For what the server itself writes at the end.

		ctx := s.Telemetry.ReportPanics(r.Context(), s.Log)
		routed := r.WithContext(ctx)
		caught := panics.Catch(ctx, func() error {
			next.ServeHTTP(out, routed)
			return nil
		})
		r.Pattern = routed.Pattern // The metrics count by it.
		switch {
		case caught == nil:
		case out.begun:
			abort()
		default:
			writeProblem(out, s.problemFor(ctx, r.Pattern, caught))
		}
	})
}

// abort breaks the connection, which is the one way to say that a response which has begun is not whole.
func abort() { panic(http.ErrAbortHandler) }

// timedWriter gives each piece of a response a deadline of its own, so that a long download goes on while it moves.
type timedWriter struct {
	http.ResponseWriter
	timeout time.Duration
	begun   bool
}

func (t *timedWriter) extend() {
	// It fails only if the client has gone, as the write then does.
	_ = http.NewResponseController(t.ResponseWriter).SetWriteDeadline(time.Now().Add(t.timeout))
}

func (t *timedWriter) WriteHeader(status int) {
	t.begun = true
	t.ResponseWriter.WriteHeader(status)
}

func (t *timedWriter) Write(body []byte) (written int, err error) {
	t.begun = true
	for piece := range slices.Chunk(body, pieceBytes) {
		t.extend()
		n, err := t.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap is for http.ResponseController.
func (t *timedWriter) Unwrap() http.ResponseWriter { return t.ResponseWriter }
