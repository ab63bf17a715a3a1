package main

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/queue"
	"analyst/internal/testing/testenv"
)

type lines chan string

func (l lines) Write(line []byte) (int, error) { l <- string(line); return len(line), nil }

func start(t *testing.T, url, name string) lines {
	ctx, stop := context.WithCancel(context.Background())
	printed := make(lines, 10)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, subscribe(ctx, url, name, "analyst.results.>", printed)) })
	t.Cleanup(func() { stop(); running.Wait() })
	return printed
}

func publish(t *testing.T, url, team, id string) {
	q, err := queue.Connect(queue.Config{URL: url}, zap.NewNop())
	require.NoError(t, err)
	defer q.Close()
	_, err = q.EnsureStreams(t.Context())
	require.NoError(t, err)
	require.NoError(t, q.PublishResult(t.Context(), analyst.Investigation{Summary: analyst.Summary{
		ID: id, Status: analyst.StatusSucceeded, Outcome: analyst.Outcome{Answer: "42"},
		ResultSubject: address.ResultSubject(analyst.Identity{Team: team, User: "ana", Warehouse: "default"}, id),
	}}, nil))
}

func TestTheSubscriberPrintsEachResultOnceThroughAWipe(t *testing.T) {
	first := testenv.NATS(t)
	url, address := first.URL(), first.Address()
	publish(t, url, "growth", "1")
	printed := start(t, url, "example")
	assert.Equal(t, "1 succeeded \"42\"\n", testenv.Receive(t, "a result", printed))

	first.Stop()
	testenv.NATSAt(t, address)
	publish(t, url, "growth", "1")
	publish(t, url, "growth", "2")
	assert.Equal(t, "2 succeeded \"42\"\n", testenv.Receive(t, "a result", printed))
}

func TestPermissionsHoldASubscriberToItsTeam(t *testing.T) {
	t.Setenv("ANALYST_NATS_PASSWORD", "first")
	t.Setenv("GROWTH_NATS_PASSWORD", "second")
	options, err := server.ProcessConfigFile("nats.conf")
	require.NoError(t, err)
	options.Host, options.Port, options.StoreDir, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, t.TempDir(), true
	broker, err := server.NewServer(options)
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(func() { broker.Shutdown(); broker.WaitForShutdown() })
	require.True(t, broker.ReadyForConnections(testenv.Patience))
	as := func(login string) string { return strings.Replace(broker.ClientURL(), "://", "://"+login+"@", 1) }

	publish(t, as("analyst:first"), "sales", "1")
	publish(t, as("analyst:first"), "growth", "2")
	operator, err := nats.Connect(as("analyst:first"))
	require.NoError(t, err)
	defer operator.Close()
	js, err := jetstream.New(operator)
	require.NoError(t, err)
	consumer, err := js.CreateConsumer(t.Context(), stream, jetstream.ConsumerConfig{Durable: "growth", FilterSubject: "analyst.results.growth.>"})
	require.NoError(t, err)

	assert.Equal(t, "2 succeeded \"42\"\n", testenv.Receive(t, "a result", start(t, as("growth:second"), "growth")))
	testenv.Await(t, "the acknowledgement", func() bool {
		info, err := consumer.Info(t.Context())
		return err == nil && info.AckFloor.Stream == 2
	})

	denied := make(chan error, 1)
	conn, err := nats.Connect(as("growth:second"), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denied <- err }))
	require.NoError(t, err)
	defer conn.Close()
	for _, subject := range []string{"analyst.results.sales.>", "analyst.results.>", "analyst.events.>", "_INBOX.>"} {
		_, err := conn.SubscribeSync(subject)
		require.NoError(t, err)
		assert.ErrorIs(t, testenv.Receive(t, "a refusal to subscribe to "+subject, denied), nats.ErrPermissionViolation)
	}
	for _, subject := range []string{
		"$JS.API.CONSUMER.CREATE.ANALYST_RESULTS.growth", "$JS.API.STREAM.MSG.GET.ANALYST_RESULTS", "$JS.API.DIRECT.GET.ANALYST_RESULTS",
		"analyst.tables", "analyst.jobs.1", "analyst.results.growth.ana.default.3",
	} {
		require.NoError(t, conn.Publish(subject, []byte("{}")))
		assert.ErrorIs(t, testenv.Receive(t, "a refusal to publish to "+subject, denied), nats.ErrPermissionViolation)
	}
}
