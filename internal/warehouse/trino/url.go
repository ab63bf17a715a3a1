package trino

import (
	"cmp"
	"crypto/tls"
	"net"
	"slices"
	"strings"

	"analyst/internal/warehouse/remote"
)

type settings struct {
	// server is the coordinator's address, with its scheme.
	server                string
	tls                   *tls.Config
	user, password, token string
	catalog, schema       string
	connections           int
	maxScan               uint64
}

func parseURL(text string) (settings, error) {
	u, err := remote.ParseURL(text)
	if err != nil {
		return settings{}, err
	}
	catalog, schema, _ := strings.Cut(strings.TrimSuffix(u.Database, "/"), "/")
	s := settings{
		user: u.User, password: u.Password, token: u.Take("token", "access_token"),
		catalog: strings.ToLower(cmp.Or(u.Take("catalog"), catalog)),
		schema:  strings.ToLower(cmp.Or(u.Take("schema"), schema)),
		tls:     u.TLS(), connections: u.Connections(), maxScan: u.MaxScan(),
	}
	s.server = s.serverOf(u)
	u.Ignore("source")

	switch {
	case s.user == "" && s.token == "":
		u.Fail("the URL has no user: write %s", example)
	case s.catalog == "" && s.schema != "":
		u.Fail("the URL has a schema but no catalog: write %s", example)
	case slices.Contains(ownCatalogs, s.catalog):
		u.Fail("the catalog %s describes the server; name one that has data", s.catalog)
	}
	return s, u.Err()
}

// serverOf takes TLS where the URL has a secret, an authority or one of its usual ports.
func (s settings) serverOf(u *remote.URL) string {
	host, port := u.HostPort()
	hasSecret := s.password != "" || s.token != ""
	secure := hasSecret || s.tls.RootCAs != nil || port == "443" || port == "8443"
	switch strings.ToLower(u.Take("ssl", "http_scheme", "protocol")) {
	case "":
	case "true", "https":
		secure = true
	case "false", "http":
		secure = false
	default:
		u.Fail("the URL's ssl must be true or false")
	}

	host = cmp.Or(host, "localhost")
	if secure {
		return "https://" + net.JoinHostPort(host, cmp.Or(port, "443"))
	}
	if hasSecret {
		u.Fail("Trino takes a password or a token only over TLS: leave out either that or ssl=false")
	}
	return "http://" + net.JoinHostPort(host, cmp.Or(port, "8080"))
}
