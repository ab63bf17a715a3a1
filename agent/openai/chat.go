package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
	"analyst/internal/plainjson"
)

type chatAPI struct{ client }

// refusesToolsWithReasoning matches the models that take tools on this API only with reasoning turned off.
var refusesToolsWithReasoning = regexp.MustCompile(`^gpt-(5\.[1-9]|[6-9])`)

// Servers have many names for why a reply stopped early.
var (
	outOfRoom = regexp.MustCompile(`(?i)length|max_|context_window`)
	filtered  = regexp.MustCompile(`(?i)filter|safety|recitation|prohibited|blocklist|sensitive|guardrail|^refusal$`)
	badCall   = regexp.MustCompile(`(?i)malformed_\w+_call|unexpected_tool_call`)
)

func (a chatAPI) send(ctx context.Context, body encoder, onText func(string)) (agent.Reply, error) {
	reply := newChatReply(onText)
	err := a.stream(ctx, "chat/completions", body, func(event gjson.Result) (bool, error) {
		if event.Type == gjson.String {
			return event.Str == "[DONE]", nil
		}
		if said := errorIn(event); said != "" {
			return true, a.failure(0, said)
		}
		reply.add(event)
		if reply.bytes > maxReplyBytes || len(reply.calls) > maxCalls {
			return true, errReplyTooLarge
		}
		return event.Get("choices.0.message").Exists() && !event.Get("choices.0.delta").Exists(), nil
	})
	// After the finish reason only the usage is left to come, and some servers send nothing at all.
	_, outage := errors.AsType[*analyst.Outage](err)
	if err != nil && (!outage || reply.finish == "") {
		return agent.Reply{}, err
	}

	switch {
	case badCall.MatchString(reply.finish + " " + reply.nativeFinish):
		return agent.Reply{Usage: reply.usage, Slip: "the tool call was malformed"}, nil
	case filtered.MatchString(reply.finish):
		return agent.Reply{}, stoppedByFilter(reply.finish)
	case filtered.MatchString(reply.nativeFinish):
		return agent.Reply{}, stoppedByFilter(reply.nativeFinish)
	case slices.Contains([]string{"error", "abort", "network_error", "insufficient_system_resource"}, reply.finish):
		return agent.Reply{}, errCutStream
	case reply.finish == "" && !reply.endsWithUsage:
		// A gateway closes a broken stream with [DONE] too, but only a whole reply has its tokens counted.
		return agent.Reply{}, errCutStream
	}
	return reply.done()
}

// errorIn returns the JSON of the error that a chunk carries, if it does.
func errorIn(chunk gjson.Result) string {
	for _, holder := range []gjson.Result{chunk, chunk.Get("choices.0"), chunk.Get("0")} {
		if holder.Get("error").String() != "" || holder.Get("object").Str == "error" {
			return holder.Raw
		}
	}
	return ""
}

func (a chatAPI) body(request agent.Request, changes workarounds) ([]byte, error) {
	body := chatBody{
		Model:      a.Model,
		ToolChoice: toolChoice(request, changes),
		Stream:     !changes.has(noStream),
		Messages:   []any{message{Role: "system", Content: request.Instructions}},
	}
	if body.Stream && !changes.has(noStreamOptions) {
		body.StreamOptions = map[string]bool{"include_usage": true}
	}
	if (refusesToolsWithReasoning.MatchString(a.Model) || changes.has(effortNone)) && !changes.has(noEffort) {
		body.ReasoningEffort = "none"
	}
	if DefaultAPI(a.BaseURL) == Responses && !changes.has(noCacheKey) {
		body.CacheKey = request.CacheKey // Other servers may refuse the field.
	}
	for _, spec := range request.Tools {
		body.Tools = append(body.Tools, chatTool{Type: "function", Function: functionOf(spec)})
	}
	for _, said := range request.Messages {
		var next any = message{Role: "user", Content: said.Text}
		switch {
		case said.Call != nil:
			next = message{"tool", said.Text, said.Call.ID}
		case said.Reply != nil:
			next = sentBack(*said.Reply, changes)
		}
		body.Messages = append(body.Messages, next)
	}
	return plainjson.Marshal(body)
}

// sentBack is a reply as it came, if it came by this API and the server has not asked for it otherwise.
func sentBack(reply agent.Reply, changes workarounds) map[string]any {
	message := assistantMessage(reply, nil)
	if reply.API == Chat && len(reply.Items) > 0 {
		for field, value := range gjson.Parse(reply.Items[0]).ForEach {
			if field.Str == "tool_calls" || !changes.has(noReasoningSentBack) {
				message[field.Str] = json.RawMessage(value.Raw)
			}
		}
	}
	if len(reply.Calls) > 0 && changes.has(noTextBesideCalls) {
		message["content"] = nil
	}
	_, hasReasoning := message["reasoning_content"]
	if !hasReasoning && changes.has(reasoningInEveryReply) && !changes.has(noReasoningSentBack) {
		message["reasoning_content"] = " " // An earlier turn's is not kept, and an empty one may count as missing.
	}
	return message
}

func assistantMessage(reply agent.Reply, extras []map[string]json.RawMessage) map[string]any {
	message := map[string]any{"role": "assistant", "content": reply.Text}
	if len(reply.Calls) == 0 {
		message["content"] = cmp.Or(reply.Text, emptyText)
		return message
	}
	if reply.Text == "" {
		message["content"] = nil
	}
	var calls []map[string]any
	for i, call := range reply.Calls {
		// Servers that render the history through a template refuse arguments that are not an object.
		if !gjson.Valid(call.Arguments) || !gjson.Parse(call.Arguments).IsObject() {
			call.Arguments = "{}"
		}
		encoded := map[string]any{
			"id": call.ID, "type": "function",
			"function": map[string]string{"name": cmp.Or(call.Name, "unnamed"), "arguments": call.Arguments},
		}
		if extras != nil {
			for field, value := range extras[i] {
				encoded[field] = value
			}
		}
		calls = append(calls, encoded)
	}
	message["tool_calls"] = calls
	return message
}
