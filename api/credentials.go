package api

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/auth"
)

const csrfHeader = "X-CSRF-Token"

// credentials are what a request shows of its caller.
type credentials struct {
	authorization, cookie, csrfToken string
}

func (s *Server) credentialsOf(r *http.Request) credentials {
	shown := credentials{authorization: r.Header.Get("Authorization")}
	if scheme, _, _ := strings.Cut(shown.authorization, " "); !strings.EqualFold(scheme, "Bearer") {
		shown.cookie, shown.csrfToken = s.cookie(r, signInCookie), r.Header.Get(csrfHeader)
	}
	return shown
}

// recognize refuses a tab that was opened under another cookie, so it never reads or writes as the next user.
func (s *Server) recognize(ctx context.Context, shown credentials) (analyst.Caller, error) {
	isStale := shown.csrfToken != "" &&
		subtle.ConstantTimeCompare([]byte(shown.csrfToken), []byte(auth.CSRFToken(shown.cookie))) == 0
	switch {
	case isStale:
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized, "the sign-in of this page has ended")
	case shown.cookie == "":
		return s.Auth.Identify(ctx, shown.authorization)
	}
	in, err := s.SignIns.Find(ctx, shown.cookie)
	return in.Caller, err
}

var errForged = analyst.Errorf(analyst.CodeForbidden,
	"with a cookie, only the page can make changes; other clients send Authorization: Bearer KEY")

// checkForgery is needed because a browser adds its cookie to a request that another site makes.
func checkForgery(r *http.Request, shown credentials) error {
	onlyReads := r.Method == http.MethodGet || r.Method == http.MethodHead
	if shown.cookie != "" && shown.csrfToken == "" && !onlyReads {
		return errForged
	}
	return nil
}

func (s *Server) logRefusal(err error) {
	if refusal, ok := errors.AsType[*auth.Refusal](err); ok {
		s.refusals.Warn("a token was refused", zap.String("reason", refusal.Reason))
	}
}
