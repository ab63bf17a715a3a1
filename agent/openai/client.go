// Package openai speaks to OpenAI and compatible servers, by the Responses API or by Chat Completions.
//
// The SDK sends the requests. Streams are read by path instead, because compatible servers bend their shape, and
// because what a provider sends must go back to it unchanged.
package openai

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
	"analyst/internal/neterr"
)

// The two APIs.
const (
	Responses = "responses"
	Chat      = "chat"
)

const (
	// maxSilence is long, because a reasoning model may think for minutes before its first event.
	maxSilence = 5 * time.Minute
	// maxStreamBytes stops a model that never ends. Events are far larger than the text that they carry.
	maxStreamBytes = 64 << 20
	// maxReplyBytes bounds what is kept of a reply: its text, reasoning and calls. No model writes a quarter of it.
	maxReplyBytes = 2 << 20
	// maxCalls bounds the steps that one reply makes. The agent runs far fewer.
	maxCalls  = 256
	idleConns = 256
)

// Config says which model to use, and how.
type Config struct {
	APIKey string
	// BaseURL is empty for OpenAI itself.
	BaseURL string
	Model   string
	// API is Responses or Chat. Empty picks by the base URL.
	API string
	// Effort is the reasoning effort on Responses. Empty leaves it out.
	Effort string
	// HostedTools turns on tool search and programmatic tool calling on Responses.
	HostedTools bool
}

// DefaultAPI is Responses for OpenAI and Azure, and Chat for any other server.
func DefaultAPI(baseURL string) string {
	address, err := url.Parse(baseURL)
	if err != nil {
		return Chat
	}
	for _, domain := range []string{".openai.com", ".azure.com", ".azure.us", ".azure.cn"} {
		if baseURL == "" || strings.HasSuffix(address.Hostname(), domain) {
			return Responses
		}
	}
	return Chat
}

// New returns a model.
func New(config Config) agent.Model {
	transport := &http.Transport{}
	if usual, ok := http.DefaultTransport.(*http.Transport); ok {
		transport = usual.Clone()
	}
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConns, idleConns
	options := []option.RequestOption{
		option.WithAPIKey(config.APIKey), option.WithHTTPClient(&http.Client{Transport: transport}),
		// The SDK would wait in the worker's slot, and would retry an exhausted quota.
		option.WithMaxRetries(0),
	}
	if config.BaseURL != "" {
		options = append(options, option.WithBaseURL(config.BaseURL))
	}
	c := client{Config: config, sdk: sdk.NewClient(options...)}
	if config.API == Responses || config.API == "" && DefaultAPI(config.BaseURL) == Responses {
		return responsesModel{c}
	}
	return chatModel{c}
}

type client struct {
	Config
	sdk sdk.Client
}

var errSilent = errors.New("silent")

// stream posts a request, and gives each event to handle until the stream ends or handle says that it has.
// An event that is not JSON, as the closing [DONE] is not, is given as a string.
func (c client) stream(ctx context.Context, path string, body []byte, handle func(gjson.Result) (ended bool, err error)) error {
	call, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(maxSilence, func() { stop(errSilent) })
	defer silence.Stop()

	var response *http.Response
	err := c.sdk.Post(call, path, nil, &response, option.WithRequestBody("application/json", body), option.WithResponseInto(&response))
	if response != nil {
		defer response.Body.Close()
	}
	if response != nil && response.StatusCode >= http.StatusBadRequest {
		body, _ := io.ReadAll(response.Body) // The SDK has buffered it.
		return c.classify(response.StatusCode, response.Header, gjson.ParseBytes(body), string(body))
	}
	if err != nil {
		return connectionError(ctx, call, err)
	}

	events, received := ssestream.NewDecoder(response), 0
	for events.Next() {
		silence.Reset(maxSilence)
		data := strings.TrimSpace(string(events.Event().Data))
		if received += len(data) + 1; received > maxStreamBytes {
			return analyst.Errorf(analyst.CodeModelRejected, "the model's reply passed %d MiB without ending", maxStreamBytes>>20)
		}
		event := gjson.Result{Type: gjson.String, Str: data}
		if gjson.Valid(data) {
			event = gjson.Parse(data)
		}
		if ended, err := handle(event); ended || err != nil {
			drain(response.Body, stop)
			return err
		}
	}
	if kind := response.Header.Get("Content-Type"); events.Err() == nil && received == 0 && kind != "" && !strings.Contains(kind, "event-stream") {
		return analyst.Errorf(analyst.CodeModelRejected,
			"the model server answered with %s, not a stream; check OPENAI_BASE_URL, which usually ends in /v1", kind)
	}
	if events.Err() != nil {
		return connectionError(ctx, call, events.Err())
	}
	return errCutStream
}

// drain reads the last bytes of a stream that has ended, so that its connection can be used again.
func drain(body io.Reader, stop context.CancelCauseFunc) {
	defer time.AfterFunc(100*time.Millisecond, func() { stop(nil) }).Stop()
	_, _ = io.Copy(io.Discard, body)
}

var errReplyTooLarge = analyst.Errorf(analyst.CodeModelRejected,
	"the model's reply passed %d MiB or %d tool calls without ending", maxReplyBytes>>20, maxCalls)

var errCutStream = unavailable("its stream ended before the reply did")

func unavailable(reason string) *analyst.Outage {
	return &analyst.Outage{Cause: analyst.Errorf(analyst.CodeModelUnavailable, "the model is unavailable: %s", reason)}
}

func connectionError(ctx, call context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(context.Cause(call), errSilent):
		return unavailable("it sent nothing for " + maxSilence.String())
	case neterr.Unreachable(err):
		outage := unavailable("its server cannot be reached (" + neterr.Cause(err) + "); check OPENAI_BASE_URL")
		outage.Unreachable = true
		return outage
	}
	return unavailable(neterr.Cause(err))
}
