package api

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"analyst"
	"analyst/internal/auth"
)

const (
	loginPath    = "/auth/login"
	callbackPath = "/auth/callback"

	// loginCookie is followed by the flow's state, so that two tabs can sign in at once.
	loginCookie   = "analyst_login_"
	failureCookie = "analyst_failure"
	// loginTime is how long a user may spend at the issuer.
	loginTime       = 15 * time.Minute
	maxFailureBytes = 600
)

// ownPath matches the page's addresses, and nothing that a browser would take for another host.
var ownPath = regexp.MustCompile(`^(/[\w-]{1,64}){1,4}$`)

// login is a sign-in that is under way at the issuer.
type login struct {
	auth.Flow
	// Next is the path that the user wanted.
	Next string
}

func (s *Server) signsInByOIDC() bool { return s.OIDC != nil && s.OIDC.ClientID != "" }

func (s *Server) beginLogin(w http.ResponseWriter, r *http.Request) {
	begun := login{auth.NewFlow(s.origin(r) + callbackPath), ownPathOr(r.FormValue("next"))}
	issuer, err := s.OIDC.Begin(r.Context(), begun.Flow, r.FormValue("again") == "true")
	if err != nil {
		s.endLogin(w, r, begun, err)
		return
	}
	encoded, _ := json.Marshal(begun) // Strings always encode.
	s.setCookie(w, r, loginCookie+begun.State, base64.RawURLEncoding.EncodeToString(encoded), loginTime)
	http.Redirect(w, r, issuer, http.StatusFound)
}

func ownPathOr(path string) string {
	if ownPath.MatchString(path) {
		return path
	}
	return "/"
}

func (s *Server) finishLogin(w http.ResponseWriter, r *http.Request) {
	var begun login
	encoded, _ := base64.RawURLEncoding.DecodeString(s.takeCookie(w, r, loginCookie+r.FormValue("state")))
	if json.Unmarshal(encoded, &begun) != nil || begun.State != r.FormValue("state") {
		s.endLogin(w, r, login{}, analyst.Errorf(analyst.CodeUnauthorized,
			"the sign-in took too long, or began in another browser; try again"))
		return
	}
	if code := r.FormValue("error"); code != "" {
		said := analyst.Clip(strings.TrimSpace(code+" "+r.FormValue("error_description")), maxFailureBytes)
		s.endLogin(w, r, begun, &auth.Refusal{Reason: "the issuer answered " + analyst.OneLine(said)})
		return
	}

	who, err := s.OIDC.Finish(r.Context(), begun.Flow, r.FormValue("code"))
	if err == nil {
		err = s.signIn(w, r, auth.SignIn{Caller: who, ExpiresAt: time.Now().Add(s.SignInLifetime)})
	}
	s.endLogin(w, r, begun, err)
}

// endLogin returns to the page. A failure goes by cookie, since anybody could put their own words into a link.
func (s *Server) endLogin(w http.ResponseWriter, r *http.Request, begun login, err error) {
	if err != nil {
		s.logRefusal(err)
		detail := s.problemFor(r.Context(), "login", err).Detail
		s.setCookie(w, r, failureCookie, url.QueryEscape(analyst.Clip(detail, maxFailureBytes)), time.Minute)
	}
	http.Redirect(w, r, ownPathOr(begun.Next), http.StatusSeeOther)
}
