// Package api is HTTP in and out. It holds no warehouse login and no model key: it commits requests to Postgres,
// and reads back what workers have committed.
package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/semaphore"

	"analyst"
	"analyst/api/web"
	"analyst/internal/auth"
	"analyst/internal/budget"
	"analyst/internal/delivery"
	"analyst/internal/files"
	"analyst/internal/ledger"
	"analyst/internal/notify"
	"analyst/internal/queue"
	"analyst/internal/reviewed"
	"analyst/internal/schedule"
	"analyst/internal/telemetry"
	"analyst/memory"
)

// The usual limits per user.
const (
	DefaultMaxQueued  = 10_000
	DefaultMaxStreams = 100
)

// maxBodyBytes leaves room for the longest SQL after JSON has escaped it.
const maxBodyBytes = 256 << 10

const refusalsLoggedPerSecond = 20

// Authenticator tells who sent an Authorization header.
type Authenticator interface {
	Identify(ctx context.Context, authorization string) (analyst.Caller, error)
	// Exchange returns the sign-in that a pasted key or token is worth.
	Exchange(ctx context.Context, keyOrToken string) (auth.SignIn, error)
}

// Config is the API's parts and settings.
type Config struct {
	Ledger    *ledger.Ledger
	Memories  *memory.Store
	Reviewed  *reviewed.Store
	Files     *files.Store
	Queue     *queue.Queue
	Auth      Authenticator
	Log       *zap.Logger
	Telemetry *telemetry.Telemetry
	Budget    *budget.Budget
	Version   string

	Schedules    *schedule.Store
	Destinations *notify.Destinations

	SignIns *auth.SignIns
	People  *auth.People
	// OIDC may be nil. SignInLifetime is that of a sign-in there.
	OIDC           *auth.OIDC
	SignInLifetime time.Duration
	// PublicURL may be empty, and is then taken from each request.
	PublicURL string
	// Currency names the unit of the workers' prices.
	Currency string

	// MaxQueued and MaxStreams are per user. Streams are counted on each replica.
	MaxQueued, MaxStreams int
	// WriteTimeout may be left out for DefaultWriteTimeout.
	WriteTimeout time.Duration
	// LoopbackOnly refuses requests that a foreign web page could have made. `dev` needs it.
	LoopbackOnly bool
}

// Server is the REST API.
type Server struct {
	Config
	http.Handler
	rest     huma.API
	courier  delivery.Courier
	streams  streamCounts
	drawing  *semaphore.Weighted
	closing  chan struct{}
	shutDown func()
	// refusals is a log that anybody can make entries in, so it drops those that come too fast.
	refusals *zap.Logger
}

// New returns the API's handler.
func New(config Config) *Server {
	s := &Server{
		Config:  config,
		courier: delivery.Courier{Ledger: config.Ledger, Queue: config.Queue, Log: config.Log},
		drawing: semaphore.NewWeighted(concurrentDrawings),
		closing: make(chan struct{}),
	}
	s.refusals = config.Log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, time.Second, refusalsLoggedPerSecond, 0)
	}))
	s.shutDown = sync.OnceFunc(func() { close(s.closing) })

	mux := http.NewServeMux()
	s.rest = humago.New(mux, describe(config.Version))
	s.rest.UseMiddleware(s.authenticate)
	s.routeInvestigations()
	s.routeEvents()
	s.routeSessions()
	s.routeMemories()
	s.routeTables()
	s.routeFiles()
	s.routeMetrics()
	s.routeExports()
	s.routeShares()
	s.routeFeedback()
	s.routeReviewedQueries()
	s.routeUsage()
	s.routeSchedules()
	s.routePeople()
	s.routeChat()
	mux.Handle(MCPPath, s.mcpHandler())
	s.routeDiscovery(mux)
	s.routeSignIn(mux)
	web.Route(mux)
	s.Handler = s.Telemetry.Requests(s.contain(s.screen(mux)))
	return s
}

// EndWaits answers every waiting request and closes every stream, so that the HTTP server can shut down.
func (s *Server) EndWaits() { s.shutDown() }

func describe(version string) huma.Config {
	config := huma.DefaultConfig("analyst", version)
	config.Info.Description = "Ask a business question, and get an answer with its evidence."
	config.CreateHooks = nil // They add $schema to every body.
	config.DocsPath = ""     // That page loads its scripts from another host.
	config.SchemasPath = ""
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer": {Type: "http", Scheme: "bearer", Description: "An API key or an OIDC token."},
	}
	config.Security = []map[string][]string{{"bearer": {}}}
	return config
}

// handler is given the caller's identity with the request.
type handler[In, Out any] = func(context.Context, analyst.Identity, *In) (*Out, error)

// route registers an operation whose errors become problems.
func route[In, Out any](s *Server, operation huma.Operation, handle handler[In, Out]) {
	operation.MaxBodyBytes = maxBodyBytes
	huma.Register(s.rest, operation, func(ctx context.Context, in *In) (*Out, error) {
		who := callerOf(ctx).Identity
		out, err := handle(s.Budget.For(ctx, who.Person()), who, in)
		if err != nil {
			return nil, s.problemFor(ctx, operation.OperationID, err)
		}
		return out, nil
	})
}

// withRole adapts a handler whose rule depends on the caller's role.
func withRole[In, Out any](handle func(context.Context, analyst.Caller, *In) (*Out, error)) handler[In, Out] {
	return func(ctx context.Context, _ analyst.Identity, in *In) (*Out, error) {
		return handle(ctx, callerOf(ctx).Caller, in)
	}
}

// reply is a response that is only a body.
type reply[Body any] struct {
	Body Body
}

// byID is a request for one object.
type byID struct {
	ID string `path:"id"`
}

// Paging is the parameters of a list.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"200"`
}
