package email

import (
	"cmp"
	"errors"
	"net"
	netmail "net/mail"
	"net/url"
	"slices"
	"strconv"

	"github.com/wneessen/go-mail"
)

// The ports for submitting mail with STARTTLS, and within TLS.
const (
	submissionPort    = "587"
	submissionTLSPort = "465"
)

// New returns a sender through the server at smtp://USER:PASSWORD@HOST:PORT, or smtps:// for TLS from the start.
// smtp:// insists on STARTTLS, unless the host is this machine or the URL has ?tls=off.
func New(serverURL, from string) (*Sender, error) {
	server, err := url.Parse(serverURL)
	if err != nil || server.Hostname() == "" || !slices.Contains([]string{"smtp", "smtps"}, server.Scheme) {
		return nil, errors.New("ANALYST_SMTP_URL must be smtp://USER:PASSWORD@HOST:PORT or smtps://…, " +
			"with any of @ : / # ? % in the login percent-encoded")
	}
	if server.RawQuery != "" && (server.RawQuery != "tls=off" || server.Scheme == "smtps") {
		return nil, errors.New("the only parameter of ANALYST_SMTP_URL is tls=off, for smtp://")
	}
	sender, err := netmail.ParseAddress(from)
	if err != nil {
		return nil, errors.New("ANALYST_SMTP_FROM must be the sender's address, such as Analyst <analyst@example.com>")
	}

	s := &Sender{host: server.Hostname(), from: sender, options: optionsFor(server)}
	if _, err := mail.NewClient(s.host, s.options...); err != nil {
		return nil, errors.New("ANALYST_SMTP_URL has a port that is not valid")
	}
	return s, nil
}

func optionsFor(server *url.URL) []mail.Option {
	host := server.Hostname()
	isLocal := host == "localhost" || net.ParseIP(host).IsLoopback()
	security, usualPort, login := mail.WithTLSPolicy(mail.TLSMandatory), submissionPort, mail.SMTPAuthAutoDiscover
	switch {
	case server.Scheme == "smtps":
		security, usualPort = mail.WithSSL(), submissionTLSPort
	case isLocal || server.RawQuery != "":
		security, login = mail.WithTLSPolicy(mail.NoTLS), mail.SMTPAuthPlainNoEnc
	}

	port, _ := strconv.Atoi(cmp.Or(server.Port(), usualPort)) // The client refuses one that is out of range.
	options := []mail.Option{security, mail.WithPort(port)}
	if server.User == nil {
		return options
	}
	password, _ := server.User.Password()
	user := server.User.Username()
	return append(options, mail.WithSMTPAuth(login), mail.WithUsername(user), mail.WithPassword(password))
}
