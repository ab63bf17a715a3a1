package openai

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
)

// reasoningField matches the fields in which servers give a model's thinking or its signature.
var reasoningField = regexp.MustCompile(`reasoning|thinking|thought|^extra_content$`)

// chatReply gathers the chunks of one reply.
type chatReply struct {
	text  textStream
	calls []*chatCall
	// finish is the finish reason, and nativeFinish that of the server behind a gateway.
	finish, nativeFinish string
	usage                analyst.Usage
	// endsWithUsage holds while the latest chunk is one that counts the tokens.
	endsWithUsage bool
	// reasoning holds the fields that the server may want back, and thinking the parts of the content that are not text.
	reasoning fields
	thinking  pieces
	isOllama  bool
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

func newChatReply(onText func(string)) *chatReply {
	return &chatReply{text: textStream{onText: onText}, reasoning: fields{}}
}

func (r *chatReply) add(chunk gjson.Result) {
	usage := chunk.Get("usage")
	if r.endsWithUsage = usage.IsObject(); r.endsWithUsage {
		r.usage = chatUsage(usage)
	}
	r.isOllama = r.isOllama || chunk.Get("system_fingerprint").Str == "fp_ollama"
	choice := chunk.Get("choices.0")
	r.finish = cmp.Or(choice.Get("finish_reason").Str, r.finish)
	r.nativeFinish = cmp.Or(choice.Get("native_finish_reason").Str, r.nativeFinish)

	delta := choice.Get("delta")
	if !delta.Exists() {
		delta = choice.Get("message")
	}
	for field, value := range delta.ForEach {
		switch {
		case field.Str == "content", field.Str == "refusal":
			r.addContent(value)
		case field.Str == "tool_calls":
			for _, fragment := range value.Array() {
				r.addFragment(fragment)
			}
		case value.Type != gjson.Null && reasoningField.MatchString(field.Str):
			r.bytes += r.reasoning.at(field.Str).add(value, 0)
		}
	}
}

func chatUsage(usage gjson.Result) analyst.Usage {
	count := func(path string) int { return int(usage.Get(path).Int()) }
	input, cached := count("prompt_tokens"), count("prompt_tokens_details.cached_tokens")
	// Gemini counts thinking in the total alone.
	output := max(count("completion_tokens"), count("total_tokens")-input)
	if cached > input {
		// Some gateways count as Anthropic does, which leaves the cached tokens out of the input.
		input, output = input+cached, count("completion_tokens")
	}
	return analyst.Usage{InputTokens: input, CachedTokens: cached, OutputTokens: output}
}

// addContent takes text, or the list of typed parts in which Mistral and Databricks give text and thinking.
func (r *chatReply) addContent(content gjson.Result) {
	for _, part := range content.Array() {
		switch kind := part.Get("type").Str; {
		case !part.IsObject(), kind == "text":
			text := cmp.Or(part.Str, part.Get("text").Str)
			r.bytes += len(text)
			r.text.add(text)
		case reasoningField.MatchString(kind):
			r.bytes += r.thinking.addPart(part, 0)
		}
	}
}

func (r *chatReply) addFragment(fragment gjson.Result) {
	call := r.callFor(fragment)
	call.ID = cmp.Or(call.ID, fragment.Get("id").Str)
	call.Name = cmp.Or(call.Name, fragment.Get("function.name").Str)
	arguments := fragment.Get("function.arguments")
	r.bytes += len(arguments.Raw)
	if arguments.IsObject() {
		call.arguments = []byte(arguments.Raw)
	} else {
		call.arguments = append(call.arguments, arguments.Str...)
	}
	for field, value := range fragment.ForEach {
		isKnown := slices.Contains([]string{"index", "id", "type", "function"}, field.Str)
		if !isKnown && value.Type != gjson.Null && fragment.IsObject() {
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
		isWhole := fragment.Get("function.name").Str != "" && fragment.Get("function.arguments").String() != ""
		if isWhole && gjson.ValidBytes(call.arguments) {
			break
		}
		return call
	}
	call := &chatCall{index: index, extra: map[string]json.RawMessage{}}
	r.calls = append(r.calls, call)
	return call
}

func (r *chatReply) done() (reply agent.Reply, err error) {
	reply = agent.Reply{API: Chat, Usage: r.usage, CutShort: outOfRoom.MatchString(r.finish), CutsSilently: r.isOllama}
	var extras []map[string]json.RawMessage
	for _, call := range r.calls {
		call.Arguments = string(call.arguments)
		if call.Name == "" && call.Arguments == "" {
			continue // Some servers pad their chunks with a blank call.
		}
		isTaken := slices.ContainsFunc(reply.Calls, func(other agent.Call) bool { return other.ID == call.ID })
		if call.ID == "" || isTaken {
			call.ID = rand.Text()[:9] // The one form that every server accepts.
		}
		reply.Calls, extras = append(reply.Calls, call.Call), append(extras, call.extra)
	}
	if reply.Text, err = finalText(r.text.all.String(), len(reply.Calls) > 0); err != nil {
		return reply, err
	}

	message := assistantMessage(reply, extras)
	// Reasoning that was cut off before what it led to has no signature, and would be refused.
	if !reply.CutShort || reply.Text != "" || len(reply.Calls) > 0 {
		r.addReasoningTo(message, reply.Text)
	}
	item, err := json.Marshal(message)
	reply.Items = []string{string(item)}
	return reply, err
}

func (r *chatReply) addReasoningTo(message map[string]any, text string) {
	maps.Copy(message, r.reasoning.values())
	if parts := r.thinking.list(); len(parts) > 0 {
		if text != "" {
			parts = append(parts, map[string]any{"type": "text", "text": text})
		}
		message["content"] = parts
	}
}
