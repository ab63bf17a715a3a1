package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/notify"
	"analyst/internal/schedule"
	"analyst/internal/store"
)

func (s *Server) routeSchedules() {
	const all, one = "/v1/schedules", "/v1/schedules/{id}"
	route(s, huma.Operation{
		OperationID: "create-schedule", Method: http.MethodPost, Path: all, DefaultStatus: http.StatusCreated,
		Summary: "Have something asked on a schedule; a scan is delivered only when it finds something new",
	}, s.createSchedule)
	route(s, huma.Operation{
		OperationID: "list-schedules", Method: http.MethodGet, Path: all, Summary: "List your schedules, newest first",
	}, charged(s.listSchedules))
	route(s, huma.Operation{
		OperationID: "get-schedule", Method: http.MethodGet, Path: one, Summary: "Get a schedule",
	}, s.getSchedule)
	route(s, huma.Operation{
		OperationID: "change-schedule", Method: http.MethodPatch, Path: one,
		Summary: "Change, pause or resume a schedule",
	}, s.changeSchedule)
	route(s, huma.Operation{
		OperationID: "delete-schedule", Method: http.MethodDelete, Path: one,
		Summary: "Delete a schedule and what it has yet to deliver; its runs stay as sessions",
	}, s.deleteSchedule)
	route(s, huma.Operation{
		OperationID: "run-schedule", Method: http.MethodPost, Path: one + "/run", DefaultStatus: http.StatusAccepted,
		Summary:   "Run a schedule now, and deliver as usual, even if it is paused",
		Responses: s.respondsWithInvestigation(http.StatusAccepted),
	}, s.runSchedule)
	route(s, huma.Operation{
		OperationID: "list-runs", Method: http.MethodGet, Path: one + "/runs",
		Summary: "List a schedule's runs with their deliveries, newest first",
	}, charged(s.listRuns))
	route(s, huma.Operation{
		OperationID: "list-destinations", Method: http.MethodGet, Path: "/v1/destinations",
		Summary: "List the destinations that an operator has made for your warehouse",
	}, s.listDestinations)
}

// NewSchedule is the body that creates one.
type NewSchedule struct {
	Name     string      `json:"name" doc:"The subject of what is delivered." example:"Weekly revenue"`
	Cron     string      `json:"cron" doc:"Minute, hour, day, month and weekday." example:"0 8 * * 1"`
	Timezone string      `json:"timezone,omitempty" doc:"UTC unless given." example:"Europe/Berlin"`
	Ask      analyst.Ask `json:"ask"`
	To       []string    `json:"to,omitempty" doc:"Names of destinations. Without any, runs are only kept."`
	Paused   bool        `json:"paused,omitempty"`
}

func (s *Server) createSchedule(
	ctx context.Context, who analyst.Identity, in *struct{ Body NewSchedule },
) (*reply[analyst.Schedule], error) {
	created, err := s.Schedules.Create(ctx, analyst.Schedule{
		Owner: who, Name: in.Body.Name, Cron: in.Body.Cron, Timezone: cmp.Or(in.Body.Timezone, "UTC"),
		Ask: in.Body.Ask, To: in.Body.To, Paused: in.Body.Paused,
	})
	return &reply[analyst.Schedule]{created}, err
}

// ScheduleList is a page of schedules.
type ScheduleList struct {
	Schedules  []analyst.Schedule `json:"schedules"`
	NextCursor string             `json:"next_cursor,omitempty"`
	Stopped    int                `json:"stopped" doc:"How many of all your schedules are paused, and not by you."`
}

func (s *Server) listSchedules(ctx context.Context, who analyst.Identity, in *Paging) (*reply[ScheduleList], error) {
	found, next, err := s.Schedules.List(ctx, who, store.Page(*in))
	if err != nil {
		return nil, err
	}
	stopped, err := s.Schedules.CountStopped(ctx, who)
	return &reply[ScheduleList]{ScheduleList{found, next, stopped}}, err
}

func (s *Server) getSchedule(ctx context.Context, who analyst.Identity, in *byID) (*reply[analyst.Schedule], error) {
	found, err := s.Schedules.Get(ctx, who, in.ID)
	return &reply[analyst.Schedule]{found}, err
}

// ScheduleChange replaces the fields that it gives.
type ScheduleChange struct {
	Name     *string      `json:"name,omitempty"`
	Cron     *string      `json:"cron,omitempty"`
	Timezone *string      `json:"timezone,omitempty"`
	Ask      *analyst.Ask `json:"ask,omitempty"`
	To       *[]string    `json:"to,omitempty"`
	Paused   *bool        `json:"paused,omitempty" doc:"Ticks that pass meanwhile are not made up for."`
}

type changeScheduleRequest struct {
	ID   string `path:"id"`
	Body ScheduleChange
}

func (s *Server) changeSchedule(
	ctx context.Context, who analyst.Identity, in *changeScheduleRequest,
) (*reply[analyst.Schedule], error) {
	changed, err := s.Schedules.Change(ctx, who, in.ID, func(kept *analyst.Schedule) {
		replace(&kept.Name, in.Body.Name)
		replace(&kept.Cron, in.Body.Cron)
		replace(&kept.Timezone, in.Body.Timezone)
		replace(&kept.Ask, in.Body.Ask)
		replace(&kept.To, in.Body.To)
		replace(&kept.Paused, in.Body.Paused)
	})
	return &reply[analyst.Schedule]{changed}, err
}

func replace[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func (s *Server) deleteSchedule(ctx context.Context, who analyst.Identity, in *byID) (*struct{}, error) {
	return &struct{}{}, s.Schedules.Delete(ctx, who, in.ID)
}

type runScheduleRequest struct {
	ID             string `path:"id"`
	IdempotencyKey string `header:"Idempotency-Key" doc:"Repeating a request with the same key gives the same run."`
}

func (s *Server) runSchedule(ctx context.Context, who analyst.Identity, in *runScheduleRequest) (*streamed, error) {
	run, err := s.Schedules.StartByHand(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	if isActive, err := s.People.IsActive(ctx, who); !isActive {
		return nil, cmp.Or[error](err, schedule.ErrDisabled)
	}
	inv, err := s.start(ctx, ledger.Submission{
		Owner: who, Question: run.Ask.Question, SQL: run.Ask.SQL, Computation: run.Ask.Computation,
		Run: run, IdempotencyKey: in.IdempotencyKey,
	})
	return s.investigationBody(ctx, http.StatusAccepted, inv), err
}

type runsRequest struct {
	ID string `path:"id"`
	Paging
}

// RunList is a page of runs.
type RunList struct {
	Runs       []analyst.Run `json:"runs"`
	NextCursor string        `json:"next_cursor,omitempty"`
}

func (s *Server) listRuns(ctx context.Context, who analyst.Identity, in *runsRequest) (*reply[RunList], error) {
	found, next, err := s.Schedules.Runs(ctx, who, in.ID, store.Page(in.Paging))
	return &reply[RunList]{RunList{found, next}}, err
}

// DestinationList is what a user may send to.
type DestinationList struct {
	Destinations []NamedDestination `json:"destinations"`
}

// NamedDestination has no address, which may hold a secret.
type NamedDestination struct {
	Name string      `json:"name"`
	Kind notify.Kind `json:"kind" enum:"webhook,email,slack"`
}

func (s *Server) listDestinations(
	ctx context.Context, who analyst.Identity, _ *struct{},
) (*reply[DestinationList], error) {
	found, err := s.Destinations.For(ctx, who)
	named := make([]NamedDestination, len(found))
	for i, destination := range found {
		named[i] = NamedDestination{destination.Name, destination.Kind}
	}
	return &reply[DestinationList]{DestinationList{named}}, err
}
