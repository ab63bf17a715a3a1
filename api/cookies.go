package api

import (
	"net/http"
	"strings"
	"time"
)

const signInCookie = "analyst_sign_in"

// origin is the address at which users reach the server.
func (s *Server) origin(r *http.Request) string {
	if s.PublicURL != "" {
		return s.PublicURL
	}
	forwarded, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
	if r.TLS != nil || forwarded == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (s *Server) isHTTPS(r *http.Request) bool { return strings.HasPrefix(s.origin(r), "https:") }

// cookieName takes the prefix with which no other host of the domain can set the cookie.
func (s *Server) cookieName(r *http.Request, name string) string {
	if s.isHTTPS(r) {
		return "__Host-" + name
	}
	return name
}

func (s *Server) cookie(r *http.Request, name string) string {
	found, err := r.Cookie(s.cookieName(r, name))
	if err != nil {
		return ""
	}
	return found.Value
}

// setCookie sets one that scripts cannot read. Lax lets it come with the issuer's redirect, and with a shared link.
func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, name, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(r, name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// The browser's own word counts too, behind a proxy that does not say that it ended TLS.
		Secure: s.isHTTPS(r) || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
}

// takeCookie reads a cookie, and deletes it.
func (s *Server) takeCookie(w http.ResponseWriter, r *http.Request, name string) string {
	value := s.cookie(r, name)
	if value != "" {
		s.setCookie(w, r, name, "", -time.Second)
	}
	return value
}
