// Package openai speaks to OpenAI and compatible servers, by the Responses API or by Chat Completions.
//
// The SDK sends the requests. Streams are read by path instead, because compatible servers bend their shape, and
// because what a provider sends must go back to it unchanged.
package openai

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"analyst"
	"analyst/agent"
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
	// OnWorkaround may be nil. It is told, once for each, how requests were changed to suit the server.
	OnWorkaround func(notice string)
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
	c := client{Config: config, sdk: new(sdk.NewClient(options...))}
	if config.API == Responses || config.API == "" && DefaultAPI(config.BaseURL) == Responses {
		return &model{Config: config, api: responsesAPI{c}}
	}
	return &model{Config: config, api: chatAPI{c}}
}

// api is one of the two APIs.
type api interface {
	body(request agent.Request, changes workarounds) ([]byte, error)
	// send returns what the server says is wrong as a *failure.
	send(ctx context.Context, body encoder, onText func(string)) (agent.Reply, error)
}

type model struct {
	Config
	api api
	// needed holds the workarounds that the server has been found to need.
	needed atomic.Uint32
}

// Reply asks again for as long as the server names something that can be changed. Each change is made once.
func (m *model) Reply(ctx context.Context, request agent.Request, onText func(string)) (agent.Reply, error) {
	request.Messages = alternating(request.Messages)
	changes := workarounds(m.needed.Load())
	body := func() ([]byte, error) { return m.api.body(request, changes) }

	var tried []attempt
	for {
		reply, err := m.api.send(ctx, body, onText)
		if refusal, ok := errors.AsType[*failure](err); ok {
			if next, found := m.nextAttempt(request, changes, refusal); found {
				tried = append(tried, next)
				changes |= next.change
				continue
			}
		}

		reply, err = settle(request, reply, err)
		if analyst.CodeOf(err) != analyst.CodeModelRejected {
			m.remember(tried) // A change that did not help may have been a wrong guess.
		}
		return reply, err
	}
}

// settle turns what came back into a reply, a slip that the model can mend, or an error for the user.
func settle(request agent.Request, reply agent.Reply, err error) (agent.Reply, error) {
	failed, isFailure := errors.AsType[*failure](err)
	switch {
	case isFailure && failed.isSlip():
		return agent.Reply{Slip: failed.slip()}, nil
	case isFailure:
		return agent.Reply{}, failed.classify()
	case errors.Is(err, errUnparsedCall):
		return settleUnparsedCall(request, reply)
	case err != nil:
		return agent.Reply{}, err
	}
	return reply, nil
}
