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
	"analyst/internal/panics"
)

const (
	tablesSubject = "analyst.tables"
	// tablesTimeout leaves room for a first look at a very large catalog.
	tablesTimeout       = 20 * time.Second
	concurrentTableAsks = 16
	// tablesTries all but surely reaches one good worker among four.
	tablesTries = 40
)

// WarehouseRequest asks a worker for tables, since the API has no warehouse login.
type WarehouseRequest struct {
	Warehouse string `json:"warehouse"`
	Query     string `json:"query"`
	Limit     int    `json:"limit"`
	// Metrics asks for those in place of tables. Query may then name one.
	Metrics bool `json:"metrics,omitempty"`
	Offset  int  `json:"offset,omitempty"`
	// OnlyMatches leaves out the tables that are only related to those which have the query's words.
	OnlyMatches bool `json:"only_matches,omitempty"`
}

// WarehouseReply is the best tables for a request.
type WarehouseReply struct {
	Tables  []analyst.Table        `json:"tables"`
	Metrics []analyst.ListedMetric `json:"metrics,omitempty"`
	Matches *Matches               `json:"matches,omitempty"`
	Overview
}

// Matches describes all the tables that have a query's words, of which a reply may hold a page.
type Matches struct {
	Count int      `json:"count"`
	Marks []string `json:"marks" doc:"The parts of words, in lower case, by which they match."`
}

// Overview is what can be asked of a warehouse.
type Overview struct {
	Dialect     string   `json:"dialect"`
	Total       int      `json:"table_count"`
	MetricCount int      `json:"metric_count" doc:"The governed metrics that can be computed."`
	HasModel    bool     `json:"has_model" doc:"Without a model, only SQL and reviewed questions are answered."`
	Examples    []string `json:"examples" doc:"The first reviewed questions."`
}

type tablesMessage struct {
	WarehouseReply
	Error *analyst.Error `json:"error"`
}

// AskWorker asks any worker whose login works. NATS picks one at random, so asking again finds it.
func (q *Queue) AskWorker(ctx context.Context, request WarehouseRequest) (reply WarehouseReply, err error) {
	for range tablesTries {
		reply, err = q.askOnce(ctx, request)
		if analyst.CodeOf(err) != analyst.CodeWarehouseLoginRefused {
			break
		}
	}
	return reply, err
}

func (q *Queue) askOnce(ctx context.Context, request WarehouseRequest) (WarehouseReply, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return WarehouseReply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, tablesTimeout)
	defer cancel()
	message, err := q.conn.RequestWithContext(ctx, tablesSubject, body)
	if err != nil {
		return WarehouseReply{}, fmt.Errorf("%w: %w",
			analyst.Errorf(analyst.CodeUnavailable, "no worker answered; listing tables or metrics needs NATS and a running worker"), err)
	}
	var reply tablesMessage
	if err := json.Unmarshal(message.Data, &reply); err != nil {
		return WarehouseReply{}, fmt.Errorf("decode the worker's tables: %w", err)
	}
	if reply.Error != nil {
		return WarehouseReply{}, reply.Error
	}
	return reply.WarehouseReply, nil
}

// ServeWarehouses subscribes at once. The function that it returns answers requests until its context ends.
func (q *Queue) ServeWarehouses(search func(context.Context, WarehouseRequest) (WarehouseReply, error)) (func(context.Context), error) {
	requests := make(chan *nats.Msg, eventBuffer)
	subscription, err := q.conn.ChanQueueSubscribe(tablesSubject, "workers", requests)
	if err != nil {
		return nil, fmt.Errorf("subscribe to table requests: %w", err)
	}
	return func(ctx context.Context) {
		var answering errgroup.Group
		answering.SetLimit(concurrentTableAsks)
		answer := func(message *nats.Msg) {
			answering.Go(func() error {
				return panics.Catch(ctx, func() error { return q.answerTables(ctx, message, search) })
			})
		}
		for ctx.Err() == nil {
			select {
			case message := <-requests:
				answer(message)
			case <-ctx.Done():
			}
		}

		// Whoever has asked this worker would otherwise wait for the whole timeout.
		err := errors.Join(subscription.Drain(), q.conn.FlushTimeout(time.Second))
		for len(requests) > 0 {
			answer(<-requests)
		}
		if err := errors.Join(err, answering.Wait()); err != nil {
			q.log.Debug("a request for tables went unanswered", zap.Error(err))
		}
	}, nil
}

func (q *Queue) answerTables(ctx context.Context, message *nats.Msg, search func(context.Context, WarehouseRequest) (WarehouseReply, error)) error {
	var request WarehouseRequest
	if err := json.Unmarshal(message.Data, &request); err != nil {
		return err
	}
	var reply tablesMessage
	err := panics.Catch(ctx, func() (err error) {
		reply.WarehouseReply, err = search(ctx, request)
		return err
	})
	if _, panicked := errors.AsType[*panics.Panic](err); panicked {
		reply.Error = analyst.Errorf(analyst.CodeInternal, "an internal error occurred; the worker's log has it")
	} else if err != nil && !errors.As(err, &reply.Error) {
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
		reply.shorten(maxColumns)
	}
}

// shorten cuts columns and dimensions, and once none are left, the lists themselves.
func (r *WarehouseReply) shorten(maxColumns int) {
	if maxColumns == 0 {
		r.Tables, r.Metrics = r.Tables[:len(r.Tables)/2], r.Metrics[:len(r.Metrics)/2]
	}
	for i := range r.Tables {
		table := &r.Tables[i]
		kept := min(len(table.Columns), maxColumns)
		table.OmittedColumns += len(table.Columns) - kept
		table.Columns = table.Columns[:kept]
	}
	for i := range r.Metrics {
		metric := &r.Metrics[i]
		kept := min(len(metric.Dimensions), maxColumns)
		metric.OmittedDimensions += len(metric.Dimensions) - kept
		metric.Dimensions = metric.Dimensions[:kept]
	}
}
