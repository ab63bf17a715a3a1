// Package neterr words network failures for users.
package neterr

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"syscall"
)

// Cause says what went wrong without the address, login or URL that the error itself may hold.
func Cause(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name was not found"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its TLS certificate is not trusted"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		return "it did not answer in time"
	}
	if text := err.Error(); strings.Contains(text, "refused TLS") || strings.Contains(text, "HTTP response to HTTPS") {
		return "it does not speak TLS"
	}
	return "the connection was lost"
}

// Unreachable reports whether a connection could not be made at all.
func Unreachable(err error) bool {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return true
	}
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}
