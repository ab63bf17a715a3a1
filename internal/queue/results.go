package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/export"
)

// headerRoom is left free in a message, since headers count toward the server's limit.
const headerRoom = 1 << 10

// tooLargeForStream is the refusal of a message by a stream whose operator has given it a limit of its own.
const tooLargeForStream jetstream.ErrorCode = 10054

// PublishResult returns once the results stream has an ending.
func (q *Queue) PublishResult(ctx context.Context, inv analyst.Investigation, source analyst.RowSource) error {
	if !q.Connected() {
		return ErrDown
	}
	err := q.publishResult(ctx, inv, source, int(q.conn.MaxPayload())-headerRoom)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == tooLargeForStream {
		return q.publishResult(ctx, inv, source, 0)
	}
	return err
}

func (q *Queue) publishResult(ctx context.Context, inv analyst.Investigation, source analyst.RowSource, maxBytes int) error {
	body, err := resultBody(inv, source, maxBytes)
	if err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := q.js.Publish(ctx, inv.ResultSubject, body, jetstream.WithMsgID(inv.ID), jetstream.WithRetryAttempts(0)); err != nil {
		return fmt.Errorf("publish the result: %w", err)
	}
	return nil
}

// resultBody is the REST JSON if that fits, else that without rows, else a pointer to it.
func resultBody(inv analyst.Investigation, source analyst.RowSource, maxBytes int) ([]byte, error) {
	if body, err := export.WholeJSON(inv, source, maxBytes); err != nil || body != nil {
		return body, err
	}
	inv.Queries = slices.Clone(inv.Queries)
	for i := range inv.Queries {
		inv.Queries[i].Rows = []analyst.Row{}
	}
	body, err := json.Marshal(struct {
		analyst.Investigation
		RowsOmitted bool   `json:"rows_omitted"`
		URL         string `json:"url"`
	}{inv, true, address.Investigation(inv.ID)})
	if err != nil || len(body) <= maxBytes {
		return body, err
	}
	return json.Marshal(map[string]any{"id": inv.ID, "status": inv.Status, "url": address.Investigation(inv.ID)})
}

// PurgeResult removes an ending from the results stream.
func (q *Queue) PurgeResult(ctx context.Context, subject string) error {
	if !q.Connected() {
		return ErrDown
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := q.js.Stream(ctx, ResultsStream)
	if err == nil {
		err = stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
	}
	if err != nil {
		return fmt.Errorf("purge a result: %w", err)
	}
	return nil
}
