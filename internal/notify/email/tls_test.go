package email

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/wneessen/go-mail"

	"analyst/internal/notify"
)

// witness is an SMTP session that tells of each letter whether it came encrypted.
type witness struct {
	conn      *smtp.Conn
	encrypted chan<- bool
}

func (witness) Reset()                               {}
func (witness) Logout() error                        { return nil }
func (witness) Mail(string, *smtp.MailOptions) error { return nil }
func (witness) Rcpt(string, *smtp.RcptOptions) error { return nil }

func (w witness) Data(letter io.Reader) error {
	_, isTLS := w.conn.TLSConnectionState()
	w.encrypted <- isTLS
	_, err := io.Copy(io.Discard, letter)
	return err
}

func TestMailToAnotherHostGoesOverSTARTTLSOrNotAtAll(t *testing.T) {
	web := httptest.NewTLSServer(nil) // For its certificate, which is for example.com.
	web.Close()
	trusted := x509.NewCertPool()
	trusted.AddCert(web.Certificate())
	offered := &tls.Config{Certificates: web.TLS.Certificates}

	encrypted := make(chan bool, 3)
	send := func(serverTLS *tls.Config, options ...mail.Option) error {
		open := func(conn *smtp.Conn) (smtp.Session, error) { return witness{conn, encrypted}, nil }
		server := smtp.NewServer(smtp.BackendFunc(open))
		server.TLSConfig = serverTLS
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		go func() { _ = server.Serve(listener) }()
		defer func() { _ = server.Close() }()

		sender, err := New("smtp://example.com", "analyst@example.com")
		require.NoError(t, err)
		toLoopback := func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, listener.Addr().String())
		}
		sender.options = append(append(sender.options, mail.WithDialContextFunc(toLoopback)), options...)
		return sender.Send(t.Context(), notify.Destination{Address: "ops@example.com"}, notify.Message{ID: "1"})
	}

	assert.ErrorContains(t, send(nil), "offers no TLS")
	assert.ErrorContains(t, send(offered), "certificate")
	assert.Empty(t, encrypted)
	require.NoError(t, send(offered, mail.WithTLSConfig(&tls.Config{RootCAs: trusted, ServerName: "example.com"})))
	assert.True(t, <-encrypted)
}
