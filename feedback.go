package analyst

import "time"

// Verdict is what a user makes of an answer.
type Verdict string

// The verdicts.
const (
	VerdictRight Verdict = "right"
	VerdictWrong Verdict = "wrong"
)

// Feedback is its owner's word on an answer. Giving it shows that answer to the warehouse's admins.
type Feedback struct {
	Verdict  Verdict   `json:"verdict" enum:"right,wrong"`
	Comment  string    `json:"comment"`
	Resolved bool      `json:"resolved" doc:"An admin has dealt with it."`
	GivenAt  time.Time `json:"given_at"`
}

// Review is an answer that has feedback, without its evidence.
type Review struct {
	ID       string `json:"id" doc:"The investigation's."`
	Author   string `json:"author" doc:"Their verified email, or else their user name."`
	Team     string `json:"team"`
	Question string `json:"question"`
	SQL      string `json:"sql,omitempty" doc:"Set instead of the question when SQL was submitted."`
	Computation
	Outcome
	Feedback
}

// ReviewedQuery is SQL that an admin has kept as the answer to its description, on one named warehouse.
type ReviewedQuery struct {
	ID          string    `json:"id"`
	Description string    `json:"description"`
	SQL         string    `json:"sql"`
	Author      string    `json:"author"`
	CreatedAt   time.Time `json:"created_at"`
}
