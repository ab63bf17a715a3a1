package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"analyst"
)

const (
	tablesSubject = "analyst.tables"
	// tablesTimeout leaves room for a first look at a very large catalog.
	tablesTimeout       = 20 * time.Second
	concurrentTableAsks = 16
)

// TablesRequest asks a worker for tables, since the API has no warehouse login.
type TablesRequest struct {
	Warehouse string `json:"warehouse"`
	Query     string `json:"query"`
	Limit     int    `json:"limit"`
}

// TablesReply is the best tables for a request, out of Total that the login can read.
type TablesReply struct {
	Tables []analyst.Table `json:"tables"`
	Total  int             `json:"total" doc:"The number of tables that this identity can read."`
}

type tablesMessage struct {
	TablesReply
	Error *analyst.Error `json:"error"`
}

// SearchTables asks any one worker.
func (q *Queue) SearchTables(ctx context.Context, request TablesRequest) (TablesReply, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return TablesReply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, tablesTimeout)
	defer cancel()
	message, err := q.conn.RequestWithContext(ctx, tablesSubject, body)
	if err != nil {
		return TablesReply{}, fmt.Errorf("%w: %w",
			analyst.Errorf(analyst.CodeUnavailable, "no worker answered; listing tables needs NATS and a running worker"), err)
	}
	var reply tablesMessage
	if err := json.Unmarshal(message.Data, &reply); err != nil {
		return TablesReply{}, fmt.Errorf("decode the worker's tables: %w", err)
	}
	if reply.Error != nil {
		return TablesReply{}, reply.Error
	}
	return reply.TablesReply, nil
}

// ServeTables subscribes at once. The function that it returns answers requests until its context ends.
func (q *Queue) ServeTables(search func(context.Context, TablesRequest) (TablesReply, error)) (func(context.Context), error) {
	requests := make(chan *nats.Msg, eventBuffer)
	subscription, err := q.conn.ChanQueueSubscribe(tablesSubject, "workers", requests)
	if err != nil {
		return nil, fmt.Errorf("subscribe to table requests: %w", err)
	}
	return func(ctx context.Context) {
		var answering errgroup.Group
		answering.SetLimit(concurrentTableAsks)
		for {
			select {
			case message := <-requests:
				answering.Go(func() error { return q.answerTables(ctx, message, search) })
			case <-ctx.Done():
				if err := errors.Join(subscription.Unsubscribe(), answering.Wait()); err != nil {
					q.log.Debug("a request for tables went unanswered", zap.Error(err))
				}
				return
			}
		}
	}, nil
}

func (q *Queue) answerTables(ctx context.Context, message *nats.Msg, search func(context.Context, TablesRequest) (TablesReply, error)) error {
	var request TablesRequest
	if err := json.Unmarshal(message.Data, &request); err != nil {
		return err
	}
	found, err := search(ctx, request)
	reply := tablesMessage{TablesReply: found}
	if err != nil && !errors.As(err, &reply.Error) {
		reply.Error = analyst.Errorf(analyst.CodeUnavailable, "the worker could not read the warehouse's tables")
	}
	// Wide tables lose their last columns until the reply fits a message.
	for maxColumns := 512; ; maxColumns /= 2 {
		body, err := json.Marshal(reply)
		if err != nil {
			return err
		}
		if len(body) <= int(q.conn.MaxPayload())-headerRoom {
			return message.Respond(body)
		}
		if maxColumns == 0 {
			reply.Tables = reply.Tables[:len(reply.Tables)/2]
		}
		for i := range reply.Tables {
			table := &reply.Tables[i]
			kept := min(len(table.Columns), maxColumns)
			table.OmittedColumns += len(table.Columns) - kept
			table.Columns = table.Columns[:kept]
		}
	}
}
