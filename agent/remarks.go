package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"analyst"
)

type remarkKind string

const (
	remarkWrapUp   remarkKind = "wrap_up"
	remarkEmpty    remarkKind = "empty"
	remarkUntraced remarkKind = "untraced"
	remarkSlip     remarkKind = "slip"
)

// maxSameCall is how often the very same call may be made before the model is taken to be stuck.
const maxSameCall = 3

// maxSlips is how many replies in a row may be calls that the model's server refuses.
const maxSlips = 3

// remark is something that the loop tells the model. The user is shown its reason.
type remark struct {
	kind         remarkKind
	reason, told string
}

func (r *run) remark(ctx context.Context, m remark) error {
	return r.save(ctx, step{analyst.Step{Kind: analyst.StepRemark, Text: m.reason}, transcript{Told: m.told, Remark: m.kind}})
}

// remarked returns the step in which a kind of remark was made, or nil. Only a slip's is made more than once.
func (r *run) remarked(kind remarkKind) *step {
	for i := range r.steps {
		if r.steps[i].Remark == kind {
			return &r.steps[i]
		}
	}
	return nil
}

// remarkDue returns what the model must be told before it is asked again, or nil.
func (r *run) remarkDue(ctx context.Context) *remark {
	if r.canMendSlip() {
		return new(r.slipRemark())
	}
	if r.remarked(remarkWrapUp) != nil {
		return nil
	}
	reason := r.limitReached()
	reply := r.last().Reply
	if reply != nil && reply.Slip != "" && reason == "" {
		reason = fmt.Sprintf("the model's server refused %d of its calls in a row (%s)", maxSlips, reply.Slip)
	}
	if silent := reply != nil && !reply.GoesOn && reply.Text == ""; silent && reason == "" {
		if r.remarked(remarkEmpty) == nil {
			return &remark{remarkEmpty, "The model's reply was empty.", "Your reply was empty. Call a tool, or answer the question."}
		}
		reason = "the model's replies were empty"
	}
	if reason == "" {
		return r.untracedRemark(ctx)
	}
	return new(wrapUp(reason))
}

// canMendSlip holds after a slip that the model is to be told of. After the demand for an answer, only one is.
func (r *run) canMendSlip() bool {
	slips := 0
	for _, s := range slices.Backward(r.steps) {
		if s.Reply != nil && s.Reply.Slip != "" {
			slips++
		} else if s.Reply != nil || s.Remark == remarkWrapUp {
			break
		}
	}
	switch {
	case slips == 0 || r.last().Reply == nil:
		return false
	case r.remarked(remarkWrapUp) != nil:
		return slips == 1
	}
	return slips < maxSlips && r.limitReached() == ""
}

func (r *run) slipRemark() remark {
	slip, next := r.last().Reply.Slip, "Make the call again as the tool describes it, or answer the question."
	if r.remarked(remarkWrapUp) != nil {
		next = "No tool can be called now. Answer in plain text."
	}
	told := "Your last reply was refused: " + slip + "\n" + next
	return remark{remarkSlip, "The model's call was refused: " + slip, told}
}

func wrapUp(reason string) remark {
	return remark{remarkWrapUp, "The investigation stopped early: " + reason + ".",
		"Stop here: " + reason + ". Call no more tools. Answer with what you have found, and say what you tried and what is still unknown."}
}

// timeLeft is what the steps have left of the limit on running.
func (r *run) timeLeft() time.Duration {
	left := r.Limits.Running
	for _, s := range r.steps {
		left -= time.Duration(s.DurationMS) * time.Millisecond
	}
	return left
}

func (r *run) outOfTime() string {
	return fmt.Sprintf("it reached the limit of %s of running", r.Limits.Running)
}

// limitReached names the limit that the steps have reached, if any. It keeps one model call for the answer.
func (r *run) limitReached() string {
	var usage analyst.Usage
	made := map[string]int{}
	for _, s := range r.steps {
		usage = usage.Plus(s.Usage)
		inReply := map[string]bool{}
		for _, call := range s.Calls {
			encoded, _ := json.Marshal(call) // It came from JSON.
			inReply[analyst.OneLine(string(encoded))] = true
		}
		for call := range inReply {
			if made[call]++; made[call] == maxSameCall {
				return fmt.Sprintf("the same call was made %d times", maxSameCall)
			}
		}
	}
	switch {
	case usage.ModelCalls >= r.Limits.ModelCalls-1:
		return fmt.Sprintf("it reached the limit of %d model calls", r.Limits.ModelCalls)
	case r.timeLeft() <= 0:
		return r.outOfTime()
	case r.heldBytes >= r.Limits.Bytes:
		return fmt.Sprintf("its results reached the limit of %d MiB", r.Limits.Bytes>>20)
	case usage.InputTokens+usage.OutputTokens >= r.Limits.Tokens:
		return fmt.Sprintf("it reached the limit of %d tokens", r.Limits.Tokens)
	}
	return ""
}
