package agent

import (
	"fmt"
	"regexp"
	"slices"

	"analyst"
)

// PromptCutError means that the model's server dropped a part of the prompt, which may have been the question.
type PromptCutError struct {
	// Sign is what gave it away.
	Sign string
}

func (e *PromptCutError) Error() string {
	return "the model's server cut the prompt to fit its context: " + e.Sign +
		"; give it a context of 16,000 tokens or more (Ollama: start it with OLLAMA_CONTEXT_LENGTH=16384)"
}

func (e *PromptCutError) Unwrap() error {
	return analyst.Errorf(analyst.CodeContextOverflow, "%s", e.Error())
}

const (
	// minCountedTokens is the least count of a prompt that is believed. Gateways and test servers make up smaller ones.
	minCountedTokens = 1_000
	// A server that counts less than this share of our estimate has not read it all. Some count roughly, so only
	// one that is known to cut is held to the larger share.
	leastShare        = 0.5
	leastShareIfKnown = 0.75
	// edgeTokens is how near a cut prompt's count is to a power of two: Ollama keeps its context, or half of it.
	edgeTokens = 4
	// countsDifferBy allows a tenth for a gateway that passes requests to servers with different templates.
	countsDifferBy = 10

	usualTokenBytes = 4
	// leastTokenBytes holds for rows of digits and for Chinese.
	leastTokenBytes = 2
)

// checkNotCut compares the server's count of a prompt with what was sent.
func (r *run) checkNotCut(request Request, shortened int, reply Reply) error {
	counted := reply.Usage.InputTokens
	if counted < minCountedTokens {
		return nil
	}
	count := estimator{isExact: reply.CutsSilently}
	share := leastShare
	if reply.CutsSilently {
		share = leastShareIfKnown
	}

	sent := count.request(request)
	switch {
	case float64(counted) < share*float64(sent):
		return &PromptCutError{fmt.Sprintf("it read %d tokens of about %d", counted, sent)}
	case reply.CutsSilently && isAtAnEdge(counted):
		return &PromptCutError{fmt.Sprintf("it stopped reading at %d tokens", counted)}
	case r.hasLostTheBriefing(request, shortened, counted, count):
		return &PromptCutError{fmt.Sprintf("it read %d tokens, too few to include the question", counted)}
	}
	return nil
}

func isAtAnEdge(tokens int) bool {
	edge := 1
	for edge < tokens-edgeTokens {
		edge *= 2
	}
	return tokens >= edge-edgeTokens
}

// hasLostTheBriefing notices a cut of less than half. The turn's first request was read whole, so the server's count
// of it, and our estimate of what has been added since, tell what this one should come to.
func (r *run) hasLostTheBriefing(request Request, shortened, counted int, count estimator) bool {
	i := slices.IndexFunc(r.steps, func(s step) bool { return s.Reply != nil })
	if i < 0 || r.steps[i].Reply.RanTools {
		return false
	}
	if r.steps[i].Usage.InputTokens == counted {
		return false // A count that never changes is made up.
	}
	before := *r
	before.steps = r.steps[:i]
	first, opening := before.request(r.steps[i].Shortened), before.request(shortened)

	dropped := (textBytes(first) - textBytes(opening)) / leastTokenBytes
	expected := r.steps[i].Usage.InputTokens - dropped + count.request(request) - count.request(opening)
	briefing := count.text(opening.Messages[len(opening.Messages)-1].Text)
	return counted < expected-max(briefing/2, expected/countsDifferBy)
}

func textBytes(request Request) (size int) {
	for _, tool := range request.Tools {
		size += len(tool.Description) + len(tool.Parameters)
	}
	for _, message := range request.Messages {
		size += len(message.Text)
	}
	return size
}

// estimator counts tokens, and errs on the low side. It leaves out reasoning, which a server may drop by design.
type estimator struct {
	// isExact says that the server counts with a tokenizer, and never leaves the tools out.
	isExact bool
}

// tokenPiece matches text that tokenizers make one token of, or more.
var tokenPiece = regexp.MustCompile(`[A-Za-z]{1,10}|\d{1,3}|[[:punct:]]+|[[:^ascii:]]{1,4}`)

func (e estimator) text(text string) int {
	pieces := len(tokenPiece.FindAllStringIndex(text, -1))
	if e.isExact {
		return pieces
	}
	return min(pieces, len(text)/usualTokenBytes)
}

func (e estimator) request(request Request) int {
	tokens := e.text(request.Instructions)
	if !request.MustAnswer || e.isExact {
		for _, tool := range request.Tools {
			tokens += e.text(tool.Description) + e.text(string(tool.Parameters))
		}
	}
	for _, message := range request.Messages {
		if message.Call != nil && message.Call.Caller != "" {
			continue // A program reads this result, not the model.
		}
		tokens += e.text(message.Text)
		if message.Reply == nil {
			continue
		}
		tokens += e.text(message.Reply.Text)
		for _, call := range message.Reply.Calls {
			tokens += e.text(call.Arguments)
		}
	}
	return tokens
}
