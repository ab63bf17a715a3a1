package store

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst/internal/dburl"
)

// ExampleURL shows a user how to write one.
const ExampleURL = "postgres://USER:PASSWORD@HOST:PORT/DATABASE"

const connectTimeout = 5 * time.Second

// Schemes are those of a PostgreSQL URL.
var Schemes = []string{"postgres", "postgresql"}

var (
	keywords       = regexp.MustCompile(`^(host|port|dbname|user|password|service|sslmode)\s*=`)
	dotNetKeywords = regexp.MustCompile(`(?i);\s*(database|port|user ?id|username)\s*=`)
)

// IsKeywords reports whether a tidy connection string is in libpq's other form, such as host=db user=me.
func IsKeywords(text string) bool {
	return keywords.MatchString(text) && !dotNetKeywords.MatchString(text)
}

// ParseURL reads a connection string, and fills in what it leaves open. Its error never quotes the password.
func ParseURL(text string, connections int32) (*pgxpool.Config, error) {
	text, err := standardise(dburl.Tidy(text))
	if err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig(text)
	if err != nil {
		return nil, describeParseError(err)
	}

	if !strings.Contains(text, "pool_max_conns") {
		config.MaxConns = connections
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	config.PingTimeout = cmp.Or(config.PingTimeout, config.ConnConfig.ConnectTimeout)
	parameters := config.ConnConfig.RuntimeParams
	for _, name := range othersOwnParameters {
		delete(parameters, name)
	}
	parameters["client_encoding"] = "UTF8"
	parameters["application_name"] = cmp.Or(parameters["application_name"], "analyst")
	return config, nil
}

// othersOwnParameters tune another client's pool or sockets, and the server would refuse them. None bears on security.
var othersOwnParameters = []string{
	"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "sslcompression", // libpq
	"fallback_application_name",
	"pgbouncer", "connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size", // Prisma
	"prepareThreshold", "tcpKeepAlive", "reWriteBatchedInserts", "loginTimeout", "socketTimeout", // JDBC
	"pool", "encoding", "supa", "uselibpqcompat", // Rails, Supabase and node-postgres
}

func standardise(text string) (string, error) {
	if IsKeywords(text) {
		return text, nil
	}
	if !slices.Contains(Schemes, dburl.Scheme(text)) {
		return "", errors.New("not a PostgreSQL URL: write " + ExampleURL)
	}
	parsed, err := dburl.Parse(text)
	if err != nil {
		return "", err
	}
	var kept []dburl.Parameter
	for _, parameter := range parsed.Parameters {
		if name, value := translate(parameter.Name, parameter.Value); name != "" {
			kept = append(kept, dburl.Parameter{Name: name, Value: value})
		}
	}
	parsed.Parameters = kept
	return parsed.Encoded(), nil
}

// translate gives the driver's spelling of another client's parameter, or no name for one that asks for nothing.
func translate(name, value string) (string, string) {
	switch {
	case name == "schema" && value == "public", name == "gssencmode" && value != "require":
		return "", ""
	case name == "schema":
		return "search_path", pgx.Identifier{value}.Sanitize()
	case name == "currentSchema":
		return "search_path", value
	case name == "ApplicationName":
		return "application_name", value
	case name == "connectTimeout":
		return "connect_timeout", value
	case name == "channelBinding":
		return "channel_binding", value
	case name == "ssl" && value == "false":
		return "sslmode", "disable"
	case name == "ssl" && value != "true": // asyncpg gives it the values of sslmode.
		return "sslmode", value
	case name == "sslmode" && value == "no-verify":
		return "sslmode", "require"
	}
	return name, value
}

// describeParseError keeps the driver's reason, without the connection string that it quotes.
func describeParseError(err error) error {
	failure, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return errors.New("not a valid PostgreSQL URL: write " + ExampleURL)
	}
	failure.ConnString = ""
	reason := strings.TrimPrefix(failure.Error(), "cannot parse ``: ")
	switch {
	case strings.HasPrefix(reason, "failed to parse as"): // The rest would quote a piece of it.
		return errors.New("not a valid connection string: write " + ExampleURL + ", or NAME='VALUE' pairs")
	case strings.Contains(reason, "CA file"), strings.Contains(reason, "CA to cert pool"):
		return fmt.Errorf("sslrootcert must name a PEM file of certificates: %w", failure.Unwrap())
	case strings.Contains(reason, "sslmode is invalid"):
		return errors.New("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")
	}
	return errors.New(reason)
}
