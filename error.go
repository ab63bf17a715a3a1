package analyst

import (
	"errors"
	"fmt"
	"time"
)

// Code names a kind of failure. Codes are stable; messages are not.
type Code string

// Codes that refuse a request.
const (
	CodeInvalid             Code = "invalid_request"
	CodeUnauthorized        Code = "unauthorized"
	CodeForbidden           Code = "forbidden"
	CodeNotFound            Code = "not_found"
	CodeIdempotencyConflict Code = "idempotency_conflict"
	CodeTruncated           Code = "truncated"
	CodeTooLarge            Code = "too_large"
	CodeTooManyQueued       Code = "too_many_queued"
	CodeTooManyStreams      Code = "too_many_streams"
	CodeTooManyMemories     Code = "too_many_memories"
	CodeBudgetSpent         Code = "budget_spent"
	CodeUnavailable         Code = "unavailable"
	CodeInternal            Code = "internal"
)

// Codes that fail a query or an investigation.
const (
	CodeQueryRefused           Code = "query_refused"
	CodeQueryFailed            Code = "query_failed"
	CodeWarehouseUnavailable   Code = "warehouse_unavailable"
	CodeWarehouseLoginRefused  Code = "warehouse_login_refused"
	CodeWarehouseNotConfigured Code = "warehouse_not_configured"
	CodeModelUnavailable       Code = "model_unavailable"
	CodeModelRejected          Code = "model_rejected"
	CodeModelQuotaExhausted    Code = "model_quota_exhausted"
	CodeModelNotConfigured     Code = "model_not_configured"
	CodeContextOverflow        Code = "context_overflow"
	CodeWorkerLost             Code = "worker_lost"
)

// Error is a failure whose message is fit to show to the user.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// CodeOf returns the code of the Error in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return ""
}

// Outage is a failure of the model or the warehouse that waiting may mend.
type Outage struct {
	Cause *Error
	// RetryAfter is the least wait that the other side asked for.
	RetryAfter time.Duration
	// Unreachable is set when nothing answered at the address.
	Unreachable bool
	// Interrupted is set when the connection broke under a statement, which may have been the cause.
	Interrupted bool
}

func (o *Outage) Error() string { return o.Cause.Message }

func (o *Outage) Unwrap() error { return o.Cause }
