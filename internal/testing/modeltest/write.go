package modeltest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

// The usage that every scripted reply reports.
const (
	InputTokens  = 100
	CachedTokens = 40
	OutputTokens = 10
)

type object = map[string]any

func encode(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func write(w http.ResponseWriter, r *http.Request, response Response) {
	maps.Copy(w.Header(), response.Header)
	if response.Status != 0 {
		w.WriteHeader(response.Status)
		fmt.Fprint(w, response.Body)
		return
	}
	events := response.Events
	switch {
	case events != nil:
	case strings.HasSuffix(r.URL.Path, "/responses"):
		events = responsesEvents(response)
	default:
		events = chatEvents(response)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// halves splits text as a stream would.
func halves(text string) []string {
	characters := []rune(text)
	return []string{string(characters[:len(characters)/2]), string(characters[len(characters)/2:])}
}

func chatEvents(r Response) (events []string) {
	chunk := func(delta object, finish any) {
		events = append(events, encode(object{"choices": []object{{"delta": delta, "finish_reason": finish}}}))
	}
	for _, part := range halves(r.Text) {
		chunk(object{"content": part}, nil)
	}
	finish := "stop"
	for i, call := range r.Calls {
		parts := halves(encode(call.Arguments))
		chunk(object{"tool_calls": []object{{"index": i, "id": rand.Text(), "function": object{"name": call.Name, "arguments": parts[0]}}}}, nil)
		chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": parts[1]}}}}, nil)
		finish = "tool_calls"
	}
	if r.Cut {
		return events
	}
	chunk(object{}, finish)
	return append(events, encode(object{"choices": []object{}, "usage": object{
		"prompt_tokens": cmp.Or(r.PromptTokens, InputTokens), "completion_tokens": OutputTokens,
		"prompt_tokens_details": object{"cached_tokens": CachedTokens},
	}}), "[DONE]")
}

func responsesEvents(r Response) (events []string) {
	item := func(item object) {
		events = append(events, encode(object{"type": "response.output_item.done", "item": item}))
	}
	item(object{"type": "reasoning", "id": "rs_" + rand.Text(), "summary": []object{}, "encrypted_content": rand.Text()})
	if r.Text != "" {
		for _, part := range halves(r.Text) {
			events = append(events, encode(object{"type": "response.output_text.delta", "delta": part}))
		}
		item(object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": r.Text}}})
	}
	for _, call := range r.Calls {
		item(object{"type": "function_call", "call_id": rand.Text(), "name": call.Name, "arguments": encode(call.Arguments)})
	}
	if r.Cut {
		return events
	}
	return append(events, encode(object{"type": "response.completed", "response": object{"status": "completed", "usage": object{
		"input_tokens": cmp.Or(r.PromptTokens, InputTokens), "output_tokens": OutputTokens,
		"input_tokens_details": object{"cached_tokens": CachedTokens},
	}}}))
}
