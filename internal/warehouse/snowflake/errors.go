package snowflake

import (
	"errors"
	"fmt"
	"regexp"

	client "github.com/snowflakedb/gosnowflake/v2"

	"analyst"
	"analyst/internal/warehouse/remote"
)

// Snowflake's numbers for errors. The client's own are between 260,000 and 280,000.
const (
	statementTimeout = 630
	wrongPassword    = 390100
	// An error between these is the session's, as when it has expired.
	firstOfLogins, lastOfLogins = 390000, 399999
)

// complaintIn returns the server's own answer, if the error is one. The client's errors have arguments, with the URL.
func complaintIn(err error) *client.SnowflakeError {
	if answer, ok := errors.AsType[*client.SnowflakeError](err); ok && len(answer.MessageArgs) == 0 {
		return answer
	}
	return nil
}

// isBeyondTheEmulator holds for its complaint about one of our own statements.
func (e *engine) isBeyondTheEmulator(err error) bool { return e.emulated && complaintIn(err) != nil }

// gaveUp matches the client's words for a server that kept failing.
var gaveUp = regexp.MustCompile(`HTTP Status: (\d+)\. Hanging`)

// Classify implements remote.Engine.
func (e *engine) Classify(err error, connecting bool) error {
	if answer := complaintIn(err); answer != nil {
		return e.classifyComplaint(answer, connecting)
	}
	if status := gaveUp.FindStringSubmatch(err.Error()); status != nil {
		return e.config.Unavailable("it answered with HTTP status " + status[1])
	}

	own, ok := errors.AsType[*client.SnowflakeError](err)
	switch {
	case !ok:
		return nil
	case connecting && own.Number != client.ErrCodeServiceUnavailable && own.Number != client.ErrFailedToPostQuery:
		return e.config.LoginRefused(
			fmt.Sprintf("check the account in its URL, and its network policy (error %d)", own.Number))
	}
	return e.config.Unavailable(fmt.Sprintf("a request failed (error %d)", own.Number))
}

func (e *engine) classifyComplaint(answer *client.SnowflakeError, connecting bool) error {
	code := fmt.Sprintf("error %06d", answer.Number)
	isOfTheSession := answer.Number >= firstOfLogins && answer.Number <= lastOfLogins
	switch {
	case isOfTheSession && answer.SQLState != client.SQLStateConnectionRejected:
		return e.config.Unavailable("its session has ended (" + code + ")")
	case connecting:
		return e.config.LoginRefused(analyst.Clip(answer.Message, 300) + " (" + code + ")")
	case answer.Number == statementTimeout:
		return e.config.TimedOut("the statement ran too long")
	}
	return remote.Complaint(answer.Message, code)
}
