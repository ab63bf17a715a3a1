package remote

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
)

// Transport is that of a server which speaks HTTP. It fails a reply of more than MaxReplyBytes.
type Transport struct{ *http.Transport }

// NewTransport keeps a connection for each of a pool's.
func NewTransport(config *tls.Config, connections int) Transport {
	return Transport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: ConnectTimeout}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: ConnectTimeout,
		MaxIdleConnsPerHost: connections,
		IdleConnTimeout:     maxIdle,
	}}
}

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	if err == nil {
		response.Body = &boundedBody{ReadCloser: response.Body}
	}
	return response, err
}

type boundedBody struct {
	io.ReadCloser
	read int
}

func (b *boundedBody) Read(into []byte) (int, error) {
	if b.read > MaxReplyBytes {
		return 0, ErrTooLarge
	}
	n, err := b.ReadCloser.Read(into)
	b.read += n
	return n, err
}
