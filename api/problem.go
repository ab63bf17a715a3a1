package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/store"
)

const problemType = "application/problem+json"

// Problem is an error as RFC 9457 describes it, with a stable code.
type Problem struct {
	Type   string       `json:"type"`
	Title  string       `json:"title"`
	Status int          `json:"status"`
	Detail string       `json:"detail"`
	Code   analyst.Code `json:"code"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return problemType }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	if p.Code == analyst.CodeBudgetSpent {
		wait := time.Until(analyst.NextBudgetDay(time.Now()))
		return http.Header{"Retry-After": {fmt.Sprintf("%.0f", math.Ceil(wait.Seconds()))}}
	}
	switch p.Status {
	case http.StatusUnauthorized:
		return http.Header{"WWW-Authenticate": {"Bearer"}}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return http.Header{"Retry-After": {"5"}}
	}
	return nil
}

// statuses is the one place where codes meet HTTP.
var statuses = map[analyst.Code]int{
	analyst.CodeInvalid:             http.StatusUnprocessableEntity,
	analyst.CodeUnauthorized:        http.StatusUnauthorized,
	analyst.CodeForbidden:           http.StatusForbidden,
	analyst.CodeNotFound:            http.StatusNotFound,
	analyst.CodeIdempotencyConflict: http.StatusConflict,
	analyst.CodeTruncated:           http.StatusConflict,
	analyst.CodeQueryRefused:        http.StatusUnprocessableEntity,
	analyst.CodeQueryFailed:         http.StatusUnprocessableEntity,
	analyst.CodeTooLarge:            http.StatusRequestEntityTooLarge,
	analyst.CodeTooManyQueued:       http.StatusTooManyRequests,
	analyst.CodeTooManyStreams:      http.StatusTooManyRequests,
	analyst.CodeBudgetSpent:         http.StatusTooManyRequests,
	analyst.CodeTooManyMemories:     http.StatusConflict,
	analyst.CodeInternal:            http.StatusInternalServerError,
}

func newProblem(status int, code analyst.Code, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Code: code}
}

// problemFor logs what is not the caller's fault, and shows the caller none of its internals.
func (s *Server) problemFor(ctx context.Context, operation string, err error) *Problem {
	coded, ok := errors.AsType[*analyst.Error](err)
	switch {
	case ok:
	case store.IsOutage(err):
		coded = analyst.Errorf(analyst.CodeUnavailable, "the service's database is unavailable; try again")
	default:
		coded = analyst.Errorf(analyst.CodeInternal, "an internal error occurred; the API's log has it")
	}
	status, known := statuses[coded.Code]
	if !known {
		status = http.StatusServiceUnavailable
	}
	if status >= http.StatusInternalServerError && ctx.Err() == nil {
		s.Log.Error("a request failed", zap.String("operation", operation), zap.Error(err))
	}
	return newProblem(status, coded.Code, coded.Message)
}

func writeProblem(w http.ResponseWriter, problem *Problem) {
	for name, values := range problem.GetHeaders() {
		w.Header().Set(name, cmp.Or(w.Header().Get(name), values[0]))
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // The client has gone.
}

// Huma's own errors, about malformed requests, take our shape. It offers only a package variable for that.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		var details []string
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				details = append(details, analyst.Clip(detail.Location+": "+detail.Message, 200)) // Without the value, which may be huge.
			}
		}
		if len(details) > 0 {
			message = strings.Join(details[:min(5, len(details))], "; ")
		}
		switch {
		case status == http.StatusRequestEntityTooLarge:
			return newProblem(status, analyst.CodeTooLarge, fmt.Sprintf("the body is larger than the limit of %d bytes", maxBodyBytes))
		case status == http.StatusUnsupportedMediaType:
			return newProblem(status, analyst.CodeInvalid, "send the body as JSON, with Content-Type: application/json")
		case status >= http.StatusInternalServerError:
			return newProblem(status, analyst.CodeInternal, message)
		}
		return newProblem(status, analyst.CodeInvalid, message)
	}
}
