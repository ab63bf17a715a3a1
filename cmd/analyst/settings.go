package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"analyst"
	"analyst/agent"
	"analyst/agent/openai"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/queue"
	"analyst/internal/store"
	"analyst/internal/warehouse"
	"analyst/memory"
)

var defaults = kong.Vars{
	"max_queued": strconv.Itoa(api.DefaultMaxQueued), "max_streams": strconv.Itoa(api.DefaultMaxStreams),
	"max_memories": strconv.Itoa(memory.DefaultMaxPerTeam), "query_timeout": warehouse.DefaultTimeout.String(),
	"connections": strconv.Itoa(store.DefaultConnections),
}

type ordered interface {
	~int | ~int32 | ~int64 | ~float64
}

func within[T ordered](setting string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %v; it must be from %v to %v", setting, value, least, most)
	}
	return nil
}

func checkHTTPURL(setting, value string) error {
	if address, err := url.Parse(value); value != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return fmt.Errorf("%s must be a URL that starts with http:// or https://", setting)
	}
	return nil
}

type stateSettings struct {
	DatabaseURL         string `env:"DATABASE_URL" placeholder:"URL" help:"PostgreSQL for the service's own state."`
	DatabaseConnections int32  `env:"ANALYST_DATABASE_CONNECTIONS" default:"${connections}" help:"The most that this process opens to it."`
	MaxMemories         int    `env:"ANALYST_MAX_MEMORIES" default:"${max_memories}" help:"Memories per team."`
}

func (s stateSettings) check() error {
	return cmp.Or(within("ANALYST_MAX_MEMORIES", s.MaxMemories, 1, 100_000), within("ANALYST_DATABASE_CONNECTIONS", s.DatabaseConnections, 2, 1000))
}

type natsSettings struct {
	NatsURL      string `env:"NATS_URL" placeholder:"URL" help:"NATS with JetStream; several URLs are separated by commas."`
	NatsCreds    string `env:"NATS_CREDS" placeholder:"FILE" help:"A NATS credentials file."`
	NatsCA       string `env:"NATS_CA" placeholder:"FILE" help:"The authority that signed the NATS servers' certificates."`
	NatsCert     string `env:"NATS_CERT" placeholder:"FILE" help:"A client certificate for NATS."`
	NatsKeyFile  string `env:"NATS_KEY_FILE" placeholder:"FILE" help:"The client certificate's key."`
	NatsReplicas int    `env:"NATS_REPLICAS" default:"1" help:"Servers that keep each stream, when it is created."`
}

func (s natsSettings) check() error { return within("NATS_REPLICAS", s.NatsReplicas, 1, 5) }

func (s natsSettings) queueConfig() queue.Config {
	return queue.Config{
		URL: s.NatsURL, CredentialsFile: s.NatsCreds, CAFile: s.NatsCA, CertFile: s.NatsCert, KeyFile: s.NatsKeyFile, Replicas: s.NatsReplicas,
	}
}

type apiSettings struct {
	MaxQueued          int    `env:"ANALYST_MAX_QUEUED" default:"${max_queued}" help:"Queued investigations per user."`
	MaxStreams         int    `env:"ANALYST_MAX_STREAMS" default:"${max_streams}" help:"Open event streams per user, on each replica."`
	OIDCIssuer         string `env:"ANALYST_OIDC_ISSUER" name:"oidc-issuer" placeholder:"URL" help:"Accept this issuer's tokens beside keys."`
	OIDCAudience       string `env:"ANALYST_OIDC_AUDIENCE" name:"oidc-audience" help:"The audience that tokens must have."`
	OIDCUserClaim      string `env:"ANALYST_OIDC_USER_CLAIM" name:"oidc-user-claim" default:"sub" help:"The claim that names the user."`
	OIDCTeamClaim      string `env:"ANALYST_OIDC_TEAM_CLAIM" name:"oidc-team-claim" default:"team" help:"The claim that names the team."`
	OIDCWarehouseClaim string `env:"ANALYST_OIDC_WAREHOUSE_CLAIM" name:"oidc-warehouse-claim" help:"The claim that names the warehouse; without it, all use the default one."`
}

func (s apiSettings) check() error {
	if (s.OIDCIssuer == "") != (s.OIDCAudience == "") {
		return errors.New("ANALYST_OIDC_ISSUER and ANALYST_OIDC_AUDIENCE must be set together: without an audience, any application's tokens would be accepted")
	}
	return cmp.Or(checkHTTPURL("ANALYST_OIDC_ISSUER", s.OIDCIssuer),
		within("ANALYST_MAX_QUEUED", s.MaxQueued, 1, 10_000_000), within("ANALYST_MAX_STREAMS", s.MaxStreams, 1, 100_000))
}

func (s apiSettings) oidc() *auth.OIDC {
	if s.OIDCIssuer == "" {
		return nil
	}
	return &auth.OIDC{
		Issuer: s.OIDCIssuer, Audience: s.OIDCAudience, UserClaim: s.OIDCUserClaim, TeamClaim: s.OIDCTeamClaim, WarehouseClaim: s.OIDCWarehouseClaim,
	}
}

type modelSettings struct {
	OpenaiAPIKey    string `env:"OPENAI_API_KEY" placeholder:"KEY" help:"The model provider's key."`
	OpenaiBaseURL   string `env:"OPENAI_BASE_URL" placeholder:"URL" help:"A compatible server, such as http://localhost:11434/v1."`
	OpenaiModel     string `env:"OPENAI_MODEL" default:"gpt-5.6-luna" help:"The model's name."`
	ModelAPI        string `env:"ANALYST_MODEL_API" placeholder:"API" help:"responses (usual for OpenAI and Azure) or chat (usual for others)."`
	ReasoningEffort string `env:"ANALYST_REASONING_EFFORT" default:"high" help:"On responses. 'off' is for models that do not reason."`
	HostedTools     bool   `env:"ANALYST_HOSTED_TOOLS" default:"true" negatable:"" help:"On responses, use tool search and programmatic tool calling."`
}

func (s modelSettings) check() error {
	if s.ModelAPI != "" && s.ModelAPI != openai.Responses && s.ModelAPI != openai.Chat {
		return fmt.Errorf("ANALYST_MODEL_API is %q; it must be responses or chat", s.ModelAPI)
	}
	return checkHTTPURL("OPENAI_BASE_URL", s.OpenaiBaseURL)
}

// model returns nil if none is set.
func (s modelSettings) model() agent.Model {
	if s.OpenaiAPIKey == "" && s.OpenaiBaseURL == "" {
		return nil
	}
	config := openai.Config{
		APIKey: strings.TrimSpace(s.OpenaiAPIKey), BaseURL: s.OpenaiBaseURL, Model: s.OpenaiModel, API: s.ModelAPI, HostedTools: s.HostedTools,
	}
	if s.ReasoningEffort != "off" {
		config.Effort = s.ReasoningEffort
	}
	return openai.New(config)
}

type warehouseSettings struct {
	WarehouseURL string        `env:"WAREHOUSE_URL" placeholder:"URL" help:"A read-only login to the default warehouse. WAREHOUSE_URL_<NAME> adds another."`
	Context      string        `env:"DATA_AGENT_CONTEXT" placeholder:"PATHS" help:"Its context files or folders, separated by commas. DATA_AGENT_CONTEXT_<NAME> is another's."`
	Timezone     string        `env:"ANALYST_TIMEZONE" default:"UTC" help:"What 'today' means, to the model and the warehouse alike."`
	QueryTimeout time.Duration `env:"ANALYST_QUERY_TIMEOUT" default:"${query_timeout}" help:"How long a query may run."`
}

func (s warehouseSettings) check() error {
	if _, err := time.LoadLocation(s.Timezone); err != nil || s.Timezone == "Local" {
		return fmt.Errorf("ANALYST_TIMEZONE is %q; it must be a zone such as UTC or Europe/Berlin", s.Timezone)
	}
	return within("ANALYST_QUERY_TIMEOUT", s.QueryTimeout, time.Second, 10*time.Minute)
}

// zone is for settings that have been checked.
func (s warehouseSettings) zone() *time.Location {
	zone, _ := time.LoadLocation(s.Timezone)
	return zone
}

// login is one warehouse's settings.
type login struct {
	name, url    string
	contextPaths []string
}

func (l login) setting(prefix string) string {
	if l.name == analyst.DefaultWarehouse {
		return prefix
	}
	return prefix + "_" + strings.ToUpper(l.name)
}

// logins returns the default warehouse, if it is set, and then the named ones.
func (s warehouseSettings) logins() (logins []login, err error) {
	if s.WarehouseURL != "" {
		logins = append(logins, login{analyst.DefaultWarehouse, s.WarehouseURL, commaList(s.Context)})
	} else if s.Context != "" {
		return nil, errors.New("DATA_AGENT_CONTEXT is set, but WAREHOUSE_URL is not")
	}
	for _, variable := range os.Environ() {
		setting, value, _ := strings.Cut(variable, "=")
		if suffix, ok := strings.CutPrefix(setting, "DATA_AGENT_CONTEXT_"); ok && os.Getenv("WAREHOUSE_URL_"+suffix) == "" {
			return nil, fmt.Errorf("%s is set, but WAREHOUSE_URL_%s is not", setting, suffix)
		}
		suffix, ok := strings.CutPrefix(setting, "WAREHOUSE_URL_")
		if !ok {
			continue
		}
		name := strings.ToLower(suffix)
		if err := analyst.ValidateWarehouseName(name); err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		if name == analyst.DefaultWarehouse || slices.ContainsFunc(logins, func(l login) bool { return l.name == name }) {
			return nil, fmt.Errorf("%s: the name %q is taken; the default warehouse is set by WAREHOUSE_URL", setting, name)
		}
		logins = append(logins, login{name, value, commaList(os.Getenv("DATA_AGENT_CONTEXT_" + suffix))})
	}
	return logins, nil
}

func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

type workerSettings struct {
	warehouseSettings `embed:"" group:"Warehouse"`
	modelSettings     `embed:"" group:"Model"`

	Concurrency int           `env:"ANALYST_CONCURRENCY" default:"64" help:"Investigations at once."`
	Lease       time.Duration `env:"ANALYST_LEASE" default:"15s" help:"How long a silent worker keeps its investigations. The same on every worker."`
	Grace       time.Duration `env:"ANALYST_GRACE" default:"20s" help:"How long current steps may take after SIGTERM."`
	Retention   age           `env:"ANALYST_RETENTION" placeholder:"AGE" help:"Delete sessions not asked in for this long, such as 90d. Off by default."`
}

func (s workerSettings) check() error {
	if s.Retention < 0 {
		return errors.New("ANALYST_RETENTION must not be negative")
	}
	return cmp.Or(s.warehouseSettings.check(), s.modelSettings.check(), within("ANALYST_CONCURRENCY", s.Concurrency, 1, 100_000),
		within("ANALYST_LEASE", s.Lease, time.Second, 10*time.Minute), within("ANALYST_GRACE", s.Grace, 0, time.Hour))
}

// age is a duration that may also be written in days.
type age time.Duration

func (a *age) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if number, ok := strings.CutSuffix(string(text), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		parsed = time.Duration(days) * 24 * time.Hour
	}
	if err != nil {
		return fmt.Errorf("%q is not an age such as 90d or 36h", text)
	}
	*a = age(parsed)
	return nil
}
