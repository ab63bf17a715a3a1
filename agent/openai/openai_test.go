package openai

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"analyst"
	"analyst/agent"
	"analyst/internal/testing/modeltest"
)

const testKey = "sk-test-0123456789"

type exchange struct {
	agent.Model
	server *modeltest.Server
	shown  string
}

func answering(t *testing.T, api string, response modeltest.Response) *exchange {
	server := modeltest.Start(t, modeltest.Steps(response))
	return &exchange{server: server, Model: New(Config{
		APIKey: testKey, BaseURL: server.URL, Model: "gpt-5.6-luna", API: api, Effort: "high", HostedTools: true,
	})}
}

func question() agent.Request {
	schema := []byte(`{"type":"object"}`)
	return agent.Request{
		Instructions: "Answer.", Messages: []agent.Message{{Text: "How many?"}}, CacheKey: "session",
		Tools: []agent.ToolSpec{
			{Name: "query_warehouse", Parameters: schema}, {Name: "save_memory", Parameters: schema, Deferred: true},
		},
	}
}

func (e *exchange) ask(t *testing.T, history ...agent.Message) (agent.Reply, error) {
	request := question()
	request.Messages = append(request.Messages, history...)
	return e.Reply(t.Context(), request, func(text string) { e.shown += text })
}

// sendBack returns the request that follows a reply and its calls' results.
func (e *exchange) sendBack(t *testing.T, reply agent.Reply) gjson.Result {
	history := []agent.Message{{Reply: &reply}}
	for _, call := range reply.Calls {
		history = append(history, agent.Message{Call: &call, Text: "result"})
	}
	_, err := e.ask(t, history...)
	require.NoError(t, err)
	return e.server.Requests()[1].Body
}

func chunks(finish string, deltas ...string) (r modeltest.Response) {
	for _, delta := range deltas {
		r.Events = append(r.Events, `{"choices":[{"delta":`+delta+`}]}`)
	}
	r.Events = append(r.Events, `{"choices":[{"delta":{},"finish_reason":"`+finish+`"}]}`)
	return r
}

func TestChatCallsAsServersSendThem(t *testing.T) {
	for name, c := range map[string]struct {
		response modeltest.Response
		want     []string
	}{
		"two calls, both at index 0": {chunks("tool_calls",
			`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\":"}}]}`,
			`{"tool_calls":[{"index":0,"function":{"arguments":"1}"}}]}`,
			`{"tool_calls":[{"index":0,"id":"b","function":{"name":"f","arguments":"{\"n\":"}}]}`,
			`{"tool_calls":[{"index":0,"function":{"arguments":"2}"}}]}`), []string{`{"n":1}`, `{"n":2}`}},
		"two calls with neither id nor index": {chunks("tool_calls",
			`{"tool_calls":[{"function":{"name":"f","arguments":"{}"}},{"function":{"name":"f","arguments":"{}"}}]}`), []string{`{}`, `{}`}},
		"interleaved calls that repeat their id and name": {chunks("tool_calls",
			`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{"}},{"index":1,"id":"b","function":{"name":"f","arguments":"{ "}}]}`,
			`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"}"}},{"index":1,"id":"","function":{"arguments":"}"}}]}`), []string{`{}`, `{ }`}},
		"a finish reason of stop": {chunks("stop", `{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`), []string{`{}`}},
		"arguments as an object":  {chunks("stop", `{"tool_calls":[{"id":"a","function":{"name":"f","arguments":{"n":1}}}]}`), []string{`{"n":1}`}},
		"arguments cut short":     {chunks("length", `{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"n"}}]}`), []string{`{"n`}},
	} {
		t.Run(name, func(t *testing.T) {
			e := answering(t, Chat, c.response)
			reply, err := e.ask(t)
			require.NoError(t, err)
			var arguments []string
			for _, call := range reply.Calls {
				assert.Equal(t, "f", call.Name)
				arguments = append(arguments, call.Arguments)
			}
			assert.Equal(t, c.want, arguments)
			assert.Zero(t, reply.Usage, "the server gave none")
			for _, sent := range e.sendBack(t, reply).Get("messages.2.tool_calls.#.function.arguments").Array() {
				assert.True(t, gjson.Valid(sent.Str), "servers refuse a history with broken arguments")
			}
		})
	}
}

func TestChatSendsBackWhatItDoesNotKnow(t *testing.T) {
	const signature = `{"google":{"thought_signature":"abc==","a":1.10}}`
	e := answering(t, Chat, chunks("tool_calls", `{"reasoning_content":"Let me "}`, `{"reasoning_content":"see."}`,
		`{"tool_calls":[{"id":"a","extra_content":`+signature+`,"function":{"name":"f","arguments":"{}"}}]}`))
	reply, err := e.ask(t)
	require.NoError(t, err)
	sent := e.sendBack(t, reply)
	assert.Equal(t, signature, sent.Get("messages.2.tool_calls.0.extra_content").Raw)
	assert.Equal(t, "Let me see.", sent.Get("messages.2.reasoning_content").Str)
	assert.Equal(t, "none", sent.Get("reasoning_effort").Str, "this model refuses tools on Chat otherwise")
	assert.False(t, sent.Get("response_format").Exists())
	assert.Empty(t, e.shown)
}

func TestResponsesIsStatelessAndReplaysItemsAsTheyCame(t *testing.T) {
	items := []string{
		`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"a<b>&=="}`,
		`{"type":"message","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]}`,
		`{"type":"tool_search_call","call_id":null,"arguments":{"z":1,"a":1.10},"execution":"server"}`,
		`{"type":"program","call_id":"p1","code":"await tools.query_warehouse({})","fingerprint":"f"}`,
		`{"type":"function_call","call_id":"c1","name":"query_warehouse","namespace":"n","arguments":"{}","caller":{"type":"program","caller_id":"p1"}}`,
	}
	var response modeltest.Response
	for _, item := range items {
		response.Events = append(response.Events, `{"type":"response.output_item.done","item":`+item+`}`)
	}
	response.Events = append(response.Events, `{"type":"response.completed","response":{"status":"completed","error":null}}`)
	e := answering(t, Responses, response)
	reply, err := e.ask(t)
	require.NoError(t, err)

	sent := e.sendBack(t, reply)
	input := sent.Get("input").Array()
	for i, item := range items {
		assert.Equal(t, item, input[i+1].Raw)
	}
	assert.JSONEq(t, `{"type":"function_call_output","call_id":"c1","output":"result","caller":{"type":"program","caller_id":"p1"}}`, input[6].Raw)
	assert.JSONEq(t, `{"store":false,"stream":true,"effort":"high","prompt_cache_key":"session"}`,
		sent.Get(`{store,stream,reasoning.effort,prompt_cache_key}`).Raw)
	assert.Equal(t, `["tool_search","programmatic_tool_calling"]`, sent.Get(`tools.#(type!="function")#.type`).Raw)
	assert.Equal(t, `{"defer_loading":true}`, sent.Get(`tools.#(name=="save_memory").{defer_loading,allowed_callers}`).Raw)
	assert.Equal(t, `["direct","programmatic"]`, sent.Get(`tools.#(name=="query_warehouse").allowed_callers`).Raw)
	assert.Equal(t, "Bearer "+testKey, e.server.Requests()[0].Header.Get("Authorization"))
}

func TestHostedToolsCanBeTurnedOff(t *testing.T) {
	e := answering(t, Responses, modeltest.Say("Hi"))
	e.Model = New(Config{BaseURL: e.server.URL, API: Responses})
	_, err := e.ask(t)
	require.NoError(t, err)
	assert.NotRegexp(t, "tool_search|programmatic|defer_loading|reasoning", e.server.Requests()[0].Body.Raw)
}

func TestCommentaryIsNotTheAnswer(t *testing.T) {
	commentary := gjson.Parse(`{"type":"message","phase":"commentary","content":[{"text":"Looking."}]}`)
	answer := gjson.Parse(`{"type":"message","phase":"final_answer","content":[{"text":"42"}]}`)
	reply, err := replyOf(gjson.Result{}, []gjson.Result{commentary, answer})
	require.NoError(t, err)
	assert.Equal(t, "42", reply.Text)
	assert.False(t, reply.GoesOn)

	reply, err = replyOf(gjson.Parse(`{"status":"incomplete"}`), []gjson.Result{commentary, gjson.Parse(`{"type":"reasoning"}`)})
	require.NoError(t, err)
	assert.True(t, reply.GoesOn)
	assert.Len(t, reply.Items, 1, "reasoning with nothing after it would be refused")
}

func TestAReplyFromTheOtherAPICanBeResumed(t *testing.T) {
	for from, to := range map[string]string{Chat: Responses, Responses: Chat} {
		e := answering(t, from, modeltest.Query("SELECT 1"))
		reply, err := e.ask(t)
		require.NoError(t, err)
		e.Model = New(Config{BaseURL: e.server.URL, API: to})
		assert.Contains(t, e.sendBack(t, reply).Raw, reply.Calls[0].ID)
	}
}

func TestMarkupIsNeverTheAnswer(t *testing.T) {
	for _, api := range []string{Chat, Responses} {
		e := answering(t, api, modeltest.Say("<think>It is 2 < 3.</think>\n[Yes] a<b"))
		reply, err := e.ask(t)
		require.NoError(t, err)
		assert.Equal(t, "[Yes] a<b", reply.Text)
		assert.Equal(t, "\n[Yes] a<b", e.shown)

		e = answering(t, api, modeltest.Say(`<think>Hm.</think><tool_call>{"name":"f"}</tool_call>`))
		_, err = e.ask(t)
		assert.ErrorContains(t, err, "tool parser")
		assert.Empty(t, e.shown)
	}
}

func TestHowTextIsSplitChangesNothingThatIsShown(t *testing.T) {
	pieces := []string{"a", "é", " < ", "[1]", "<think>secret</think>", "<tool_call>secret", "<b>"}
	rapid.Check(t, func(t *rapid.T) {
		whole := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		var shown string
		stream := textStream{onText: func(text string) { shown += text }}
		for rest := []rune(whole); len(rest) > 0; {
			n := rapid.IntRange(1, min(9, len(rest))).Draw(t, "size")
			stream.add(string(rest[:n]))
			rest = rest[n:]
		}
		want, _ := visibleText(whole)
		require.Equal(t, want, shown)
	})
}

func TestFailuresAreSorted(t *testing.T) {
	for _, c := range []struct {
		api      string
		response modeltest.Response
		code     analyst.Code
		says     string
	}{
		{Chat, modeltest.Response{Text: "Half", Cut: true}, analyst.CodeModelUnavailable, "stream ended"},
		{Responses, modeltest.Response{Text: "Half", Cut: true}, analyst.CodeModelUnavailable, "stream ended"},
		{Chat, events(`{"choices":[{"delta":{"content":"Half"}}]}`, "[DONE]"), analyst.CodeModelUnavailable, "stream ended"},
		{Chat, modeltest.Fail(429, "rate_limit_exceeded", "Slow down"), analyst.CodeModelUnavailable, "Slow down"},
		{Chat, events(`{"error":{"message":"Overloaded"}}`), analyst.CodeModelUnavailable, "Overloaded"},
		{Responses, events(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops"}}}`), analyst.CodeModelUnavailable, "Oops"},
		{Responses, events(`{"type":"error","code":"insufficient_quota","message":"Pay up"}`), analyst.CodeModelQuotaExhausted, "Pay up"},
		{Chat, raw(429, `{"error":{"type":"insufficient_quota","message":"Pay up"}}`), analyst.CodeModelQuotaExhausted, "Pay up"},
		{Responses, modeltest.Fail(429, "project_spend_limit_exceeded", "Limit hit"), analyst.CodeModelQuotaExhausted, "Limit hit"},
		{Chat, modeltest.Fail(401, "invalid_api_key", "Wrong: "+testKey+", sk-te****6789"), analyst.CodeModelRejected, "OPENAI_API_KEY: Wrong: [key], [key]"},
		{Chat, raw(400, `[{"error":{"code":400,"message":"Missing signature"}}]`), analyst.CodeModelRejected, "Missing signature"},
		{Chat, raw(404, `{"error":"model not found"}`), analyst.CodeModelRejected, "OPENAI_MODEL and OPENAI_BASE_URL: model not found"},
		{Chat, raw(200, "<html></html>"), analyst.CodeModelRejected, "not a stream"},
		{Responses, modeltest.Fail(400, "context_length_exceeded", "Too long"), analyst.CodeContextOverflow, "Too long"},
		{Chat, raw(400, `{"object":"error","code":400,"message":"This model's maximum context length is 4096"}`), analyst.CodeContextOverflow, "4096"},
	} {
		e := answering(t, c.api, c.response)
		_, err := e.ask(t)
		assert.Equal(t, c.code, analyst.CodeOf(err), c.says)
		assert.ErrorContains(t, err, c.says)
		assert.Len(t, e.server.Requests(), 1, "the SDK must not retry")
	}
}

func TestRetryAfter(t *testing.T) {
	response := modeltest.Fail(429, "slow_down", "")
	response.Header = http.Header{"Retry-After": {"300"}}
	_, err := answering(t, Chat, response).ask(t)
	var outage *analyst.Outage
	require.ErrorAs(t, err, &outage)
	assert.Equal(t, 5*time.Minute, outage.RetryAfter)

	assert.Equal(t, 1500*time.Millisecond, retryAfter(http.Header{"Retry-After-Ms": {"1500"}, "Retry-After": {"2"}}))
	assert.InDelta(t, 60, retryAfter(http.Header{"Retry-After": {time.Now().UTC().Add(time.Hour).Format(http.TimeFormat)}}).Minutes(), 1)
}

func TestDefaultAPI(t *testing.T) {
	for url, want := range map[string]string{
		"": Responses, "https://api.openai.com/v1": Responses, "https://x.openai.azure.com/openai/v1/": Responses,
		"http://localhost:11434/v1": Chat, "https://api.openai.com.example.com/v1": Chat,
	} {
		assert.Equal(t, want, DefaultAPI(url), url)
	}
}

func FuzzChatChunks(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"tool_calls":[{"id":"a","x":{},"function":{"name":"f","arguments":{}}},1]}}]}`, `{"choices":[{"delta":{"content":"<think"}}]}`)
	f.Add(`{"choices":[{"delta":{"reasoning_details":[{"type":"t","text":"a"}],"content":[{"type":"thinking",`+
		`"thinking":[{}]}]}}]}`,
		`{"choices":[{"delta":{"reasoning_details":[{"type":"t","signature":"s"}],"reasoning":{"a":1}}}]}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		chat := newChatReply(func(string) {})
		for _, chunk := range []string{first, second} {
			if gjson.Valid(chunk) {
				chat.add(gjson.Parse(chunk))
			}
		}
		if reply, err := chat.done(); err == nil {
			require.Len(t, gjson.Get(reply.Items[0], "tool_calls").Array(), len(reply.Calls))
		} else {
			require.ErrorIs(t, err, errUnparsedCall)
		}
	})
}

func TestAReplyThatNeverEndsIsRefused(t *testing.T) {
	for _, api := range []string{Chat, Responses} {
		for _, endless := range []modeltest.Response{
			modeltest.Say(strings.Repeat("x", maxReplyBytes+1)),
			modeltest.Query(slices.Repeat([]string{"SELECT 1"}, maxCalls+1)...),
		} {
			_, err := answering(t, api, endless).ask(t)
			assert.ErrorIs(t, err, errReplyTooLarge, api)
		}
	}
}
