package openai

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
	"analyst/internal/testing/modeltest"
)

// rule refuses a request that has something at a path, in a provider's words.
type rule struct {
	path    string
	refusal modeltest.Response
}

func refusal(param, message string) modeltest.Response {
	return raw(400, `{"error":{"type":"invalid_request_error","param":"`+param+`","message":"`+message+`"}}`)
}

func enforcing(t *testing.T, config Config, rules ...rule) (e *exchange, notices chan string) {
	server := modeltest.Start(t, func(r modeltest.Request) modeltest.Response {
		for _, rule := range rules {
			if r.Body.Get(rule.path).Exists() {
				return rule.refusal
			}
		}
		if !r.Body.Get("stream").Bool() {
			return raw(200, `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}],`+
				`"output":[{"type":"message","content":[{"text":"Hi"}]}]}`)
		}
		return modeltest.Say("Hi")
	})
	notices = make(chan string, 100)
	config.BaseURL, config.Effort, config.HostedTools = server.URL, "high", true
	config.OnWorkaround = func(notice string) { notices <- notice }
	return &exchange{server: server, Model: New(config)}, notices
}

var (
	refusesPrograms = rule{`tools.#(type=="programmatic_tool_calling")`,
		refusal("tools", "Tool 'programmatic_tool_calling' is not supported with m.")}
	refusesSearch = rule{`tools.#(type=="tool_search")`, refusal("tools",
		"Tool 'tool_search' is not supported with m.")}
	refusesStream = rule{`[@this].#(stream==true)`, raw(400, `{"error":{"param":"stream","code":"unsupported_value",`+
		`"message":"Your organization must be verified to stream this model."}}`)}
)

func TestARefusedFeatureIsDroppedRememberedAndToldOnce(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		rules  []rule
		// keeps must still be sent, and lacks must not.
		keeps, lacks string
	}{
		"gpt-5.4-mini": {Config{API: Responses}, []rule{refusesPrograms}, `defer_loading.*"tool_search"`,
			"allowed_callers"},
		"gpt-5-mini": {Config{API: Responses}, []rule{refusesSearch, refusesPrograms}, `"effort":"high"`,
			"defer_loading"},
		"gpt-4.1": {Config{API: Responses}, []rule{
			{"reasoning", refusal("reasoning.effort", "Unsupported parameter: 'reasoning.effort' is not supported.")},
			{"include", refusal("include", "Encrypted content is not supported with this model.")},
			refusesPrograms, refusesSearch,
		}, "prompt_cache_key", "reasoning"},
		"a value abridged, and the others listed": {Config{API: Responses}, []rule{{refusesPrograms.path,
			refusal("tools[3].type",
				"Invalid value: 'pro...ing'. Supported values are: 'function' and 'tool_search'.")},
		}, "tool_search", "programmatic"},
		"a stream, on Responses": {Config{API: Responses}, []rule{refusesStream}, "programmatic", `"stream":true`},
		"a stream, on Chat":      {Config{API: Chat}, []rule{refusesStream}, "tools", "stream_options"},
		"the effort none": {Config{API: Chat, Model: "gpt-6-x"}, []rule{{"reasoning_effort",
			refusal("reasoning_effort",
				"Unsupported value: 'reasoning_effort' does not support 'none' with this model.")},
		}, "stream_options", "reasoning_effort"},
		"a deployment that needs the effort none": {Config{API: Chat, Model: "prod"},
			[]rule{{`[@this].#(reasoning_effort==~null)`,
				refusal("reasoning_effort", "Function tools with reasoning_effort are not supported for prod. "+
					"To use function tools, use /v1/responses or set reasoning_effort to 'none'.")},
			}, `"reasoning_effort":"none"`, "high"},
		"Mistral's stream_options": {Config{API: Chat}, []rule{{"stream_options", raw(422,
			`{"object":"error","message":`+
				`{"detail":[{"loc":["body","stream_options","include_usage"],`+
				`"msg":"Extra inputs are not permitted"}]}}`)},
		}, "reasoning_content", "stream_options"},
		"Mistral's reasoning_content": {Config{API: Chat}, []rule{{"messages.#(reasoning_content)", raw(422,
			`{"detail":[`+
				`{"loc":["body","messages",2,"assistant","reasoning_content"],`+
				`"msg":"Extra inputs are not permitted"}]}`)},
		}, `"content":"Earlier"`, "reasoning_content"},
		"a tool choice": {Config{API: Chat}, []rule{{"tool_choice", refusal("",
			"tool_choice 'none' is not supported")}},
			"tools", "tool_choice"},
	} {
		t.Run(name, func(t *testing.T) {
			e, notices := enforcing(t, c.config, c.rules...)
			request := question()
			request.MustAnswer = true
			request.Messages = append(request.Messages, agent.Message{Reply: &agent.Reply{
				API: Chat, Text: "Earlier", Items: []string{`{"content":"Earlier","reasoning_content":"Hm."}`},
			}}, agent.Message{Text: "And?"})
			for range 2 {
				reply, err := e.Reply(t.Context(), request, func(string) {})
				require.NoError(t, err)
				assert.Equal(t, "Hi", reply.Text)
			}

			sent := e.server.Requests()
			require.Len(t, sent, len(c.rules)+2, "each rule is met once")
			assert.Regexp(t, c.keeps, sent[len(sent)-1].Body.Raw)
			assert.NotContains(t, sent[len(sent)-1].Body.Raw, c.lacks)
			assert.Len(t, notices, len(c.rules))
		})
	}
}

func TestQuestionsAtOnceShareOneNotice(t *testing.T) {
	e, notices := enforcing(t, Config{API: Responses, Model: "m"}, refusesPrograms)
	var asking sync.WaitGroup
	for range 8 {
		asking.Go(func() {
			_, err := e.Reply(t.Context(), question(), func(string) {})
			assert.NoError(t, err)
		})
	}
	asking.Wait()
	require.Len(t, notices, 1)
	assert.Equal(t, "requests to m now go without programmatic tool calling; its server said: "+
		"Tool 'programmatic_tool_calling' is not supported with m.", <-notices)
}

func TestAChangeThatDoesNotHelpIsForgotten(t *testing.T) {
	e, notices := enforcing(t, Config{API: Responses}, rule{"model", refusesSearch.refusal})
	for range 2 {
		_, err := e.ask(t)
		assert.Equal(t, analyst.CodeModelRejected, analyst.CodeOf(err))
	}
	require.Len(t, e.server.Requests(), 4)
	assert.Contains(t, e.server.Requests()[2].Body.Raw, "tool_search")
	assert.Empty(t, notices)
}

func TestAFeatureThatIsOnlyMentionedIsKept(t *testing.T) {
	for _, message := range []string{
		"Item 'rs_1' of type 'reasoning' was provided without its required following item.",
		"The encrypted content could not be verified.",
		"Invalid value: 'x'. Supported values are: 'tool_search'.",
	} {
		e, _ := enforcing(t, Config{API: Responses}, rule{"model", refusal("input", message)})
		_, err := e.ask(t)
		assert.ErrorContains(t, err, message)
		assert.Len(t, e.server.Requests(), 1)
	}
}

func TestReasoningGoesBackAsTheServerWouldHaveSentItWhole(t *testing.T) {
	const call = `{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`
	for name, c := range map[string]struct {
		deltas     []string
		path, want string
	}{
		"with no call": {[]string{`{"reasoning_content":"a"}`, `{"reasoning_content":"b"}`, `{"content":"Hi"}`},
			"reasoning_content", `"ab"`},
		"signed text": {[]string{
			`{"reasoning_details":[]}`,
			`{"reasoning_details":[{"type":"reasoning.text","text":"a","signature":"","index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","text":"b","index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","signature":"s1","index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","text":"c","signature":"s2","index":0}]}`, call,
		}, "reasoning_details", `[{"type":"reasoning.text","text":"ab","signature":"s1","index":0},
			{"type":"reasoning.text","text":"c","signature":"s2","index":0}]`},
		"encrypted parts": {[]string{
			`{"reasoning_details":[{"type":"reasoning.summary","summary":"a"},{"type":"reasoning.summary",` +
				`"summary":"b"}]}`,
			`{"reasoning_details":[{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted",` +
				`"data":"y"}]}`, call,
		}, "reasoning_details", `[{"type":"reasoning.summary","summary":"ab"},
			{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`},
		"Gemini's signature of a text": {[]string{`{"content":"Hi"}`,
			`{"extra_content":{"google":{"thought_signature":"s"}}}`},
			"extra_content", `{"google":{"thought_signature":"s"}}`},
		"Gemini's signature after its call": {[]string{call, `{"tool_calls":[{"extra_content":{"a":"s"}}]}`},
			"tool_calls.#.extra_content", `[{"a":"s"}]`},
		"Mistral's thinking within the content": {[]string{
			`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}]}`,
			`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"b"}]},{"type":"text","text":"H"}]}`,
			`{"content":"i"}`,
		}, "content", `[{"type":"thinking","thinking":[{"type":"text","text":"ab"}]},{"type":"text","text":"Hi"}]`},
	} {
		t.Run(name, func(t *testing.T) {
			e := answering(t, Chat, chunks("stop", c.deltas...))
			reply, err := e.ask(t)
			require.NoError(t, err)
			assert.Equal(t, len(reply.Calls) == 0, reply.Text == "Hi")
			assert.Equal(t, reply.Text, e.shown)
			assert.JSONEq(t, c.want, e.sendBack(t, reply).Get("messages.2."+c.path).Raw)
		})
	}
}

func TestTokensAreCountedAsEachServerGivesThem(t *testing.T) {
	assert.Equal(t, analyst.Usage{InputTokens: 10, OutputTokens: 30},
		chatUsage(gjson.Parse(`{"prompt_tokens":10,"completion_tokens":5,"total_tokens":40}`)))
	assert.Equal(t, analyst.Usage{InputTokens: 910, CachedTokens: 900, OutputTokens: 5},
		chatUsage(gjson.Parse(`{"prompt_tokens":10,"completion_tokens":5,`+
			`"prompt_tokens_details":{"cached_tokens":900}}`)))
}
