package e2e

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// startFloor returns the least that a durable investigation could be: insert, publish, claim, four saved steps,
// finish, publish, ack. It has no HTTP, model, warehouse, fence or index but its keys, and all is in one process.
func startFloor(b *testing.B) (investigate func()) {
	ctx, pool := context.Background(), testenv.Pool(b, testenv.Database(b)+"&pool_max_conns=20")
	exec := func(sql string, args ...any) {
		_, err := pool.Exec(ctx, sql, args...)
		assert.NoError(b, err)
	}
	exec("CREATE TABLE jobs (id uuid PRIMARY KEY, status text); CREATE TABLE steps (id uuid, n int, body text, PRIMARY KEY (id, n))")
	js := stacktest.JetStream(b, testenv.NATS(b).URL())
	publish := func(subject, body string) {
		_, err := js.Publish(ctx, subject, []byte(body))
		assert.NoError(b, err)
	}
	for name, retention := range map[string]jetstream.RetentionPolicy{"jobs": jetstream.WorkQueuePolicy, "results": jetstream.LimitsPolicy} {
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: name, Retention: retention})
		require.NoError(b, err)
	}
	consumer, err := js.CreateConsumer(ctx, "jobs", jetstream.ConsumerConfig{Durable: "workers"})
	require.NoError(b, err)

	var waiting sync.Map
	body := strings.Repeat("x", 500)
	consuming, err := consumer.Consume(func(job jetstream.Msg) {
		go func() {
			id := string(job.Data())
			exec("UPDATE jobs SET status = 'running' WHERE id = $1", id)
			for n := range 4 {
				exec("INSERT INTO steps VALUES ($1, $2, $3)", id, n, body)
			}
			exec("UPDATE jobs SET status = 'succeeded' WHERE id = $1", id)
			publish("results", body)
			assert.NoError(b, job.Ack())
			done, _ := waiting.LoadAndDelete(id)
			close(done.(chan struct{}))
		}()
	})
	require.NoError(b, err)
	b.Cleanup(consuming.Stop)
	return func() {
		id, done := uuid.Must(uuid.NewV7()).String(), make(chan struct{})
		waiting.Store(id, done)
		exec("INSERT INTO jobs VALUES ($1, 'queued')", id)
		publish("jobs", id)
		<-done
	}
}
