package openai

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
	"analyst/internal/plainjson"
)

type chatModel struct{ client }

// refusesToolsWithReasoning matches the models that take tools on this API only with reasoning turned off.
var refusesToolsWithReasoning = regexp.MustCompile(`^gpt-(5\.[1-9]|[6-9])`)

// stoppedEarly matches the many names that servers give a length limit or a filter.
var stoppedEarly = regexp.MustCompile(`(?i)length|max_|filter|safety|recitation`)

func (m chatModel) Reply(ctx context.Context, request agent.Request, onText func(string)) (agent.Reply, error) {
	reply := chatReply{text: textStream{onText: onText}, reasoning: map[string][]byte{}}
	body, err := m.body(request)
	if err != nil {
		return agent.Reply{}, err
	}
	err = m.stream(ctx, "chat/completions", body, func(event gjson.Result) (bool, error) {
		if failure := event.Get("error"); failure.Type != gjson.Null || event.Get("object").Str == "error" {
			return false, m.classify(0, nil, event, event.Raw)
		}
		reply.add(event)
		if reply.bytes > maxReplyBytes || len(reply.calls) > maxCalls {
			return false, errReplyTooLarge
		}
		return event.Str == "[DONE]", nil
	})
	// After the finish reason only the usage is left to come, and some servers send nothing at all.
	_, outage := errors.AsType[*analyst.Outage](err)
	if err != nil && (!outage || reply.finish == "") {
		return agent.Reply{}, err
	}
	if slices.Contains([]string{"", "error", "abort", "insufficient_system_resource"}, reply.finish) {
		return agent.Reply{}, errCutStream
	}
	return reply.done()
}

func (m chatModel) body(request agent.Request) ([]byte, error) {
	body := chatBody{
		Model:         m.Model,
		ToolChoice:    toolChoice(request),
		Stream:        true,
		StreamOptions: map[string]bool{"include_usage": true},
		Messages:      []any{message{Role: "system", Content: request.Instructions}},
	}
	if refusesToolsWithReasoning.MatchString(m.Model) {
		body.ReasoningEffort = "none"
	}
	if DefaultAPI(m.BaseURL) == Responses {
		body.CacheKey = request.CacheKey // Other servers may refuse the field.
	}
	for _, spec := range request.Tools {
		body.Tools = append(body.Tools, chatTool{Type: "function", Function: functionOf(spec)})
	}
	for _, said := range request.Messages {
		var next any = message{Role: "user", Content: said.Text}
		switch reply := said.Reply; {
		case said.Call != nil:
			next = message{"tool", said.Text, said.Call.ID}
		case reply != nil && reply.API == Chat:
			next = json.RawMessage(reply.Items[0])
		case reply != nil:
			next = assistantMessage(*reply, nil, nil)
		}
		body.Messages = append(body.Messages, next)
	}
	return plainjson.Marshal(body)
}

// chatReply gathers the chunks of one reply.
type chatReply struct {
	text   textStream
	calls  []*chatCall
	finish string
	usage  analyst.Usage
	// reasoning holds the fields in which servers give thinking, and want it back while tools are being called.
	reasoning map[string][]byte
	// bytes counts all that is kept.
	bytes int
}

type chatCall struct {
	agent.Call
	index     int64
	arguments []byte
	// extra holds fields that we do not know, such as a thought signature.
	extra map[string]json.RawMessage
}

func (r *chatReply) add(chunk gjson.Result) {
	if usage := chunk.Get("usage"); usage.IsObject() {
		r.usage = analyst.Usage{
			InputTokens:  int(usage.Get("prompt_tokens").Int()),
			CachedTokens: int(usage.Get("prompt_tokens_details.cached_tokens").Int()),
			OutputTokens: int(usage.Get("completion_tokens").Int()),
		}
	}
	choice := chunk.Get("choices.0")
	r.finish = cmp.Or(choice.Get("finish_reason").Str, r.finish)
	for field, value := range choice.Get("delta").ForEach {
		r.bytes += len(value.Str)
		switch field.Str {
		case "content", "refusal":
			r.text.add(value.Str)
		case "reasoning_content", "reasoning":
			r.reasoning[field.Str] = append(r.reasoning[field.Str], value.Str...)
		case "tool_calls":
			for _, fragment := range value.Array() {
				r.addFragment(fragment)
			}
		}
	}
}

func (r *chatReply) addFragment(fragment gjson.Result) {
	call := r.callFor(fragment)
	call.ID, call.Name = cmp.Or(call.ID, fragment.Get("id").Str), cmp.Or(call.Name, fragment.Get("function.name").Str)
	arguments := fragment.Get("function.arguments")
	r.bytes += len(arguments.Raw)
	if arguments.IsObject() {
		call.arguments = []byte(arguments.Raw)
	} else {
		call.arguments = append(call.arguments, arguments.Str...)
	}
	for field, value := range fragment.ForEach {
		if !slices.Contains([]string{"index", "id", "type", "function"}, field.Str) && value.Type != gjson.Null && fragment.IsObject() {
			r.bytes += len(value.Raw)
			call.extra[field.Str] = json.RawMessage(value.Raw)
		}
	}
}

// callFor finds the call that a fragment continues, or starts one. Some servers give every call index 0, so a new
// id starts a call too, as does a name after complete arguments.
func (r *chatReply) callFor(fragment gjson.Result) *chatCall {
	index, id := fragment.Get("index").Int(), fragment.Get("id").Str
	for _, call := range slices.Backward(r.calls) {
		if call.index != index || id != "" && call.ID != "" && id != call.ID {
			continue
		}
		if fragment.Get("function.name").Str != "" && fragment.Get("function.arguments").String() != "" && gjson.ValidBytes(call.arguments) {
			break
		}
		return call
	}
	call := &chatCall{index: index, extra: map[string]json.RawMessage{}}
	r.calls = append(r.calls, call)
	return call
}

func (r *chatReply) done() (reply agent.Reply, err error) {
	reply = agent.Reply{API: Chat, Usage: r.usage, CutShort: stoppedEarly.MatchString(r.finish)}
	var extras []map[string]json.RawMessage
	for _, call := range r.calls {
		call.Arguments = string(call.arguments)
		if call.ID == "" || slices.ContainsFunc(reply.Calls, func(other agent.Call) bool { return other.ID == call.ID }) {
			call.ID = rand.Text()[:9] // The one form that every server accepts.
		}
		reply.Calls, extras = append(reply.Calls, call.Call), append(extras, call.extra)
	}
	if reply.Text, err = finalText(r.text.all.String(), len(reply.Calls) > 0); err != nil {
		return agent.Reply{}, err
	}
	item, err := json.Marshal(assistantMessage(reply, extras, r.reasoning))
	reply.Items = []string{string(item)}
	return reply, err
}

func assistantMessage(reply agent.Reply, extras []map[string]json.RawMessage, reasoning map[string][]byte) map[string]any {
	message := map[string]any{"role": "assistant", "content": reply.Text}
	if len(reply.Calls) == 0 {
		message["content"] = cmp.Or(reply.Text, "(empty)") // Some servers refuse an empty message.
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
			"id": call.ID, "type": "function", "function": map[string]string{"name": cmp.Or(call.Name, "unnamed"), "arguments": call.Arguments},
		}
		if extras != nil {
			for field, value := range extras[i] {
				encoded[field] = value
			}
		}
		calls = append(calls, encoded)
	}
	message["tool_calls"] = calls
	for _, field := range slices.Sorted(maps.Keys(reasoning)) {
		if len(reasoning[field]) > 0 {
			message[field] = string(reasoning[field])
		}
	}
	return message
}
