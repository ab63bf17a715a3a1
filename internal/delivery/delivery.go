// Package delivery tells NATS what PostgreSQL has committed. A failure here loses nothing: the sweep tries again.
package delivery

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/queue"
	"analyst/memory"
)

// Courier carries endings and deletions to NATS.
type Courier struct {
	Ledger *ledger.Ledger
	Queue  *queue.Queue
	Log    *zap.Logger
}

// Ended wakes those who wait for an investigation, queues the jobs that its ending made due, and publishes it.
func (c Courier) Ended(ctx context.Context, inv analyst.Investigation, due ledger.Jobs) {
	c.Queue.PublishEvent(inv.Owner, inv.ID, analyst.Event{})
	c.Queue.Announce(due)
	if err := c.publish(ctx, inv); err != nil && !errors.Is(err, queue.ErrDown) {
		c.Log.Warn("the result is left for the sweep to publish", zap.String("investigation_id", inv.ID), zap.Error(err))
	}
}

// Republish reads an ending back from PostgreSQL and publishes it.
func (c Courier) Republish(ctx context.Context, ended analyst.Summary) error {
	inv, err := c.Ledger.Get(ctx, ended.Owner, ended.ID)
	if errors.Is(err, ledger.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.publish(ctx, inv)
}

func (c Courier) publish(ctx context.Context, inv analyst.Investigation) error {
	if err := c.Queue.PublishResult(ctx, inv); err != nil {
		return err
	}
	err := c.Ledger.MarkPublished(ctx, inv.ID)
	if errors.Is(err, ledger.ErrNotFound) {
		// Its session was deleted while the message was on its way.
		return c.Queue.PurgeResult(ctx, inv.ResultSubject)
	}
	return err
}

// Deleted wakes those who wait for deleted investigations, and removes their results from the stream.
func (c Courier) Deleted(ctx context.Context, purges []memory.Purge) error {
	for _, purge := range purges {
		c.Queue.PublishEvent(purge.Identity, purge.InvestigationID, analyst.Event{})
		if err := c.Queue.PurgeResult(ctx, purge.ResultSubject(purge.InvestigationID)); err != nil {
			return err
		}
	}
	return nil
}
