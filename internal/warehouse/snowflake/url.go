package snowflake

import (
	"cmp"
	"crypto/rsa"
	"crypto/tls"
	"encoding/pem"
	"net"
	"os"
	"strconv"
	"strings"

	client "github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	"analyst/internal/warehouse/remote"
)

type settings struct {
	client      client.Config
	tls         *tls.Config
	connections int
	maxScan     uint64
	// emulated is set for a server on this machine without TLS, which Snowflake itself never is. What such a server
	// cannot answer, its grants and its plans, is done without.
	emulated bool
}

// parseURL takes only the parameters that it knows, so none can switch on what the client would do beyond them.
func parseURL(text string) (settings, error) {
	u, err := remote.ParseURL(text)
	if err != nil {
		return settings{}, err
	}
	database, schema, _ := strings.Cut(strings.TrimSuffix(u.Database, "/"), "/")
	s := settings{client: client.Config{
		User: u.User, Password: u.Password, Warehouse: u.Take("warehouse"), Role: u.Take("role"),
		Database: cmp.Or(u.Take("database", "db"), database), Schema: cmp.Or(u.Take("schema"), schema),
	}}
	s.takeServer(u)
	s.takeSecret(u)
	s.tls, s.connections, s.maxScan = u.TLS(), u.Connections(), u.MaxScan()
	u.Ignore("application", "client_session_keep_alive", "client_telemetry_enabled",
		"client_out_of_band_telemetry_enabled")

	if u.Hosts == "" || s.client.User == "" || s.client.Database == "" {
		u.Fail("the URL needs a user, an account and a database: write %s", example)
	}
	return s, u.Err()
}

// takeServer tells an account's identifier from a host's name.
func (s *settings) takeServer(u *remote.URL) {
	host, port := u.HostPort()
	account := u.Take("account")
	isLocal := host == "localhost" || net.ParseIP(host).IsLoopback()
	if port != "" || account != "" || isLocal || strings.Contains(strings.ToLower(host), ".snowflakecomputing.") {
		s.client.Host = host
		s.client.Port, _ = strconv.Atoi(port)
		host, _, _ = strings.Cut(host, ".")
	}
	s.client.Account = cmp.Or(account, host)

	s.client.Protocol = strings.ToLower(cmp.Or(u.Take("protocol"), "https"))
	s.emulated = s.client.Protocol == "http" && isLocal
	if s.emulated {
		s.client.Schema = cmp.Or(s.client.Schema, "public") // Snowflake itself picks one.
	}
	if s.client.Protocol != "https" && !s.emulated {
		u.Fail("the URL's protocol must be https, unless it names an emulator on this machine")
	}
}

// takeSecret offers no login that opens a browser, or asks a cloud's metadata address for an identity.
func (s *settings) takeSecret(u *remote.URL) {
	keyFile := u.Take("private_key_file", "private_key_path")
	passphrase := u.Take("private_key_password", "private_key_file_pwd", "private_key_pwd", "private_key_passphrase")
	s.client.Token, s.client.TokenFilePath = u.Take("token"), u.Take("token_file", "token_file_path")
	hasToken := s.client.Token != "" || s.client.TokenFilePath != ""

	authenticator := strings.ToLower(u.Take("authenticator"))
	switch {
	case keyFile != "" && (authenticator == "" || authenticator == "snowflake_jwt"):
		s.client.Authenticator, s.client.PrivateKey = client.AuthTypeJwt, readKey(u, keyFile, passphrase)
	case hasToken && (authenticator == "" || authenticator == "programmatic_access_token"):
		s.client.Authenticator = client.AuthTypePat
	case hasToken && authenticator == "oauth":
		s.client.Authenticator = client.AuthTypeOAuth
	case s.client.Password != "" && (authenticator == "" || authenticator == "snowflake"):
		s.client.Authenticator = client.AuthTypeSnowflake
	default:
		u.Fail("the URL needs private_key_file, token, token_file or a password, and takes no other way to log in; " +
			"for an OAuth token, add authenticator=oauth")
	}
}

func readKey(u *remote.URL, path, passphrase string) *rsa.PrivateKey {
	content, err := os.ReadFile(path)
	block, _ := pem.Decode(content)
	if err != nil || block == nil {
		u.Fail("the URL's private_key_file must be a readable file in PEM")
		return nil
	}

	isEncrypted := block.Type == "ENCRYPTED PRIVATE KEY"
	if !isEncrypted {
		passphrase = ""
	}
	key, err := pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase))
	switch {
	case err != nil && isEncrypted:
		u.Fail("the URL's private_key_file is encrypted, and its private_key_password is missing or wrong")
	case err != nil:
		u.Fail("the URL's private_key_file must hold a private RSA key in PKCS #8; openssl pkcs8 -topk8 converts one")
	}
	return key
}
