//go:build browser

package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

// network stands between the browser and the service, and spoils the requests that a test names.
type network struct {
	*httptest.Server
	fault atomic.Pointer[fault]
}

type fault struct {
	// requests is matched against "METHOD /path?query".
	requests *regexp.Regexp
	handle   spoiler
}

type spoiler func(w http.ResponseWriter, r *http.Request, service http.Handler)

// behindNetwork signs the tab in at the address of a network.
func (p tab) behindNetwork() *network {
	target, err := url.Parse(p.URL)
	require.NoError(p.t, err)
	service := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	n := &network{}
	n.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f := n.fault.Load(); f != nil && f.requests.MatchString(r.Method+" "+r.URL.RequestURI()) {
			f.handle(w, r, service)
			return
		}
		service.ServeHTTP(w, r)
	}))
	p.t.Cleanup(func() { n.CloseClientConnections(); n.Close() })
	p.signIn(n.URL, p.Key)
	return n
}

func (n *network) spoil(requests string, handle spoiler) {
	n.fault.Store(&fault{regexp.MustCompile(requests), handle})
}

func (n *network) mend() { n.fault.Store(nil) }

// refuse answers as a proxy does whose service is down.
func (n *network) refuse(requests string) {
	n.spoil(requests, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusBadGateway)
	})
}

// loseReplies lets the service do the work.
func (n *network) loseReplies(requests string) {
	n.spoil(requests, func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		service.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
}

// during holds up the request that start makes, until meanwhile has returned.
func (p tab) during(n *network, requests string, start, meanwhile func()) {
	arrived, release := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	n.spoil(requests, func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		arrive()
		<-release
		service.ServeHTTP(w, r)
	})
	defer n.mend()
	defer close(release)
	start()
	testenv.Receive(p.t, "the request", arrived)
	meanwhile()
}
