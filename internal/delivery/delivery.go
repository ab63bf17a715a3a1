// Package delivery tells NATS what PostgreSQL has committed. A failure here loses nothing: the sweep tries again.
package delivery

import (
	"context"
	"errors"
	"slices"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/ledger"
	"analyst/internal/queue"
)

// Courier carries endings and deletions to NATS.
type Courier struct {
	Ledger *ledger.Ledger
	Queue  *queue.Queue
	Log    *zap.Logger
}

// Ended wakes those who wait for an investigation, queues the jobs that its ending made due, and publishes it. If
// that succeeds, the caller owes a Confirm.
func (c Courier) Ended(ctx context.Context, inv analyst.Investigation, due ledger.Jobs) (published bool) {
	c.Queue.PublishEvent(inv.Owner, inv.ID, analyst.Event{})
	c.Queue.Announce(due)
	err := c.Queue.PublishResult(ctx, inv, c.Ledger.ShownRows(ctx, inv.Summary))
	if err != nil && !errors.Is(err, queue.ErrDown) {
		c.Log.Warn("the result is left for the sweep to publish", zap.String("investigation_id", inv.ID), zap.Error(err))
	}
	return err == nil
}

// Republish reads an ending back from PostgreSQL and publishes it.
func (c Courier) Republish(ctx context.Context, ended analyst.Summary) error {
	inv, err := c.Ledger.Get(ctx, ended.Owner, ended.ID)
	if err == nil {
		err = c.Queue.PublishResult(ctx, inv, c.Ledger.ShownRows(ctx, inv.Summary))
	}
	if analyst.CodeOf(err) == analyst.CodeNotFound {
		return nil // Its session has been deleted.
	}
	if err != nil {
		return err
	}
	return c.Confirm(ctx, ended)
}

// Confirm records that endings have been published. Without it, the sweep publishes them again.
func (c Courier) Confirm(ctx context.Context, published ...analyst.Summary) error {
	ids := make([]string, len(published))
	for i, ended := range published {
		ids[i] = ended.ID
	}
	marked, err := c.Ledger.MarkPublished(ctx, ids)
	for _, ended := range published {
		// Its session was deleted while the message was on its way.
		if err == nil && len(marked) < len(ids) && !slices.Contains(marked, ended.ID) {
			err = c.Queue.PurgeResult(ctx, ended.ResultSubject)
		}
	}
	return err
}

// Deleted wakes those who wait for deleted investigations, and removes their results from the stream.
func (c Courier) Deleted(ctx context.Context, purges []ledger.Purge) error {
	for _, purge := range purges {
		c.Queue.PublishEvent(purge.Identity, purge.InvestigationID, analyst.Event{})
		if err := c.Queue.PurgeResult(ctx, address.ResultSubject(purge.Identity, purge.InvestigationID)); err != nil {
			return err
		}
	}
	return nil
}
