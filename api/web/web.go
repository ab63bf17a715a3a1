// Package web is the page: plain modules that need no build, served from the binary.
package web

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed static
var files embed.FS

// policy lets the page load nothing but its own files, and the charts that it has fetched with the user's key.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Route adds the page's addresses. They need no key, since the files hold no data.
func Route(mux *http.ServeMux) {
	static, _ := fs.Sub(files, "static") // It is embedded.
	mux.HandleFunc("GET /assets/{file...}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		http.ServeFileFS(w, r, static, r.PathValue("file"))
	})
	for _, page := range []string{"/{$}", "/sessions/{id}", "/tables", "/memories"} {
		mux.HandleFunc("GET "+page, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Referrer-Policy", "no-referrer")
			http.ServeFileFS(w, r, static, "index.html")
		})
	}
}
