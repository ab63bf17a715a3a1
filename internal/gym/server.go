package gym

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	lru "github.com/hashicorp/golang-lru/v2"

	"analyst"
	"analyst/api/web"
)

const (
	// maxEpisodes bounds the connections, and apart from them the episodes played by plain HTTP.
	maxEpisodes = 2000

	description  = "Investigate an e-commerce database by SQL, answer a business question, and be scored on what you found."
	instructions = `Reset with a task_id and a seed. Step with {"sql": …} to query, and with {"answer": …, "evidence": […]} to finish. ` +
		"Each costs a step. The last reward is the episode's score."
)

type server struct {
	gym     *Gym
	sockets atomic.Int64
	// episodes has those of plain HTTP by id, and the latest under "" too.
	episodes *lru.Cache[string, *Episode]
}

type body[T any] struct{ Body T }

// Handler serves the OpenEnv protocol.
func (g *Gym) Handler(version string) http.Handler {
	s, mux := &server{gym: g}, http.NewServeMux()
	s.episodes, _ = lru.New[string, *Episode](maxEpisodes) // The size is positive.
	config := huma.DefaultConfig("analyst gym", version)
	config.Info.Description, config.CreateHooks, config.DocsPath, config.SchemasPath = description, nil, "", ""
	rest := humago.New(mux, config)
	huma.Post(rest, "/reset", s.reset)
	huma.Post(rest, "/step", s.step)
	huma.Get(rest, "/state", s.state)

	constant := func(method, path string, value map[string]any) {
		huma.Register(rest, huma.Operation{Method: method, Path: path, OperationID: path[1:]},
			func(context.Context, *struct{}) (*body[map[string]any], error) {
				return &body[map[string]any]{value}, nil
			})
	}
	constant(http.MethodGet, "/health", map[string]any{"status": "healthy"})
	constant(http.MethodGet, "/metadata", map[string]any{"name": "sql_data_analyst", "description": description, "version": version})
	constant(http.MethodGet, "/schema", map[string]any{"action": schemaOf[Action](), "observation": schemaOf[Observation](), "state": schemaOf[State]()})
	constant(http.MethodGet, "/tasks", map[string]any{"tasks": Tasks, "action_schema": schemaOf[Action](), "instructions": instructions})
	// OpenEnv's validator wants JSON-RPC here, even of an environment that has no tools.
	constant(http.MethodPost, "/mcp", map[string]any{
		"jsonrpc": "2.0", "id": nil, "error": map[string]any{"code": -32601, "message": "this environment has no MCP tools; use /ws"},
	})
	mux.HandleFunc("GET /ws", s.serveSocket)
	web.RouteGym(mux)
	return http.NewCrossOriginProtection().Handler(mux)
}

func schemaOf[T any]() *huma.Schema {
	return huma.SchemaFromType(huma.NewMapRegistry("#/", huma.DefaultSchemaNamer), reflect.TypeFor[T]())
}

func asHTTP(err error) error {
	switch analyst.CodeOf(err) {
	case analyst.CodeInvalid:
		return huma.Error422UnprocessableEntity(err.Error())
	case analyst.CodeNotFound:
		return huma.Error409Conflict(err.Error())
	}
	return err
}

type resetResponse struct {
	EpisodeID string `header:"Episode-Id"`
	Body      Result
}

func (s *server) reset(_ context.Context, in *body[*Reset]) (*resetResponse, error) {
	episode, result, err := s.gym.Start(*cmp.Or(in.Body, &Reset{}))
	if err != nil {
		return nil, asHTTP(err)
	}
	id := episode.State().EpisodeID
	s.episodes.Add(id, episode)
	s.episodes.Add("", episode)
	return &resetResponse{id, result}, nil
}

// StepRequest is the body of POST /step.
type StepRequest struct {
	_         struct{} `additionalProperties:"true"`
	Action    Action   `json:"action"`
	EpisodeID string   `json:"episode_id,omitempty" doc:"Without it, the episode that was reset last."`
}

func (s *server) step(ctx context.Context, in *body[StepRequest]) (*body[Result], error) {
	episode, _ := s.episodes.Get(in.Body.EpisodeID)
	result, err := episode.Step(ctx, in.Body.Action)
	return &body[Result]{result}, asHTTP(err)
}

type stateRequest struct {
	EpisodeID string `query:"episode_id" doc:"Without it, the episode that was reset last."`
}

func (s *server) state(_ context.Context, in *stateRequest) (*body[State], error) {
	episode, found := s.episodes.Get(in.EpisodeID)
	if !found && in.EpisodeID != "" {
		return nil, asHTTP(errNotStarted)
	}
	return &body[State]{episode.State()}, nil
}
