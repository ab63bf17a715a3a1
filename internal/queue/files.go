package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"analyst"
	"analyst/internal/panics"
)

const (
	filesSubject = "analyst.files"
	// A worker says every so often that it is still reading. After a longer silence, another is asked.
	stillReadingEvery = 2 * time.Second
	readerSilence     = 10 * time.Second
	readerTries       = 3
)

// FileRequest asks a worker to read an upload, and to save its tables. The file itself stays in PostgreSQL.
type FileRequest struct {
	ID    string           `json:"id"`
	Owner analyst.Identity `json:"owner"`
}

// fileReply is the last message for a request. Those before it are empty.
type fileReply struct {
	Error *analyst.Error `json:"error"`
}

var errNoReader = analyst.Errorf(analyst.CodeUnavailable,
	"no worker answered; reading a file needs NATS and a running worker")

// AskToRead returns once a worker has read a file, or has said why it cannot be read.
func (q *Queue) AskToRead(ctx context.Context, request FileRequest) (err error) {
	for range readerTries {
		if err = q.askToReadOnce(ctx, request); analyst.CodeOf(err) != analyst.CodeUnavailable || ctx.Err() != nil {
			break
		}
	}
	return err
}

func (q *Queue) askToReadOnce(ctx context.Context, request FileRequest) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	replies, err := q.conn.SubscribeSync(q.conn.NewInbox())
	if err != nil {
		return fmt.Errorf("%w: %w", errNoReader, err)
	}
	defer replies.Unsubscribe() //nolint:errcheck // It fails only without a connection, and then it is gone anyway.

	err = q.conn.PublishRequest(filesSubject, replies.Subject, body)
	for err == nil {
		var message *nats.Msg
		waiting, cancel := context.WithTimeout(ctx, readerSilence)
		message, err = replies.NextMsgWithContext(waiting)
		cancel()
		if err != nil || len(message.Data) == 0 {
			continue
		}
		var reply fileReply
		if err := json.Unmarshal(message.Data, &reply); err != nil || reply.Error == nil {
			return err
		}
		return reply.Error
	}
	return fmt.Errorf("%w: %w", errNoReader, err)
}

// ServeFiles subscribes at once. The function that it returns answers requests until its context ends.
func (q *Queue) ServeFiles(read func(context.Context, FileRequest) error) (func(context.Context), error) {
	requests := make(chan *nats.Msg, eventBuffer)
	subscription, err := q.conn.ChanQueueSubscribe(filesSubject, "workers", requests)
	if err != nil {
		return nil, fmt.Errorf("subscribe to requests to read files: %w", err)
	}
	return func(ctx context.Context) {
		// Each user has few uploads at a time, and the children that read them are shared fairly.
		var answering sync.WaitGroup
		defer answering.Wait()
		for {
			select {
			case message := <-requests:
				answering.Go(func() { answerFile(ctx, message, read) })
			case <-ctx.Done():
				_ = subscription.Unsubscribe() // Whoever has asked in vain asks again.
				return
			}
		}
	}, nil
}

func answerFile(ctx context.Context, message *nats.Msg, read func(context.Context, FileRequest) error) {
	done := make(chan error, 1)
	go func() {
		done <- panics.Catch(ctx, func() error {
			var request FileRequest
			if err := json.Unmarshal(message.Data, &request); err != nil {
				return err
			}
			return read(ctx, request)
		})
	}()
	for {
		select {
		case <-time.After(stillReadingEvery):
			_ = message.Respond(nil)
		case err := <-done:
			var reply fileReply
			if err != nil && !errors.As(err, &reply.Error) {
				reply.Error = analyst.Errorf(analyst.CodeUnavailable, "the worker could not read the file just now")
			}
			body, _ := json.Marshal(reply) // Strings always encode.
			_ = message.Respond(body)
			return
		}
	}
}
