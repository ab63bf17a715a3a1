package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"analyst"
	"analyst/internal/budget"
)

// run is one attempt's pass through the loop.
type run struct {
	*Agent
	job   Job
	steps []step
	// lastSaved is when the running time of the next step began.
	lastSaved time.Time
	// heldBytes is the memory that the steps take.
	heldBytes int64
	checked   *checkedAnswer
}

// step is a saved step with its transcript decoded.
type step struct {
	analyst.Step
	transcript
}

// transcript is the model's side of a step. It is stored, so its JSON must stay readable.
type transcript struct {
	// Told is what the model is told: the briefing, a tool's result or a remark.
	Told  string `json:"told,omitempty"`
	Reply *Reply `json:"reply,omitempty"`
	// shortening is how far the request had to shrink to get this reply.
	shortening
	// Faults are the tables and charts that a reply asked for in vain.
	Faults []string `json:"faults,omitempty"`
	// ReviewedSQL is the statement that a briefing has found for the question.
	ReviewedSQL string `json:"reviewed_sql,omitempty"`
	// HasMetrics says that a briefing found compiled metrics, so that their tools are offered.
	HasMetrics bool `json:"has_metrics,omitempty"`
	// Remark is the kind of a remark.
	Remark remarkKind `json:"remark,omitempty"`
}

func resume(a *Agent, job Job) (*run, error) {
	r := &run{Agent: a, job: job, lastSaved: a.Now()}
	for _, saved := range job.Steps {
		s := step{Step: saved}
		if err := json.Unmarshal(saved.Transcript, &s.transcript); err != nil {
			return nil, fmt.Errorf("decode step %d: %w", saved.Number, err)
		}
		r.saved(s)
	}
	return r, nil
}

// seal makes s the next step, ready to be saved.
func (r *run) seal(s step) step {
	s.Number, s.DurationMS = len(r.steps), r.Now().Sub(r.lastSaved).Milliseconds()
	s.Transcript, _ = json.Marshal(s.transcript) // Strings and numbers always encode.
	return s
}

func (r *run) save(ctx context.Context, s step) error {
	s = r.seal(s)
	if err := r.job.Journal.Save(ctx, s.Step); err != nil {
		return err
	}
	r.saved(s)
	return nil
}

func (r *run) saved(s step) {
	s.Step = s.WithoutBulk()
	r.steps = append(r.steps, s)
	r.heldBytes += budget.SizeOf(s)
	r.lastSaved = r.Now()
}

func (r *run) last() step { return r.steps[len(r.steps)-1] }

// lastReply returns the place of the latest reply, or -1.
func (r *run) lastReply() int {
	for i, s := range slices.Backward(r.steps) {
		if s.Reply != nil {
			return i
		}
	}
	return -1
}

// pendingCalls are the latest reply's calls that have no result. Results are saved in the order of the calls.
func (r *run) pendingCalls() []Call {
	i := r.lastReply()
	if i < 0 {
		return nil
	}
	calls := r.steps[i].Reply.Calls
	return calls[min(len(calls), len(r.steps)-1-i):]
}

func (r *run) queries() (queries []*analyst.Query) {
	for _, s := range r.steps {
		if s.Query != nil {
			queries = append(queries, s.Query)
		}
	}
	return queries
}

func (r *run) nextQueryID() string {
	return fmt.Sprintf("q%d", r.job.EarlierQueries+len(r.queries())+1)
}

func (r *run) isPaused() bool {
	select {
	case <-r.job.Pause:
		return true
	default:
		return false
	}
}

// isAnswered holds after a reply that only speaks and need not be checked again, and after any reply to the demand for an answer.
func (r *run) isAnswered(ctx context.Context) bool {
	reply := r.last().Reply
	if reply == nil || r.canMendSlip() {
		return false
	}
	return r.remarked(remarkWrapUp) != nil || reply.isAnswer() && r.untracedRemark(ctx) == nil
}
