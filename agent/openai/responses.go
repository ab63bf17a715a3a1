package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
	"analyst/internal/plainjson"
)

type responsesAPI struct{ client }

func (a responsesAPI) send(ctx context.Context, body encoder, onText func(string)) (agent.Reply, error) {
	text := textStream{onText: onText}
	var items []gjson.Result
	var response gjson.Result
	itemBytes := 0
	err := a.stream(ctx, "responses", body, func(event gjson.Result) (bool, error) {
		switch kind := event.Get("type").Str; {
		case kind == "response.output_text.delta", kind == "response.refusal.delta":
			text.add(event.Get("delta").Str)
		case kind == "response.output_item.done":
			items = append(items, event.Get("item")) // Only here does reasoning surely have its encrypted content.
			itemBytes += len(event.Raw)
		case kind == "response.completed", kind == "response.incomplete":
			response = event.Get("response")
			return true, nil
		case kind == "response.failed" && event.Get("response.error").IsObject():
			return true, a.failure(0, event.Get("response").Raw)
		case kind == "response.failed":
			response = event.Get("response") // Azure gives the cause in the next event.
		case kind == "error", event.Get("error").IsObject():
			return true, a.failure(0, event.Raw)
		case event.Get("output").IsArray():
			response = event // It was not streamed.
			return true, nil
		}
		if max(itemBytes, text.all.Len()) > maxReplyBytes || len(items) > maxCalls {
			return true, errReplyTooLarge
		}
		return false, nil
	})
	if (err == nil || errors.Is(err, errCutStream)) && response.Get("status").Str == "failed" {
		return agent.Reply{}, a.failure(0, cmp.Or(response.Get("error.message").Str, "the response failed"))
	}
	if err != nil {
		return agent.Reply{}, err
	}

	if reason := response.Get("incomplete_details.reason").Str; filtered.MatchString(reason) {
		return agent.Reply{}, stoppedByFilter(reason)
	}
	if len(items) == 0 {
		items = response.Get("output").Array()
		itemBytes = len(response.Get("output").Raw)
	}
	if itemBytes > maxReplyBytes || len(items) > maxCalls {
		return agent.Reply{}, errReplyTooLarge
	}
	return replyOf(response, items)
}

func replyOf(response gjson.Result, items []gjson.Result) (reply agent.Reply, err error) {
	reply = agent.Reply{API: Responses, CutShort: response.Get("status").Str == "incomplete", Usage: analyst.Usage{
		InputTokens:  int(response.Get("usage.input_tokens").Int()),
		CachedTokens: int(response.Get("usage.input_tokens_details.cached_tokens").Int()),
		OutputTokens: int(response.Get("usage.output_tokens").Int()),
	}}
	// Reasoning that was cut off before what it led to would be refused when sent back.
	for len(items) > 0 && items[len(items)-1].Get("type").Str == "reasoning" {
		items = items[:len(items)-1]
	}
	var answer, commentary []string
	for _, item := range items {
		reply.Items = append(reply.Items, item.Raw)
		switch kind := item.Get("type").Str; {
		case kind == "function_call":
			call := agent.Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String()}
			if caller := item.Get("caller"); caller.IsObject() {
				call.Caller = caller.Raw
			}
			reply.Calls = append(reply.Calls, call)
		case kind == "message" && item.Get("phase").Str == "commentary":
			commentary = append(commentary, messageText(item))
		case kind == "message":
			answer = append(answer, messageText(item))
		case kind != "reasoning":
			reply.RanTools = true
		}
	}
	if len(answer) == 0 {
		answer, reply.GoesOn = commentary, len(items) > 0 && len(reply.Calls) == 0
	}
	reply.Text, err = finalText(strings.Join(answer, "\n\n"), len(reply.Calls) > 0)
	return reply, err
}

func messageText(message gjson.Result) string {
	var text strings.Builder
	for _, part := range message.Get("content").Array() {
		text.WriteString(part.Get("text").Str + part.Get("refusal").Str)
	}
	return text.String()
}

func (a responsesAPI) body(request agent.Request, changes workarounds) ([]byte, error) {
	body := responsesBody{
		Model:        a.Model,
		Instructions: request.Instructions,
		Tools:        a.tools(request.Tools, changes),
		ToolChoice:   toolChoice(request, changes),
		Stream:       !changes.has(noStream),
	}
	if !changes.has(noCacheKey) {
		body.CacheKey = request.CacheKey
	}
	if a.Effort != "" && !changes.has(noEffort) {
		body.Reasoning = map[string]string{"effort": a.Effort}
	}
	if a.Effort != "" && !changes.has(noEncryptedReasoning) {
		body.Include = []string{string(responses.ResponseIncludableReasoningEncryptedContent)}
	}
	for _, said := range request.Messages {
		body.Input = append(body.Input, inputItems(said)...)
	}
	return plainjson.Marshal(body)
}

func (a responsesAPI) tools(specs []agent.ToolSpec, changes workarounds) (tools []any) {
	hosted := a.HostedTools && len(specs) > 0
	search, programs := hosted && !changes.has(noToolSearch), hosted && !changes.has(noPrograms)
	for _, spec := range specs {
		tool := responsesTool{Type: "function", function: functionOf(spec), DeferLoading: search && spec.Deferred}
		if programs && !spec.Deferred {
			tool.AllowedCallers = []string{"direct", "programmatic"}
		}
		tools = append(tools, tool)
	}
	if search {
		tools = append(tools, responses.ToolSearchToolParam{})
	}
	if programs {
		tools = append(tools, responses.ToolProgrammaticToolCallingParam{Type: "programmatic_tool_calling"})
	}
	return tools
}

func inputItems(said agent.Message) (items []any) {
	switch reply, call := said.Reply, said.Call; {
	case call != nil:
		output := map[string]any{"type": "function_call_output", "call_id": call.ID, "output": said.Text}
		if call.Caller != "" {
			output["caller"] = json.RawMessage(call.Caller)
		}
		return append(items, output)
	case reply == nil:
		return append(items, message{Role: "user", Content: said.Text})
	case reply.API == Responses && len(reply.Items) > 0:
		for _, item := range reply.Items {
			items = append(items, json.RawMessage(item))
		}
	default:
		if reply.Text != "" || len(reply.Calls) == 0 {
			items = append(items, message{Role: "assistant", Content: cmp.Or(reply.Text, emptyText)})
		}
		for _, call := range reply.Calls {
			items = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name))
		}
	}
	return items
}
