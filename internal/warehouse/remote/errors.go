package remote

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/neterr"
	"analyst/internal/warehouse"
)

// MaxReplyBytes bounds what a client library is let read in one piece, before any row of it can be counted.
const MaxReplyBytes = 64 << 20

var (
	// ErrTooLarge fails a statement whose server sends more than MaxReplyBytes at once.
	ErrTooLarge = analyst.Errorf(analyst.CodeQueryFailed,
		"the rows are far larger than the limit of %d MiB; select less of their large values", analyst.MaxKeptBytes>>20)
	// ErrNoAnswer says that a statement outlasted its deadline because the server had stopped answering.
	ErrNoAnswer = errors.New("it did not answer in time")
)

// Complaint is a server's, about a statement.
func Complaint(message, code string) error {
	return analyst.Errorf(analyst.CodeQueryFailed, "%s\n%s", analyst.Clip(message, warehouse.MaxMessageBytes), code)
}

// CatalogError words a failure of one of the statements that read a catalog.
func CatalogError(err error) error {
	if analyst.CodeOf(err) == analyst.CodeQueryFailed {
		return analyst.Errorf(analyst.CodeQueryFailed, "the warehouse's catalog could not be read: %v", err)
	}
	return err
}

func isTheServers(err error) bool {
	code := analyst.CodeOf(err)
	return code == analyst.CodeWarehouseUnavailable || code == analyst.CodeWarehouseLoginRefused
}

func (p *Pool) failure(ctx context.Context, err error, connecting bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err = p.classify(err, connecting)
	if isTheServers(err) {
		p.forget()
	}
	return err
}

func (p *Pool) classify(err error, connecting bool) error {
	switch {
	case errors.Is(err, ErrNoAnswer):
		return p.config.Unavailable(ErrNoAnswer.Error())
	case errors.Is(err, ErrTooLarge):
		return ErrTooLarge // Without the library's words around it.
	case warehouse.IsClassified(err):
		return err
	}
	if known := p.engine.Classify(err, connecting); known != nil {
		return known
	}

	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return p.config.LoginRefused(untrusted.Err.Error() + "; name its authority's file with sslrootcert in the URL")
	}
	switch {
	case strings.Contains(err.Error(), "HTTP response to HTTPS"):
		return p.config.LoginRefused("the server does not speak TLS, which its URL demands")
	case isOfTheNetwork(err):
		outage := p.config.Unavailable(neterr.Cause(err))
		outage.Unreachable = neterr.Unreachable(err)
		outage.Interrupted = !connecting && !outage.Unreachable
		return outage
	case connecting:
		return p.config.LoginRefused("what answers there is not that kind of server; check its URL's host and port")
	}
	return Complaint("the result could not be read: "+err.Error(), "Cast its unusual columns to text.")
}

func isOfTheNetwork(err error) bool {
	_, isNet := errors.AsType[net.Error](err)
	lost := []error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone}
	return isNet || slices.ContainsFunc(lost, func(other error) bool { return errors.Is(err, other) })
}
