package trino

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize"
	client "github.com/trinodb/trino-go-client/trino"

	"analyst"
	"analyst/internal/warehouse/remote"
)

// passing are the errors of a cluster that is starting, full or losing nodes. Others of a connector's are left to
// the statement's author, who may read another table.
var passing = []string{
	"SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE", "QUERY_QUEUE_FULL", "CLUSTER_OUT_OF_MEMORY",
	"GENERIC_INSUFFICIENT_RESOURCES", "REMOTE_HOST_GONE", "REMOTE_TASK_ERROR", "REMOTE_TASK_MISMATCH",
	"TOO_MANY_REQUESTS_FAILED", "PAGE_TRANSPORT_ERROR", "PAGE_TRANSPORT_TIMEOUT", "UNKNOWN_TRANSACTION",
}

func complaintIn(err error) *client.ErrTrino {
	complaint, _ := errors.AsType[*client.ErrTrino](err)
	return complaint
}

func describe(complaint *client.ErrTrino) string {
	const shownBytes = 200
	return analyst.Clip(complaint.Message, shownBytes) + " (" + complaint.ErrorName + ")"
}

// Classify implements remote.Engine.
func (e *engine) Classify(err error, connecting bool) error {
	if complaint := complaintIn(err); complaint != nil {
		return e.classifyComplaint(complaint, connecting)
	}
	if errors.Is(err, client.ErrQueryCancelled) {
		return remote.Complaint("the statement was cancelled on the server", "USER_CANCELED")
	}

	failed, ok := errors.AsType[*client.ErrQueryFailed](err)
	if !ok || failed.StatusCode == 0 {
		return nil
	}
	switch status := failed.StatusCode; {
	case status == http.StatusUnauthorized:
		return e.config.LoginRefused("authentication failed; check the user, and the password or token, in its URL")
	case status == http.StatusForbidden:
		return e.config.LoginRefused("the server forbids it; if it wants TLS, put ssl=true in its URL")
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, !connecting:
		return e.config.Unavailable(fmt.Sprint("it answered with HTTP status ", status))
	}
	return nil
}

func (e *engine) classifyComplaint(complaint *client.ErrTrino, connecting bool) error {
	switch name := complaint.ErrorName; {
	case slices.Contains(passing, name):
		return e.config.Unavailable(describe(complaint))
	case connecting:
		return e.config.LoginRefused(describe(complaint))
	case name == "READ_ONLY_VIOLATION":
		return analyst.Errorf(analyst.CodeQueryRefused, "only reading is allowed: %s", complaint.Message)
	case name == "EXCEEDED_TIME_LIMIT":
		return e.config.TimedOut("the statement ran too long")
	case name == "EXCEEDED_SCAN_LIMIT":
		return analyst.Errorf(analyst.CodeQueryFailed, "the statement scans more than the limit of %s; "+
			"filter on a partition column, or select fewer columns", humanize.Bytes(e.maxScan))
	}
	return remote.Complaint(complaint.Message, complaint.ErrorName)
}
