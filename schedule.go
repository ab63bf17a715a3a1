package analyst

import (
	"slices"
	"strings"
	"time"
)

// PeriodUnits are those of a LatestPeriod. A week starts on Monday.
var PeriodUnits = []string{"day", "week", "month", "quarter", "year"}

const maxPeriodUnits = 1000

// Ask is what a schedule submits at each run.
type Ask struct {
	Question string `json:"question,omitempty" doc:"Asked in a new session each time."`
	SQL      string `json:"sql,omitempty"`
	Computation
	Period *LatestPeriod `json:"period,omitempty" doc:"Replaces a metric query's start and end at each run."`
}

// LatestPeriod is the last few days, weeks and so on that are complete.
type LatestPeriod struct {
	Last int    `json:"last"`
	Unit string `json:"unit" enum:"day,week,month,quarter,year"`
}

// Validate checks what can be checked without a warehouse.
func (a Ask) Validate() error {
	switch {
	case a.Question+a.SQL == "" && !a.IsSet(), a.Question != "" && a.SQL != "", a.Question+a.SQL != "" && a.IsSet():
		return Errorf(CodeInvalid, "ask takes exactly one of question, sql, metric_query and scan")
	case a.Period != nil && a.MetricQuery == nil:
		return Errorf(CodeInvalid, "period goes with a metric_query")
	case a.Period != nil && !slices.Contains(PeriodUnits, a.Period.Unit):
		return Errorf(CodeInvalid, "a period's unit is one of %s", strings.Join(PeriodUnits, ", "))
	case a.Period != nil && (a.Period.Last < 1 || a.Period.Last > maxPeriodUnits):
		return Errorf(CodeInvalid, "a period is the last 1 to %d of its unit", maxPeriodUnits)
	case a.IsSet():
		return a.Computation.Validate()
	case a.SQL != "":
		return ValidateText("sql", a.SQL, MaxSQLBytes)
	}
	return ValidateText("question", a.Question, MaxQuestionBytes)
}

// Schedule asks the same thing again and again, in its owner's name. One that asks for a scan is a monitor.
type Schedule struct {
	ID       string   `json:"id"`
	Owner    Identity `json:"-"`
	Name     string   `json:"name"`
	Cron     string   `json:"cron"`
	Timezone string   `json:"timezone"`
	Ask      Ask      `json:"ask"`
	To       []string `json:"to" doc:"Names of destinations."`

	Paused        bool       `json:"paused"`
	PausedBecause string     `json:"paused_because,omitempty" doc:"Set unless its owner paused it."`
	NextRunAt     *time.Time `json:"next_run_at" doc:"Null while it is paused."`
	Failures      int        `json:"failures" doc:"How many of its latest runs have failed in a row."`
	CreatedAt     time.Time  `json:"created_at"`
}

// Run is an investigation that a schedule started.
type Run struct {
	InvestigationID string     `json:"investigation_id"`
	SessionID       string     `json:"session_id"`
	Tick            *time.Time `json:"tick" doc:"The time that it was due. Null if it was started by hand."`
	Status          Status     `json:"status" enum:"queued,running,succeeded,failed,cancelled"`
	WaitingFor      string     `json:"waiting_for,omitempty"`
	Error           *Error     `json:"error"`
	NewFindings     *int       `json:"new_findings,omitempty" doc:"For a monitor, the runs of anomalies that were new."`
	Deliveries      []Delivery `json:"deliveries"`
	CreatedAt       time.Time  `json:"created_at"`
}

// DeliveryStatus is where a delivery stands.
type DeliveryStatus string

// A delivery is withheld if its owner is no longer active, or no longer sends to its destination.
const (
	DeliveryPending   DeliveryStatus = "pending"
	DeliveryDelivered DeliveryStatus = "delivered"
	DeliveryFailed    DeliveryStatus = "failed"
	DeliveryWithheld  DeliveryStatus = "withheld"
)

// Delivery is one run on its way to one destination.
type Delivery struct {
	ID            string         `json:"id" doc:"The same at every attempt: a webhook's webhook-id."`
	Destination   string         `json:"destination"`
	Status        DeliveryStatus `json:"status" enum:"pending,delivered,failed,withheld"`
	Attempts      int            `json:"attempts"`
	Error         string         `json:"error,omitempty" doc:"Why the last attempt failed."`
	NextAttemptAt *time.Time     `json:"next_attempt_at,omitempty"`
	EndedAt       *time.Time     `json:"ended_at,omitempty"`
}

// Finding names the run of anomalies that this one belongs to. A monitor reports each finding once.
func (a Anomaly) Finding() string { return string(a.Kind) + " " + a.Since }

// Person is a user of a warehouse, as its admins see them.
type Person struct {
	Team      string `json:"team"`
	User      string `json:"user"`
	Email     string `json:"email,omitempty" doc:"Set if the issuer has verified one."`
	Schedules int    `json:"schedules" doc:"Those that are not paused."`
	Disabled  bool   `json:"disabled"`
	Active    bool   `json:"active" doc:"Not disabled, and with a live key or a sign-in within 30 days."`
}

// ScheduleBacklog is the scheduled work that is behind.
type ScheduleBacklog struct {
	// Late is how long the longest-waiting tick has been due.
	Late time.Duration
	// Pending counts deliveries, and OldestPending is the age of the first.
	Pending       int
	OldestPending time.Duration
}
