package api

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/auth"
	"analyst/internal/export"
)

// routeSignIn adds the page's own routes, by which a browser gets and loses its cookie.
func (s *Server) routeSignIn(mux *http.ServeMux) {
	// Before a sign-in there is no CSRF token, and another site must not sign a browser in as a user of its choice.
	sameSite := http.NewCrossOriginProtection()
	if s.PublicURL != "" {
		_ = sameSite.AddTrustedOrigin(s.PublicURL) // The settings have checked it.
	}
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /auth/session":    s.describeSignIn,
		"POST /auth/session":   s.signInWithKey,
		"DELETE /auth/session": s.signOut,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var err error = errForged
			if sameSite.Check(r) == nil {
				err = handle(w, r)
			}
			if err != nil {
				s.refuse(w, r, pattern, err)
			}
		})
	}
	if s.signsInByOIDC() {
		mux.HandleFunc("GET "+loginPath, s.beginLogin)
		mux.HandleFunc("GET "+callbackPath, s.finishLogin)
	}
}

// signInState is what a page needs to know before it shows anything.
type signInState struct {
	// Caller is null until the browser has signed in.
	Caller    *analyst.Caller `json:"caller"`
	CSRFToken string          `json:"csrf_token"`
	// SecondsLeft is set if there is a cookie. It is not a time, since the browser's clock may be wrong.
	SecondsLeft float64 `json:"seconds_left,omitempty"`
	LoginURL    string  `json:"login_url,omitempty"`
	// Failure says why the sign-in that the browser has just come back from did not work.
	Failure string `json:"failure,omitempty"`
}

func (s *Server) describeSignIn(w http.ResponseWriter, r *http.Request) error {
	var state signInState
	state.Failure, _ = url.QueryUnescape(s.takeCookie(w, r, failureCookie))
	if s.signsInByOIDC() {
		state.LoginURL = s.origin(r) + loginPath
	}

	shown := s.credentialsOf(r)
	if shown.cookie != "" {
		switch in, err := s.SignIns.Find(r.Context(), shown.cookie); {
		case err == nil:
			state.Caller, state.SecondsLeft = &in.Caller, time.Until(in.ExpiresAt).Seconds()
		case analyst.CodeOf(err) == analyst.CodeUnauthorized:
			s.takeCookie(w, r, signInCookie)
			shown.cookie = ""
		default:
			return err
		}
	}
	if shown.cookie == "" {
		// A laptop, or a proxy that adds the header, needs no cookie.
		switch who, err := s.Auth.Identify(r.Context(), shown.authorization); {
		case err == nil:
			state.Caller = &who
		case analyst.CodeOf(err) != analyst.CodeUnauthorized:
			return err
		}
	}
	state.CSRFToken = auth.CSRFToken(shown.cookie)
	w.Header().Set("Content-Type", "application/json")
	return export.JSON(w, state)
}

func (s *Server) signInWithKey(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Key string `json:"key"`
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body); err != nil {
		return analyst.Errorf(analyst.CodeInvalid, `the body must be {"key": "…"}`)
	}
	in, err := s.Auth.Exchange(r.Context(), strings.TrimSpace(body.Key))
	if err == nil {
		err = s.signIn(w, r, in)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// signIn ends the browser's earlier sign-in, if it has one.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request, in auth.SignIn) error {
	if err := s.SignIns.End(r.Context(), s.cookie(r, signInCookie)); err != nil {
		return err
	}
	cookie, err := s.SignIns.Create(r.Context(), in)
	if err != nil {
		return err
	}
	s.setCookie(w, r, signInCookie, cookie, time.Until(in.ExpiresAt))
	s.Log.Info("signed in", zap.String("team", in.Team), zap.String("user", in.User),
		zap.String("warehouse", in.Warehouse), zap.String("role", string(in.Role)))
	return nil
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := s.SignIns.End(r.Context(), s.cookie(r, signInCookie)); err != nil {
		return err
	}
	s.takeCookie(w, r, signInCookie)
	w.WriteHeader(http.StatusNoContent)
	return nil
}
