package warehouse

import (
	"errors"
	"fmt"

	"analyst"
	"analyst/internal/budget"
)

// MaxMessageBytes bounds a message of the warehouse's, which can quote a whole cell.
const MaxMessageBytes = 1000

// ErrRowTooLarge fails a query of which not even one row can be kept.
var ErrRowTooLarge = analyst.Errorf(analyst.CodeQueryFailed,
	"one row is larger than the limit of %d MiB; select less of its large values", analyst.MaxKeptBytes>>20)

var errTooSlow = errors.New("filter or aggregate earlier")

// TimedOut fails a query that ran for longer than it may.
func (c Config) TimedOut(reason string) error {
	failure := analyst.Errorf(analyst.CodeQueryFailed, "%s (the limit is %s)", reason, c.Timeout)
	return fmt.Errorf("%w; %w", failure, errTooSlow)
}

// Unavailable is a failure of the warehouse that waiting may mend.
func (c Config) Unavailable(reason string) *analyst.Outage {
	return &analyst.Outage{
		Cause: analyst.Errorf(analyst.CodeWarehouseUnavailable, "warehouse %q is unavailable: %s", c.Name, reason),
	}
}

// LoginRefused is a failure that only an operator can mend.
func (c Config) LoginRefused(reason string) error {
	return analyst.Errorf(analyst.CodeWarehouseLoginRefused, "the login to warehouse %q is refused: %s", c.Name, reason)
}

// Record puts an error that is the statement's own fault into its query, and returns any other.
func Record(query analyst.Query, err error) (analyst.Query, error) {
	code := analyst.CodeOf(err)
	if code != analyst.CodeQueryFailed && code != analyst.CodeQueryRefused {
		return query, err
	}
	query.Error = &analyst.Error{Code: code, Message: analyst.Storable(err.Error())}
	query.TimedOut = errors.Is(err, errTooSlow)
	return query, nil
}

// IsClassified reports whether a driver is to pass an error on as it is.
func IsClassified(err error) bool {
	return err == nil || analyst.CodeOf(err) != "" || errors.Is(err, budget.ErrNoRoom)
}
