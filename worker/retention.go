package worker

import (
	"context"

	"go.uber.org/zap"
)

// retentionBatch is small, because one session may hold hundreds of results.
const retentionBatch = 10

// applyRetention runs apart from the sweep, which a slow deletion must not delay. Workers skip each other's rows,
// and the sweep purges the deleted results from the stream.
func (w *Worker) applyRetention(ctx context.Context) {
	for w.Retention > 0 {
		purges, err := w.Ledger.DeleteOldSessions(ctx, w.Retention, retentionBatch)
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("could not delete old sessions", zap.Error(err))
		}
		if len(purges) == 0 && !pause(ctx, w.Lease) {
			return
		}
	}
}
