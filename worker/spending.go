package worker

import (
	"context"
	"time"

	"go.uber.org/zap"
)

// foldEvery is also how long a row of spending must have been idle to be folded.
const foldEvery = 10 * time.Minute

// tendSpending begins with the questions that wait for a budget, since a new budget comes with a new worker.
func (w *Worker) tendSpending(ctx context.Context) {
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("could not tend the records of spending", zap.Error(err))
		}
	}
	warn(w.Ledger.RecheckBudgets(ctx))
	for pause(ctx, foldEvery) {
		warn(w.Ledger.FoldSpending(ctx, foldEvery))
	}
}
