package openai

import (
	"encoding/json"

	"analyst/agent"
)

// The bodies are not the SDK's types, which would drop the fields of a reply that a server wants back.

// chatBody is a request to Chat Completions.
type chatBody struct {
	Model           string          `json:"model"`
	Tools           []chatTool      `json:"tools,omitempty"`
	ToolChoice      string          `json:"tool_choice,omitempty"`
	ReasoningEffort string          `json:"reasoning_effort,omitempty"`
	CacheKey        string          `json:"prompt_cache_key,omitempty"`
	Stream          bool            `json:"stream"`
	StreamOptions   map[string]bool `json:"stream_options,omitempty"`
	Messages        []any           `json:"messages"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// responsesBody is a request to the Responses API.
type responsesBody struct {
	Model        string            `json:"model"`
	Instructions string            `json:"instructions"`
	Tools        []any             `json:"tools,omitempty"`
	ToolChoice   string            `json:"tool_choice,omitempty"`
	Reasoning    map[string]string `json:"reasoning,omitempty"`
	Include      []string          `json:"include,omitempty"`
	CacheKey     string            `json:"prompt_cache_key,omitempty"`
	Store        bool              `json:"store"`
	Stream       bool              `json:"stream"`
	Input        []any             `json:"input"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	Strict         bool     `json:"strict"`
	DeferLoading   bool     `json:"defer_loading,omitempty"`
	AllowedCallers []string `json:"allowed_callers,omitempty"`
}

// message is a plain message of either API.
type message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

func functionOf(spec agent.ToolSpec) function {
	return function{spec.Name, spec.Description, spec.Parameters}
}

func toolChoice(request agent.Request, changes workarounds) string {
	if request.MustAnswer && !changes.has(noToolChoice) {
		return "none"
	}
	return ""
}

// emptyText stands for a reply with nothing in it, which some servers refuse.
const emptyText = "(empty)"

// alternating puts a reply before each message of the user's that would follow a tool's result or another of theirs.
// Mistral's and Gemma's chat templates take no other order.
func alternating(messages []agent.Message) []agent.Message {
	ordered := make([]agent.Message, 0, len(messages))
	for i, said := range messages {
		fromUser := said.Reply == nil && said.Call == nil
		if fromUser && i > 0 && messages[i-1].Reply == nil {
			ordered = append(ordered, agent.Message{Reply: &agent.Reply{Text: "Noted."}})
		}
		ordered = append(ordered, said)
	}
	return ordered
}
