package agent

import (
	"context"
	"encoding/json"

	"analyst"
)

// Model is a language model that can call tools.
type Model interface {
	// Reply streams the reply's visible text to onText as it comes. It fails with an *analyst.Outage if waiting may
	// help, and otherwise with an *analyst.Error.
	Reply(ctx context.Context, request Request, onText func(string)) (Reply, error)
}

// Request is everything that the model needs; no provider keeps state for us.
type Request struct {
	Instructions string
	Tools        []ToolSpec
	Messages     []Message
	// MustAnswer forbids tool calls. The tools are still sent, so that the cached prefix stays the same.
	MustAnswer bool
	// CacheKey groups requests that share a prefix.
	CacheKey string
}

// ToolSpec describes a tool to the model.
type ToolSpec struct {
	Name, Description string
	// Parameters is a JSON Schema.
	Parameters json.RawMessage
	// Deferred tools are seldom needed and have effects: a model may have to search for them, and no program that
	// it writes may call them.
	Deferred bool
}

// Message is the user's Text, or the model's Reply, or the Text that answers a Call.
type Message struct {
	Text  string
	Reply *Reply
	Call  *Call
}

// Reply is one answer of the model.
type Reply struct {
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// Items are the provider's own JSON for the reply, to be sent back as they came if API is still the one in use.
	Items []string `json:"items,omitempty"`
	API   string   `json:"api,omitempty"`
	// CutShort means that the provider stopped the text at its length limit.
	CutShort bool `json:"cut_short,omitempty"`
	// GoesOn means that the model is in mid-work though it calls none of our tools, and needs only to be asked again.
	GoesOn bool `json:"goes_on,omitempty"`
	// RanTools means that the provider ran tools of its own, so the usage may count the prompt more than once.
	RanTools bool `json:"ran_tools,omitempty"`
	// Slip is why the server could not take the call that the model made. Such a reply has no text and no calls.
	Slip  string        `json:"slip,omitempty"`
	Usage analyst.Usage `json:"-"`
	// CutsSilently marks a server that is known to cut a prompt that does not fit, rather than refuse it.
	CutsSilently bool `json:"-"`
}

func (r Reply) isAnswer() bool { return r.Text != "" && len(r.Calls) == 0 && !r.GoesOn }

// Call is the model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model wrote, which may not be JSON.
	Arguments string `json:"arguments"`
	// Caller is the provider's JSON for the program that made the call, if one did.
	Caller string `json:"caller,omitempty"`
}
