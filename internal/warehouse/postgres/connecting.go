package postgres

import (
	"context"
	"crypto/x509"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"analyst"
	"analyst/internal/neterr"
	"analyst/internal/warehouse"
)

// classifyConnectError tells a mistake, which waiting cannot cure, from an outage.
func (w *Warehouse) classifyConnectError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if analyst.CodeOf(err) != "" {
		return err
	}
	attempts := attemptsIn(err)
	var refusal *pgconn.PgError
	for _, attempt := range attempts {
		answer, answered := errors.AsType[*pgconn.PgError](attempt)
		switch {
		case !answered:
		case mayPass(answer):
			return w.config.Unavailable(w.quote(answer))
		case refusal == nil || answer.Code == pgerrcode.InvalidPassword:
			refusal = answer
		}
	}
	if refusal != nil {
		return w.config.LoginRefused(w.explain(refusal))
	}

	config := w.pool.Config().ConnConfig
	needsTLS := config.TLSConfig != nil &&
		!slices.ContainsFunc(config.Fallbacks, func(other *pgconn.FallbackConfig) bool { return other.TLSConfig == nil })
	for _, attempt := range attempts {
		if mistake := tlsMistake(attempt); mistake != "" && needsTLS {
			return w.config.LoginRefused(mistake)
		}
		if mistake := protocolMistake(attempt); mistake != "" {
			return w.config.LoginRefused(mistake)
		}
	}
	outage := w.config.Unavailable(neterr.Cause(attempts[len(attempts)-1]))
	outage.Unreachable = true
	return outage
}

// attemptsIn parts the driver's error. It tries each address, and may try each with and without TLS.
func attemptsIn(err error) []error {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) && len(joined.Unwrap()) > 0 {
		return joined.Unwrap()
	}
	return []error{err}
}

// passingWords are needed since poolers and proxies give all their errors one code, such as 08P01 or XX000.
var passingWords = regexp.MustCompile(`(?i)too many|max\w* ?client|no more connections|time(d )?_?out|try again|` +
	`(cannot|can't|could not|couldn't|failed to) connect|has been failing|conn crashed|shutting down|control plane`)

func mayPass(answer *pgconn.PgError) bool {
	switch code := answer.Code; {
	case code == pgerrcode.ProtocolViolation, code == pgerrcode.SQLServerRejectedEstablishmentOfSQLConnection,
		pgerrcode.IsInternalError(code):
		return passingWords.MatchString(answer.Message) && !strings.HasPrefix(answer.Message, "unsupported startup")
	default:
		return pgerrcode.IsConnectionException(code) || pgerrcode.IsOperatorIntervention(code) ||
			pgerrcode.IsInsufficientResources(code) || pgerrcode.IsSystemError(code) ||
			pgerrcode.IsTransactionRollback(code) || code == pgerrcode.LockNotAvailable
	}
}

var unknownTenant = regexp.MustCompile(`(?i)tenant.*not found|no tenant identifier`)

func (w *Warehouse) explain(refusal *pgconn.PgError) string {
	switch {
	case refusal.Code == pgerrcode.InvalidPassword, strings.Contains(refusal.Message, "authentication failed"):
		return "authentication failed; check the user and password in its URL, and the server's pg_hba.conf"
	case refusal.Code == pgerrcode.InvalidCatalogName, strings.HasPrefix(refusal.Message, "no such database"):
		return "the database in its URL does not exist"
	case refusal.Code == pgerrcode.UndefinedObject:
		return "its URL has a parameter that the server does not know: " + w.quote(refusal)
	case unknownTenant.MatchString(refusal.Message):
		return w.quote(refusal) + "; Supabase's pooler wants the user as ROLE.PROJECT_REF, and the project's own host"
	case strings.HasSuffix(refusal.Message, "no encryption"):
		return w.quote(refusal) + "; if it wants TLS, put sslmode=require in its URL"
	}
	return w.quote(refusal)
}

// quote gives the server's words without the login's name, since users see them.
func (w *Warehouse) quote(answer *pgconn.PgError) string {
	config := w.pool.Config().ConnConfig
	role, _, _ := strings.Cut(config.User, ".") // A pooler takes what follows for a tenant.
	login := regexp.MustCompile(`(^|\W)(?:` + quoteAny(config.User, role, config.Password) + `)($|\W)`)
	words := login.ReplaceAllString(strings.TrimSpace(answer.Message+" "+answer.Detail), "${1}[secret]${2}")
	return analyst.Clip(analyst.Storable(words), warehouse.MaxMessageBytes) + " (SQLSTATE " + answer.Code + ")"
}

// quoteAny is a pattern for any of the texts that are not empty.
func quoteAny(texts ...string) string {
	var patterns []string
	for _, text := range texts {
		if text != "" {
			patterns = append(patterns, regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD")))
		}
	}
	return strings.Join(patterns, "|")
}

// tlsMistake is empty for any other failure.
func tlsMistake(err error) string {
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return unknown.Error() + "; name the authority's file with sslrootcert in its URL"
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return mismatch.Error() + "; use a host name that the certificate has"
	}
	text := err.Error()
	if strings.Contains(text, "server refused TLS") {
		return "the server does not speak TLS, which the sslmode in its URL demands"
	}
	return tlsWords.FindString(text)
}

var (
	tlsWords      = regexp.MustCompile(`\b(x509|tls): .*`)
	demandsNotMet = regexp.MustCompile(
		`(channel binding|require_auth|sslcertmode) check failed: .*|channel binding required.*`)
)

// protocolMistake is empty for any other failure.
func protocolMistake(err error) string {
	_, tooLong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	if tooLong || strings.Contains(err.Error(), "unknown message type") {
		return "what answers there does not speak PostgreSQL; check the host and port in its URL"
	}
	return demandsNotMet.FindString(err.Error())
}
