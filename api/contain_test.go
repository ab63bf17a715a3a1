package api_test

import (
	"context"
	"encoding/csv"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/budget"
	"analyst/internal/client"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

type panickyAuth struct{ api.Authenticator }

func (p panickyAuth) Identify(ctx context.Context, authorization string) (analyst.Caller, error) {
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

// oneLargeResult has cells that JSON must escape, and that are longer than any buffer.
const oneLargeResult = `SELECT n, repeat(E'é"\n', 20000) FROM generate_series(1, 100) n`

func TestALargeResultComesWholeByEveryRoute(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	inv, want := s.Run(oneLargeResult), strings.Repeat("é\"\n", 20000)
	path := address.Investigation(inv.ID)
	assert.Equal(t, want, *inv.Queries[0].Rows[99][1])

	_, events := send(t, s.User, "GET", path+"/events", "")
	data := regexp.MustCompile(`(?m)^data: `).Split(events, -1)
	require.Len(t, data, 3)
	assert.Equal(t, want, gjson.Get(data[1], "query.rows.99.1").Str)
	assert.Equal(t, want, gjson.Get(data[2], "queries.0.rows.99.1").Str)

	_, text := send(t, s.User, "GET", path+"/queries/q1/csv", "")
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, []string{"100", want}, records[100])

	wide := s.Run("SELECT " + strings.Repeat("n, ", 199) + "n FROM generate_series(1, 100) n")
	_, report := send(t, s.User, "GET", address.Investigation(wide.ID)+"/report", "")
	assert.Contains(t, report, "| 100 |\n\n100 rows.")
	published := stacktest.AwaitPublished(t, stacktest.JetStream(t, s.NATS.URL()), wide.ResultSubject)
	assert.Equal(t, "100", gjson.GetBytes(published.Data, "queries.0.rows.99.199").Str)
}

func TestReadersThatStallAreDroppedAndHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	memory := budget.ForAPI(256 << 20)
	s := stacktest.Start(t, stacktest.Options{API: func(c *api.Config) { c.Budget, c.WriteTimeout = memory, 2*time.Second }})
	const sql = "SELECT repeat('x', 8000000)"
	bo := s.As("growth", "bo", "default")
	mine, theirs := s.Run(sql), bo.Run(sql)

	var stalled []net.Conn
	for range 8 {
		stalled = append(stalled, s.Stall(address.Investigation(mine.ID)))
	}
	testenv.Await(t, "them to hold memory", func() bool { return memory.Used() > 16e6 })
	assert.Len(t, *bo.Get(theirs.ID).Queries[0].Rows[0][0], 8e6)

	testenv.Await(t, "them to be dropped", func() bool { return memory.Used() == 0 })
	received, _ := io.ReadAll(stalled[0])
	assert.Less(t, len(received), 8_000_000)
}
