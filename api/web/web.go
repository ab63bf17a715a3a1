// Package web is the page: plain modules that need no build, served from the binary.
package web

import (
	"cmp"
	"embed"
	"net/http"
)

//go:embed static
var files embed.FS

// policy lets the page load nothing but its own files, and the charts that it has fetched with the user's key.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Route adds the page's addresses. They need no key, since the files hold no data.
func Route(mux *http.ServeMux) {
	route(mux, "index.html", "/{$}", "/sessions/{id}", "/shares/{id}", "/explore", "/explore/{metric}",
		"/tables", "/memories", "/review", "/usage", "/schedules", "/schedules/{id}")
}

// RouteGym adds the page on which an episode of the gym is played by hand.
func RouteGym(mux *http.ServeMux) { route(mux, "gym.html", "/{$}", "/web") }

func route(mux *http.ServeMux, page string, paths ...string) {
	// A browser asks here for the icon of anything that is not a page.
	mux.Handle("GET /favicon.ico", http.RedirectHandler("/assets/icon.svg", http.StatusFound))
	for _, path := range append(paths, "/assets/{file...}") {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Referrer-Policy", "no-referrer")
			http.ServeFileFS(w, r, files, "static/"+cmp.Or(r.PathValue("file"), page))
		})
	}
}
