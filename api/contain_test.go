package api_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"analyst"
	"analyst/api"
	"analyst/internal/client"
	"analyst/internal/testing/stacktest"
)

type panickyAuth struct{ api.Authenticator }

func (p panickyAuth) Identify(ctx context.Context, authorization string) (analyst.Identity, error) {
	if authorization == "Bearer boom" {
		panic("boom")
	}
	return p.Authenticator.Identify(ctx, authorization)
}

func TestAPanicFailsOnlyItsOwnRequest(t *testing.T) {
	t.Parallel()
	core, logged := observer.New(zap.ErrorLevel)
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, API: func(c *api.Config) {
		c.Auth, c.Memories, c.Queue, c.Log = panickyAuth{c.Auth}, nil, nil, zap.New(core)
	}})
	boom := stacktest.NewUser(t, client.Client{URL: s.URL, Key: "boom"})
	assert.Equal(t, analyst.CodeInternal, boom.Refused("GET", "/v1/sessions", nil).Code)
	assert.Equal(t, analyst.CodeInternal, s.Refused("GET", "/v1/memories", nil).Code)
	_, reply := send(t, s.User, "POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_tables", "arguments": {}}}`,
		"Accept", "application/json, text/event-stream")
	assert.Contains(t, reply, "an internal error occurred")

	s.Call("GET", "/v1/sessions", nil, nil)
	assert.Equal(t, 3, logged.FilterMessage("a panic was contained").FilterFieldKey("stack").Len())
}
