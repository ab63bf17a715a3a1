package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgxpool"

	"go.uber.org/zap"

	"analyst/agent"
	"analyst/internal/app"
	"analyst/internal/eval"
	"analyst/internal/knowledge"
	"analyst/internal/reviewed"
)

// reviewedTrials asks the description of each warehouse's reviewed queries, with their SQL as the gold.
func (c *evalCommand) reviewedTrials(
	ctx context.Context, progress io.Writer, a *agent.Agent, opened *app.Closers,
) (trials []eval.Trial, err error) {
	logins, err := c.Logins()
	if err != nil {
		return nil, err
	}
	if len(logins) == 0 {
		return nil, errors.New("reviewed queries are run on your warehouse; set WAREHOUSE_URL")
	}
	err = c.State.WithState(ctx, progress, func(pool *pgxpool.Pool) error {
		for _, login := range logins {
			more, err := c.trialsOf(ctx, login, reviewed.New(pool), a, opened)
			if err != nil {
				return err
			}
			trials = append(trials, more...)
		}
		return nil
	})
	if err == nil && len(trials) == 0 {
		return nil, errors.New("no warehouse has a reviewed query, in its context files or kept by an admin")
	}
	return trials, err
}

func (c *evalCommand) trialsOf(
	ctx context.Context, login app.Login, store *reviewed.Store, a *agent.Agent, opened *app.Closers,
) (trials []eval.Trial, err error) {
	kept, err := store.List(ctx, login.Name)
	if err != nil {
		return nil, err
	}
	warehouse, err := login.Open(c.WarehouseSettings)
	if err != nil {
		return nil, err
	}
	opened.Add(warehouse.Close)
	library, err := knowledge.NewLibrary(warehouse, login.ContextPaths, zap.NewNop())
	if err == nil {
		err = library.SetKept(ctx, kept)
	}
	if err != nil {
		return nil, err
	}
	index, err := library.Index(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", login.Setting("WAREHOUSE_URL"), err)
	}

	for i, query := range index.ReviewedQueries() {
		id := fmt.Sprintf("%s/%d", login.Name, i+1)
		question := eval.Question{ID: id, Question: query.Description, Gold: []string{query.SQL}}
		trials = append(trials, eval.Ask(a, eval.Source{Warehouse: warehouse, Library: library}, question))
	}
	return trials, nil
}
