package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"analyst"
)

func (s *Server) routePeople() {
	route(s, huma.Operation{
		OperationID: "list-people", Method: http.MethodGet, Path: "/v1/people",
		Summary: "For admins: list the warehouse's users, and whether work is done for them while they are away",
	}, charged(withRole(s.listPeople)))
	route(s, huma.Operation{
		OperationID: "disable-person", Method: http.MethodPut, Path: "/v1/people",
		Summary: "For admins: stop a user's schedules, deliveries and questions from Slack, or allow them again",
	}, withRole(s.disablePerson))
}

// PersonList is the users of a warehouse.
type PersonList struct {
	People []analyst.Person `json:"people"`
}

func (s *Server) listPeople(ctx context.Context, who analyst.Caller, _ *struct{}) (*reply[PersonList], error) {
	found, err := s.Schedules.People(ctx, who)
	return &reply[PersonList]{PersonList{found}}, err
}

// Standing is the body that disables a user. It leaves their keys and their sign-in alone.
type Standing struct {
	Team     string `json:"team"`
	User     string `json:"user"`
	Disabled bool   `json:"disabled"`
}

func (s *Server) disablePerson(
	ctx context.Context, who analyst.Caller, in *struct{ Body Standing },
) (*struct{}, error) {
	err := s.People.SetDisabled(ctx, who, in.Body.Team, in.Body.User, in.Body.Disabled)
	if err == nil {
		s.Log.Info("an admin changed a user's standing", zap.String("admin", who.User),
			zap.String("team", in.Body.Team), zap.String("user", in.Body.User), zap.Bool("disabled", in.Body.Disabled))
	}
	return &struct{}{}, err
}
