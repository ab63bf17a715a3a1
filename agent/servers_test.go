package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent/openai"
	"analyst/internal/testing/modeltest"
)

// These servers each enforce a rule of a real one, and the whole loop must get past it.

const callDelta = `{"tool_calls":[{"index":0,"id":"c","function":{"name":"query_warehouse",` +
	`"arguments":"{\"sql\":\"SELECT 1\"}"}}]}`

func streamed(finish string, deltas ...string) (r modeltest.Response) {
	for _, delta := range deltas {
		r.Events = append(r.Events, `{"choices":[{"delta":`+delta+`}]}`)
	}
	if finish != "" {
		r.Events = append(r.Events, `{"choices":[{"delta":{},"finish_reason":"`+finish+`"}]}`)
	}
	return r
}

func (b *bench) hasEarlierTurns(answers ...string) {
	for _, answer := range answers {
		turn := analyst.Summary{Question: "Earlier?", Outcome: analyst.Outcome{Answer: answer}}
		b.job.Earlier = append(b.job.Earlier, analyst.Investigation{Summary: turn})
	}
}

func TestOpenRouterWantsItsReasoningDetailsBack(t *testing.T) {
	t.Parallel()
	const details = `[{"data":"sealed","id":"c","type":"reasoning.encrypted"}]`
	inv := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		switch {
		case len(r.Results) == 0:
			return streamed("tool_calls", callDelta, `{"reasoning_details":`+details+`}`)
		case r.Body.Get("messages.2.reasoning_details").Raw != details:
			return modeltest.Fail(400, "", "Function call is missing a thought_signature.")
		}
		return modeltest.Say("Done.")
	}).run()
	assert.Equal(t, "Done.", inv.Answer)
}

func TestGeminiOnVertexWantsNoTextBesideACall(t *testing.T) {
	t.Parallel()
	inv := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		switch {
		case len(r.Results) == 0:
			return streamed("stop", `{"content":"Let me look."}`, callDelta)
		case r.Body.Get("messages.2.content").Str != "":
			return modeltest.Response{Status: 400,
				Body: `[{"error":{"message":"Request contains an invalid argument."}}]`}
		}
		return modeltest.Say("Done.")
	}).run()
	assert.Equal(t, "Done.", inv.Answer)
}

func TestDeepSeekWantsReasoningInEveryReply(t *testing.T) {
	t.Parallel()
	script := modeltest.Steps(
		streamed("tool_calls", `{"reasoning_content":"First."}`, callDelta),
		streamed("stop", `{"reasoning_content":"Second."}`, `{"content":"It is $410."}`),
		streamed("stop", `{"reasoning_content":"Third."}`, `{"content":"Done."}`))
	b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		for _, message := range r.Body.Get(`messages.#(role=="assistant")#`).Array() {
			if message.Get("reasoning_content").Str == "" {
				return modeltest.Fail(400, "",
					"The `reasoning_content` in the thinking mode must be passed back to the API.")
			}
		}
		return script(r)
	})
	b.hasEarlierTurns("Yes.")
	assert.Equal(t, "Done.", b.run().Answer)
	assert.Equal(t, `[" ","First.","Second."]`, b.lastRequest().Body.Get("messages.#.reasoning_content").Raw)
	assert.Len(t, b.model.Requests(), 4, "it is refused once")
}

// isAlternating is the rule of Mistral's templates: but for calls and their results, user and assistant take turns.
func isAlternating(r modeltest.Request) bool {
	previous := "assistant"
	for _, message := range append(r.Body.Get("messages").Array(), r.Body.Get("input").Array()...) {
		role := message.Get("role").Str
		if role != "user" && role != "assistant" || message.Get("tool_calls").Exists() {
			continue
		}
		if role == previous || message.Get("content").String() == "" {
			return false
		}
		previous = role
	}
	return true
}

func TestMistralWantsUserAndAssistantToTakeTurns(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, api string) {
		b := newBench(t, api, func(r modeltest.Request) modeltest.Response {
			switch {
			case !isAlternating(r):
				return modeltest.Fail(400, "", "Unexpected role 'user' after role 'tool'")
			case r.MustAnswer:
				return modeltest.Say("So far, nothing.")
			case len(r.Remarks) == 0:
				return modeltest.Say("")
			}
			return modeltest.Query("SELECT 1")
		})
		b.hasEarlierTurns("", "Yes.")
		assert.Equal(t, "So far, nothing.", b.run().Answer)

		b.journal.steps, b.Limits.ModelCalls = nil, 1 // The demand for an answer then follows the question.
		assert.Equal(t, "So far, nothing.", b.run().Answer)
	})
}

func TestSnowflakeGivesNoFinishReason(t *testing.T) {
	t.Parallel()
	whole := func(delta string) modeltest.Response {
		r := streamed("", delta)
		r.Events = append(r.Events, `{"choices":[],"usage":{"prompt_tokens":22,"completion_tokens":5}}`, "[DONE]")
		return r
	}
	b := newBench(t, openai.Chat, modeltest.Steps(whole(callDelta), whole(`{"content":"Done.","tool_calls":null}`)))
	inv := b.run()
	assert.Equal(t, "Done.", inv.Answer)
	assert.False(t, inv.Incomplete)
	assert.Len(t, b.model.Requests(), 2)
}

var groqSlip = modeltest.Response{Events: []string{`{"error":{"code":"tool_use_failed","status_code":400,` +
	`"message":"missing properties: 'sql'","failed_generation":"{\"query\":1}"}}`}}

func TestASlipGoesBackToTheModel(t *testing.T) {
	t.Parallel()
	for told, slip := range map[string]modeltest.Response{
		`'sql'; the model wrote: {"query":1}`: groqSlip,
		"Failed to call a function":           modeltest.Fail(400, "tool_use_failed", "Failed to call a function."),
		"error parsing tool call":             modeltest.Fail(500, "", "error parsing tool call: raw='{'"),
		"malformed":                           streamed("function_call_filter: MALFORMED_FUNCTION_CALL"),
		"could not be read":                   modeltest.Say(`<tool_call>{"name": "a"b"}</tool_call>`),
	} {
		b := newBench(t, openai.Chat, modeltest.Steps(slip, slip, modeltest.Query("SELECT 1"), slip,
			modeltest.Say("Done.")))
		inv := b.run()
		assert.Equal(t, "Done.", inv.Answer)
		assert.False(t, inv.Incomplete)
		require.Len(t, b.lastRequest().Remarks, 3)
		assert.Contains(t, b.lastRequest().Remarks[0], told)
	}
}

func TestASlipInPlaceOfTheLastAnswerIsMendedOnce(t *testing.T) {
	t.Parallel()
	for _, slip := range []modeltest.Response{groqSlip, modeltest.Say(`<tool_call>{"name": "a"}</tool_call>`)} {
		b := newBench(t, openai.Chat, modeltest.Steps(slip, slip, modeltest.Say("So far, nothing.")))
		b.Limits.ModelCalls = 1
		assert.Equal(t, "So far, nothing.", b.run().Answer)
		assert.True(t, b.lastRequest().MustAnswer)
	}
}

func TestSlipsForEverEndWithTheirCause(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(groqSlip))
	inv := b.run()
	assert.True(t, inv.Incomplete)
	assert.Contains(t, inv.Answer, "refused 3 of its calls in a row (missing properties: 'sql'")
	assert.Len(t, b.model.Requests(), 5)
}

const manyRows = "SELECT n, 'Customer number ' || n FROM generate_series(1, 100) n, generate_series(1, %d)"

// longWork makes so many queries, and then answers.
func longWork(queries int) modeltest.Script {
	return func(r modeltest.Request) modeltest.Response {
		done := 0
		if len(r.Results) > 0 {
			_, _ = fmt.Sscanf(r.Results[len(r.Results)-1], `{"query_id":"q%d"`, &done)
		}
		if done == queries {
			return modeltest.Say("Done.")
		}
		return modeltest.Query(fmt.Sprintf(manyRows, done+1))
	}
}

func TestARequestOverAMinutesAllowanceIsShortened(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Responses, func(r modeltest.Request) modeltest.Response {
		if len(r.Body.Raw) > 16_000 {
			return modeltest.Fail(429, "rate_limit_exceeded",
				"Request too large for m on tokens per min (TPM): Limit 4000.")
		}
		return longWork(2)(r)
	})
	b.hasEarlierTurns(strings.Repeat("Long. ", 2000))
	assert.Equal(t, "Done.", b.run().Answer)
}

// tokensIn is what a small model's tokenizer makes of JSON, in which the escapes take room that text would not.
func tokensIn(json string) int { return len(json) * 10 / 36 }

func TestLongWorkFitsASmallContext(t *testing.T) {
	t.Parallel()
	for _, refusal := range []string{
		"You passed 5000 input tokens. However, the model's context length is only 4096 tokens.",
		"The input (5000 tokens) is longer than the model's context length (4096 tokens).",
	} {
		b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
			if tokensIn(r.Body.Raw) > 4096 {
				return modeltest.Fail(400, "", refusal)
			}
			return longWork(18)(r)
		})
		inv := b.run()
		assert.Equal(t, "Done.", inv.Answer)
		assert.Len(t, inv.Queries, 18)
		assert.Less(t, len(b.lastRequest().Results), 18, "the oldest are left out")
		assert.Equal(t, b.job.Question, b.lastRequest().Question)
	}
}

func TestAPromptThatLeavesNoRoomForTheReplyIsShortened(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		if r.Body.Get("messages.#").Int() == 2 {
			return modeltest.Say("A whole answer.")
		}
		cut := streamed("length", `{"content":"A wh"}`)
		cut.Events = append(cut.Events, `{"usage":{"prompt_tokens":4090,"completion_tokens":6}}`)
		return cut
	})
	b.hasEarlierTurns("Yes.")
	inv := b.run()
	assert.Equal(t, "A whole answer.", inv.Answer)
	assert.False(t, inv.Incomplete)
}

// ollama drops the oldest messages until the rest fit, and then the start of the prompt. Only its count tells.
func ollama(contextTokens int, fingerprint string, script modeltest.Script) modeltest.Script {
	return func(r modeltest.Request) modeltest.Response {
		messages := r.Body.Get("messages").Array()[1:]
		tokens, hasQuestion := tokensIn(r.Body.Raw), true
		for ; tokens > contextTokens && len(messages) > 1; messages = messages[1:] {
			tokens -= tokensIn(messages[0].Raw)
			hasQuestion = hasQuestion && !strings.Contains(messages[0].Get("content").Str, "# Question")
		}

		delta := `{"content":"What would you like to know?"}`
		if hasQuestion && tokens <= contextTokens {
			response := script(r)
			if delta = fmt.Sprintf(`{"content":%q}`, response.Text); response.Text == "" {
				sql := response.Calls[0].Arguments.(map[string]string)["sql"]
				delta = strings.Replace(callDelta, "SELECT 1", sql, 1)
			}
		}
		response := streamed("stop", delta)
		response.Events = append(response.Events, fmt.Sprintf(`{"system_fingerprint":%q,"usage":{"prompt_tokens":%d}}`,
			fingerprint, min(tokens, contextTokens)))
		return response
	}
}

func TestAPromptThatOllamaCutsIsShortened(t *testing.T) {
	t.Parallel()
	for _, fingerprint := range []string{"fp_ollama", "behind a gateway"} {
		for queries := range 6 {
			b := newBench(t, openai.Chat, ollama(4096, fingerprint, longWork(queries)))
			b.job.Question += strings.Repeat(" Leave out the orders that were cancelled.", 80)
			inv, err := b.try()
			require.NoError(t, err, "%s, %d queries", fingerprint, queries)
			assert.Equal(t, "Done.", inv.Answer, "%s, %d queries", fingerprint, queries)
		}
	}
}

func TestAContextThatNothingFitsNamesItsCure(t *testing.T) {
	t.Parallel()
	for _, script := range []modeltest.Script{
		ollama(2048, "fp_ollama", longWork(0)),
		modeltest.Steps(modeltest.Response{Text: "Hello!", PromptTokens: 1000}),
		modeltest.Steps(modeltest.Fail(500, "", "no user query found in messages")),
	} {
		_, err := newBench(t, openai.Chat, script).try()
		var shown *analyst.Error
		require.ErrorAs(t, err, &shown)
		assert.Equal(t, analyst.CodeContextOverflow, shown.Code)
		assert.Contains(t, shown.Message, "OLLAMA_CONTEXT_LENGTH")
	}
}

func TestHonestCountsAreNotTakenForCuts(t *testing.T) {
	t.Parallel()
	for name, count := range map[string]func(body gjson.Result) int{
		"made up and small":   func(gjson.Result) int { return 999 },
		"made up and large":   func(gjson.Result) int { return 8192 },
		"a quarter of bytes":  func(body gjson.Result) int { return len(body.Raw) / 4 },
		"a thrifty tokenizer": func(body gjson.Result) int { return len(body.Raw) / 5 },
		"no tools for the last answer": func(body gjson.Result) int {
			if body.Get("tool_choice").Exists() {
				return tokensIn(body.Get("messages").Raw)
			}
			return tokensIn(body.Raw)
		},
	} {
		b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
			response := longWork(5)(r)
			response.PromptTokens = count(r.Body)
			return response
		})
		b.Limits.ModelCalls = 6
		assert.Equal(t, "Done.", b.run().Answer, name)
		assert.Len(t, b.model.Requests(), 6, name)
	}
}

func TestWhatOnlyAProgramReadsIsNotMissed(t *testing.T) {
	t.Parallel()
	item := func(json string) string { return `{"type":"response.output_item.done","item":` + json + `}` }
	program := modeltest.Response{Events: []string{item(`{"type":"program","call_id":"p"}`)}}
	for n := range 16 {
		program.Events = append(program.Events, item(fmt.Sprintf(`{"type":"function_call","call_id":"c%d",`+
			`"name":"query_warehouse","arguments":"{\"sql\":\"`+manyRows+`\"}","caller":{"type":"program"}}`, n, n+1)))
	}
	// The provider's own passes over the prompt are all counted.
	program.Events = append(program.Events, `{"type":"response.completed","response":{"usage":{"input_tokens":9000}}}`)
	b := newBench(t, openai.Responses, modeltest.Steps(program, modeltest.Response{Text: "Done.", PromptTokens: 3500}))
	assert.Equal(t, "Done.", b.run().Answer)
	assert.Len(t, b.model.Requests(), 2)
}
