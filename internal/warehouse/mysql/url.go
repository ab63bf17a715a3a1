package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"regexp"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"analyst/internal/warehouse/remote"
)

// goAddress is how Go's own client writes a host.
var goAddress = regexp.MustCompile(`@tcp\(([^()@]*)\)/`)

type settings struct {
	client      *client.Config
	connections int
	// maxJoinSize is 0 to leave the server's own.
	maxJoinSize int
}

func parseURL(text string) (settings, error) {
	u, err := remote.ParseURL(goAddress.ReplaceAllString(text, "@$1/"))
	if err != nil {
		return settings{}, err
	}
	host, port := u.HostPort()
	host = cmp.Or(host, "localhost")

	config := client.NewConfig()
	config.User, config.Passwd, config.DBName = u.User, u.Password, u.Database
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(port, "3306"))
	if socket := u.Take("socket", "unix_socket"); socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.Logger = &client.NopLogger{}
	secure(config, u, host)

	parsed := settings{client: config, connections: u.Connections(), maxJoinSize: u.Count("max_join_size", 0)}
	u.Ignore("charset", "collation", "characterEncoding", "useUnicode", "parseTime", "loc", "serverTimezone",
		"connectionTimeZone", "allowPublicKeyRetrieval", "autoReconnect", "reconnect", "zeroDateTimeBehavior",
		"connection_limit", "pool_timeout", "connect_timeout", "timeout", "interpolateParams")
	if u.User == "" {
		u.Fail("the URL has no user: write %s", example)
	}
	return parsed, u.Err()
}

// secure takes the modes of MySQL's own client, and other clients' names for them.
func secure(config *client.Config, u *remote.URL, host string) {
	mode := u.Take("ssl-mode", "tls", "ssl", "useSSL", "sslaccept")
	config.TLS = u.TLS()
	config.TLS.ServerName = host
	if mode == "" && config.TLS.RootCAs != nil {
		mode = "verify_identity"
	}

	switch strings.ReplaceAll(strings.ToLower(mode), "-", "_") {
	case "disabled", "disable", "false":
		config.TLS = nil
	case "", "preferred", "prefer":
		config.TLS.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, true
	case "required", "require", "skip_verify", "accept_invalid_certs":
		config.TLS.InsecureSkipVerify = true
	case "verify_ca":
		config.TLS.InsecureSkipVerify, config.TLS.VerifyConnection = true, verifyAuthority(config.TLS.RootCAs)
	case "verify_identity", "verify_full", "true", "strict":
		config.AllowCleartextPasswords = true // LDAP and PAM logins need it, and the server is known.
	default:
		u.Fail("the URL's ssl-mode must be disabled, preferred, required, verify_ca or verify_identity")
	}
}

// verifyAuthority checks a certificate's chain, but not its names.
func verifyAuthority(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		return nil
	}
}
