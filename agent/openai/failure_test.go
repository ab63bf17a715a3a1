package openai

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/modeltest"
)

func raw(status int, body string) modeltest.Response {
	return modeltest.Response{Status: status, Body: body}
}
func events(events ...string) modeltest.Response { return modeltest.Response{Events: events} }

func TestTheRealCauseIsGivenAndOnlyWhatMayPassIsWaitedFor(t *testing.T) {
	const (
		waits    = analyst.CodeModelUnavailable
		rejected = analyst.CodeModelRejected
		tooLong  = analyst.CodeContextOverflow
		noQuota  = analyst.CodeModelQuotaExhausted
	)
	fail := func(status int, message string) modeltest.Response { return modeltest.Fail(status, "", message) }
	for name, c := range map[string]struct {
		api      string
		response modeltest.Response
		code     analyst.Code
		says     string
	}{
		"a proxy's page": {Chat, raw(502, `<!DOCTYPE html><html><head><title>502 Bad Gateway</title><style>p{}</style>`+
			`<script>var a</script></head><body><h1>502 Bad Gateway</h1><hr><center>nginx &amp; co</center>`+
			`</body></html>`),
			waits, "unavailable: 502 Bad Gateway - nginx & co (HTTP 502)"},
		"no body":           {Chat, raw(503, ""), waits, "Service Unavailable (HTTP 503)"},
		"a filtered reply":  {Chat, chunks("content_filter", `{"content":"Half"}`), rejected, "content filter"},
		"filtered to blank": {Chat, chunks("content_filter"), rejected, "content filter"},
		"filtered on Responses": {Responses, events(`{"type":"response.incomplete","response":{"status":"incomplete",` +
			`"incomplete_details":{"reason":"content_filter"}}}`), rejected, "content filter"},
		"a filtered prompt": {Chat, events(`{"error":{"code":"content_filter","message":"Filtered"}}`),
			rejected, "Filtered"},
		"a 200 that is no reply": {Chat, raw(200, `{"error":"Unexpected endpoint or method."}`),
			rejected, "Unexpected endpoint or method.), not a stream; check OPENAI_BASE_URL"},

		"OpenAI, over a minute's tokens": {Responses, events(`{"type":"error","error":{"code":"rate_limit_exceeded",` +
			`"message":"Request too large for m on tokens per min (TPM): Limit 30000"}}`), tooLong, "Limit 30000"},
		"OpenAI, a minute's tokens spent": {Chat, fail(429, "Rate limit reached on tokens per min"), waits,
			"Rate limit"},
		"OpenAI, no tools on Chat": {Chat, fail(400,
			"Function tools are not supported here. Please use /v1/responses."),
			rejected, "ANALYST_MODEL_API=responses"},
		"Azure, no cause at all": {Responses,
			events(`{"type":"response.failed","response":{"status":"failed","error":null}}`),
			waits, "the response failed"},
		"Anthropic, overloaded": {Chat, events(`{"type":"ping"}`,
			`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), waits, "Overloaded"},
		"Anthropic, a spend limit": {Chat, fail(400, "You have reached your specified API usage limits."),
			noQuota, "reached"},
		"Anthropic, too long": {Chat, fail(400, "prompt is too long: 213462 tokens > 200000 maximum"),
			tooLong, "213462"},
		"Anthropic, a rate limit": {Chat, fail(429,
			"This would exceed the rate limit. Please reduce the prompt length."),
			waits, "rate limit"},
		"Gemini, a day's quota": {Chat, raw(429,
			`[{"error":{"code":429,"message":"You exceeded your quota","details":[`+
				`{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]},`+
				`{"retryDelay":"36s"}]}}]`),
			noQuota, "You exceeded"},
		"Gemini, no quota for the model": {Chat, fail(429, "Quota exceeded for metric: requests, limit: 0"),
			noQuota, "limit: 0"},
		"Gemini, within a stream": {Chat, events(`[{"error":{"code":503,"message":"Busy"}}]`), waits,
			"Busy (HTTP 503)"},
		"OpenRouter, the cause apart": {Chat, raw(400, `{"error":{"message":"Provider returned error","code":400,`+
			`"metadata":{"raw":"{\"error\":{\"message\":\"Corrupted signature\"}}"}}}`), rejected,
			"error: Corrupted signature"},
		"OpenRouter, an overflow apart": {Chat, raw(400, `{"error":{"message":"Provider returned error",`+
			`"metadata":{"raw":"prompt is too long"}}}`), tooLong, "prompt is too long"},
		"OpenRouter, within a choice": {Chat,
			events(`{"choices":[{"finish_reason":"error","error":{"code":502,"message":"Gone"}}]}`),
			waits, "Gone"},
		"Mistral, a list of complaints": {Chat, raw(422,
			`{"message":{"detail":[{"loc":["body","model"],"msg":"Required",`+
				`"input":"the whole prompt"}]}}`), rejected, "request: body.model: Required (HTTP 422)"},
		"vLLM, too long": {Chat, fail(400,
			"However, the model's context length is only 4096 tokens"), tooLong, "4096"},
		"SGLang, too long": {Chat, fail(400,
			"The input is longer than the model's context length (4096)"), tooLong, "4096"},
		"Ollama, the question dropped": {Chat, fail(500, "no user query found in messages"), tooLong,
			"OLLAMA_CONTEXT_LENGTH"},
		"Ollama, too little memory": {Chat, fail(500, "model requires more system memory"), rejected,
			"system memory"},
		"llama.cpp, no tool parser": {Chat, fail(500, "tools param requires --jinja flag"), rejected, "--jinja"},
		"llama.cpp, starting":       {Chat, fail(503, "Loading model"), waits, "Loading model"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := answering(t, c.api, c.response).ask(t)
			assert.Equal(t, c.code, analyst.CodeOf(err))
			assert.ErrorContains(t, err, c.says)
			_, isOutage := errors.AsType[*analyst.Outage](err)
			assert.Equal(t, c.code == waits, isOutage)
		})
	}
}

func TestAzureGivesTheCauseAfterTheFailure(t *testing.T) {
	response := events(`{"type":"response.failed","response":{"status":"failed","error":null,"output":[]}}`,
		`{"type":"error","error":{"type":"too_many_requests","code":"rate_limit_exceeded","message":"Over the limit"}}`)
	response.Header = http.Header{"Retry-After": {"30"}}
	_, err := answering(t, Responses, response).ask(t)
	var outage *analyst.Outage
	require.ErrorAs(t, err, &outage)
	assert.Contains(t, outage.Error(), "Over the limit")
	assert.Equal(t, 30*time.Second, outage.RetryAfter)
}

func TestGeminiGivesItsDelayInTheBody(t *testing.T) {
	_, err := answering(t, Chat, raw(429, `[{"error":{"message":"Wait","details":[`+
		`{"violations":[{"quotaId":"GenerateRequestsPerMinutePerProjectPerModel"}]},{"retryDelay":"36s"}]}}]`)).ask(t)
	var outage *analyst.Outage
	require.ErrorAs(t, err, &outage)
	assert.Equal(t, 36*time.Second, outage.RetryAfter)
}

func TestATLSMistakeIsNotWaitedFor(t *testing.T) {
	untrusted, plain := httptest.NewTLSServer(nil), httptest.NewServer(nil)
	defer untrusted.Close()
	defer plain.Close()
	for url, says := range map[string]string{
		untrusted.URL: "not trusted", strings.Replace(plain.URL, "http:", "https:", 1): "does not speak TLS",
	} {
		_, err := (&exchange{Model: New(Config{BaseURL: url})}).ask(t)
		assert.Equal(t, analyst.CodeModelRejected, analyst.CodeOf(err))
		assert.ErrorContains(t, err, says)
	}
}

func FuzzFailure(f *testing.F) {
	f.Add(`[{"error":{"message":{"detail":[{"loc":["a",1],"msg":"b"}]},"metadata":{"raw":"<title>` +
		testKey + `</title>"}}}]`)
	f.Fuzz(func(t *testing.T, body string) {
		message := client{Config: Config{APIKey: testKey}}.failure(http.StatusBadGateway, body).message
		require.True(t, utf8.ValidString(message))
		require.NotContains(t, message, "\n")
		require.NotContains(t, message, testKey)
		require.Less(t, len(message), 2*maxMessageBytes)
	})
}
