package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"analyst/internal/dburl"
	"analyst/internal/warehouse"
)

// DefaultMaxScan is how many bytes one statement may read where scanning is billed or shared.
const DefaultMaxScan = 100 * humanize.GByte

// URL is a warehouse's, with its parameters by name. No error quotes a value, which may be a secret.
type URL struct {
	dburl.URL
	// left are the parameters that have not been taken, by their plain names.
	left map[string]dburl.Parameter
	// known are those that have been asked for.
	known []string
	errs  []error
}

// plain is the same for ssl-mode, ssl_mode and sslMode.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

// ParseURL also takes the login from parameters, as JDBC has it.
func ParseURL(text string) (*URL, error) {
	parsed, err := dburl.Parse(text)
	if err != nil {
		return nil, err
	}
	u := &URL{URL: parsed, left: map[string]dburl.Parameter{}}
	for _, parameter := range parsed.Parameters {
		u.left[plain(parameter.Name)] = parameter
	}
	u.User, u.Password = cmp.Or(u.Take("user", "username"), u.User), cmp.Or(u.Take("password"), u.Password)
	if strings.Contains(u.Hosts, ",") {
		u.Fail("the URL may name only one host")
	}
	return u, nil
}

// Fail records a mistake for Err.
func (u *URL) Fail(format string, args ...any) { u.errs = append(u.errs, fmt.Errorf(format, args...)) }

// Take returns the parameter of a name, or of one of other clients' names for it.
func (u *URL) Take(name string, others ...string) (value string) {
	u.known = append(u.known, name)
	for _, name := range append(others, name) {
		value = cmp.Or(u.left[plain(name)].Value, value)
		u.Ignore(name)
	}
	return value
}

// Ignore passes over parameters that tune another client.
func (u *URL) Ignore(names ...string) {
	for _, name := range names {
		delete(u.left, plain(name))
	}
}

// Err returns the mistakes that were found. A parameter that was not taken is one, since it may be a misspelt demand.
func (u *URL) Err() error {
	for _, name := range slices.Sorted(maps.Keys(u.left)) {
		u.Fail("the URL's parameter %s is not known; it may have %s", u.left[name].Name, strings.Join(u.known, ", "))
	}
	return errors.Join(u.errs...)
}

// HostPort returns the host without brackets, and the port, which is empty if there is none.
func (u *URL) HostPort() (host, port string) {
	host, port, err := net.SplitHostPort(u.Hosts)
	if err != nil {
		return strings.Trim(u.Hosts, "[]"), ""
	}
	return host, port
}

// Count takes a parameter that is a positive whole number.
func (u *URL) Count(name string, otherwise int) int {
	count, err := strconv.Atoi(cmp.Or(u.Take(name), strconv.Itoa(otherwise)))
	if err != nil || count < min(1, otherwise) {
		u.Fail("the URL's %s must be a whole number above 0", name)
	}
	return count
}

// Connections takes the size of the pool.
func (u *URL) Connections() int { return u.Count("pool_max_conns", warehouse.DefaultConnections) }

// MaxScan takes the cap on what one statement reads, in bytes.
func (u *URL) MaxScan() uint64 {
	bytes, err := humanize.ParseBytes(cmp.Or(u.Take("max_scan"), strconv.Itoa(DefaultMaxScan)))
	if err != nil || bytes == 0 {
		u.Fail("the URL's max_scan must be a size, such as 500GB")
	}
	return bytes
}

// TLS takes the files of an authority to trust, and of a certificate to present.
func (u *URL) TLS() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := u.Take("sslrootcert", "ssl_ca", "SSLCertPath"); path != "" {
		authority, err := os.ReadFile(path)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(authority) {
			u.Fail("the URL's sslrootcert must be a readable file of certificates in PEM")
		}
	}
	if certificate, key := u.Take("sslcert"), u.Take("sslkey"); certificate != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			u.Fail("the URL's sslcert and sslkey must be readable files of a certificate and its key in PEM")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config
}
