package api

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"analyst"
)

// caller is who made a request, with what showed it, which a long request checks again.
type caller struct {
	analyst.Caller
	shown credentials
	// origin is the server's own, as this caller reaches it.
	origin string
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	found, _ := ctx.Value(callerKey{}).(caller)
	return found
}

// authenticate stands before every operation, and before its body is read.
func (s *Server) authenticate(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	if from, ok := s.identify(w, r, ctx.Operation().OperationID); ok {
		next(huma.WithValue(ctx, callerKey{}, from))
	}
}

// identify has answered the request if it does not report ok.
func (s *Server) identify(w http.ResponseWriter, r *http.Request, operation string) (from caller, ok bool) {
	shown := s.credentialsOf(r)
	who, err := s.recognize(r.Context(), shown)
	if err == nil {
		err = checkForgery(r, shown)
	}
	if err != nil {
		s.refuse(w, r, operation, err)
	}
	return caller{who, shown, s.origin(r)}, err == nil
}

// refuse answers a request that has not reached an operation.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, operation string, err error) {
	s.logRefusal(err)
	problem := s.problemFor(r.Context(), operation, err)
	if problem.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", s.challenge(r))
	}
	writeProblem(w, problem)
}

// screen stands before the router.
func (s *Server) screen(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if s.LoopbackOnly && isForeign(r) {
			writeProblem(w, newProblem(http.StatusForbidden, analyst.CodeForbidden,
				"this server is for one machine, so it refuses any Host but localhost and any Origin but its own"))
			return
		}
		if fallback, pattern := mux.Handler(r); pattern == "" {
			refuseUnknown(w, r, fallback)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// refuseUnknown turns the router's plain-text 404 or 405 into a problem.
func refuseUnknown(w http.ResponseWriter, r *http.Request, fallback http.Handler) {
	plain := httptest.NewRecorder()
	fallback.ServeHTTP(plain, r)
	if allowed := plain.Header().Get("Allow"); allowed != "" {
		w.Header().Set("Allow", allowed)
		writeProblem(w, newProblem(http.StatusMethodNotAllowed, analyst.CodeInvalid, "this path takes "+allowed))
		return
	}
	writeProblem(w, newProblem(http.StatusNotFound, analyst.CodeNotFound, "there is no such route; /openapi.json lists them"))
}

// isForeign catches a page on another site, which sends its Origin, and one whose own name has been pointed at
// loopback, which sends that name as the Host.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return !IsLoopback((&url.URL{Host: r.Host}).Hostname()) || origin != "" && origin != "http://"+r.Host
}

// IsLoopback reports whether a host can only be this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
