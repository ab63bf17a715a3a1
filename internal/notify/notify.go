// Package notify sends what scheduled runs have left in the outbox to the destinations that an operator has named.
// Each kind of destination is a Sender, in a package below this one.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"analyst"
)

// Sender makes one attempt at one delivery, within ctx's deadline. It returns nil once the other side has accepted
// the message. It need not retry: every error but a permanent Failure is tried again, under the same Message.ID.
type Sender interface {
	Send(ctx context.Context, to Destination, message Message) error
}

// Message is all that may leave a scheduled run.
type Message struct {
	// ID is the delivery's, and the same at every attempt.
	ID                       string
	ScheduleID, ScheduleName string
	InvestigationID          string
	EndedAt                  time.Time
	// URL opens the run for its owner. It is empty unless ANALYST_PUBLIC_URL is set.
	URL string

	// Answer may be that of a run that failed. Large results in it are abridged, and Rows has them whole.
	Answer analyst.Excerpt
	Rows   analyst.RowSource
	// PNG draws one of the answer's charts.
	PNG func(context.Context, analyst.Chart) ([]byte, error)

	// NewAnomalies are those of a monitor's that it has not reported before.
	NewAnomalies []analyst.Anomaly
	// News names them in plain text, if the answer leads with another.
	News string
	// Paused is a sentence, if this run's failure has paused the schedule.
	Paused string

	// Reached is that of the last Failure which had one.
	Reached []string
}

// Notice is plain text that every form must show before the answer. It may be empty.
func (m Message) Notice() string { return cmp.Or(m.Paused, m.News) }

// Title is one line of plain text, for a subject or a heading.
func (m Message) Title() string {
	switch {
	case m.Paused != "":
		return "Paused: " + m.ScheduleName
	case m.Answer.Error != nil:
		return "Failed: " + m.ScheduleName
	}
	return m.ScheduleName
}

// Failure is an attempt that did not succeed. The schedule's owner reads its Reason, which must hold no address and
// no secret. Of any other error, they are told only that there was one.
type Failure struct {
	Reason string
	// Permanent ends the delivery, since the same message would be refused again.
	Permanent bool
	// RetryAfter is the least wait that the other side asked for.
	RetryAfter time.Duration
	// Reached are those of a destination's recipients who have the message by now, though others do not.
	Reached []string
}

func (f *Failure) Error() string { return f.Reason }

// Permanent returns a failure that is not tried again.
func Permanent(format string, args ...any) *Failure {
	return &Failure{Reason: fmt.Sprintf(format, args...), Permanent: true}
}

// Temporary returns a failure that is tried again, and no sooner than retryAfter, which may be 0.
func Temporary(retryAfter time.Duration, format string, args ...any) *Failure {
	return &Failure{Reason: fmt.Sprintf(format, args...), RetryAfter: retryAfter}
}
