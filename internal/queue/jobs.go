package queue

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Announce puts jobs on the work queue without waiting for an answer, since the sweep repeats one that was lost.
func (q *Queue) Announce(ids []string) {
	for _, id := range ids {
		if q.conn.Publish(jobsPrefix+id, []byte(id)) != nil {
			return
		}
	}
}

// CheckJobs announces one job, and returns the reason if NATS refuses it, as it does when its storage is full.
func (q *Queue) CheckJobs(ctx context.Context, id string) error { return publishJob(ctx, q.js, id) }

func publishJob(ctx context.Context, js jetstream.JetStream, id string) error {
	_, err := js.Publish(ctx, jobsPrefix+id, []byte(id), jetstream.WithRetryAttempts(0))
	// A job that is already waiting is refused too. Whoever finds no stream creates it.
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && !strings.Contains(refusal.Description, "messages per subject") {
		return fmt.Errorf("NATS refuses jobs, so nothing starts; if its storage is full, enlarge it, "+
			"or limit stream %s with NATS_MAX_BYTES: %w", ResultsStream, err)
	}
	return nil
}

// Job is a message saying that an investigation may be runnable.
type Job struct {
	ID      string
	message jetstream.Msg
}

// Take removes the job from the queue. It comes before the claim, so that the job can be queued again at once.
func (j Job) Take(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return j.message.DoubleAck(ctx)
}

// Puller takes jobs for one worker. It is for one goroutine.
type Puller struct {
	queue    *Queue
	wait     time.Duration
	consumer jetstream.Consumer
}

// Puller returns a puller whose pulls, and whose untaken jobs, last for wait at most. So a worker that freezes
// traps no job for longer.
func (q *Queue) Puller(wait time.Duration) *Puller { return &Puller{queue: q, wait: wait} }

// Pull hands up to n jobs to handle as they come. After an error, the next pull recreates whatever is missing.
func (p *Puller) Pull(ctx context.Context, n int, handle func(Job)) error {
	if p.consumer == nil {
		if err := p.attach(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, p.wait)
	defer cancel()
	batch, err := p.consumer.Fetch(n, jetstream.FetchContext(ctx))
	if err == nil {
		for message := range batch.Messages() {
			handle(Job{ID: strings.TrimPrefix(message.Subject(), jobsPrefix), message: message})
		}
		err = batch.Error()
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return nil
	}
	// The server ends an empty pull before the deadline, so reaching it means that the consumer may be gone.
	p.consumer = nil
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return fmt.Errorf("pull jobs: %w", err)
}

func (p *Puller) attach(ctx context.Context) error {
	if _, err := p.queue.EnsureStreams(ctx); err != nil {
		return err
	}
	consumer, err := p.queue.js.CreateOrUpdateConsumer(ctx, JobsStream, jetstream.ConsumerConfig{
		Durable: "workers", AckPolicy: jetstream.AckExplicitPolicy, AckWait: p.wait, MaxAckPending: -1,
	})
	if err != nil {
		return fmt.Errorf("ensure the workers' consumer: %w", err)
	}
	p.consumer = consumer
	return nil
}
