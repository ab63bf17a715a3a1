package app

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"analyst/agent"
	"analyst/agent/openai"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/ledger"
	"analyst/internal/queue"
	"analyst/internal/store"
	"analyst/internal/warehouse"
	"analyst/memory"
)

// Defaults are the values that the settings' tags refer to.
var Defaults = kong.Vars{
	"max_queued":       fmt.Sprint(api.DefaultMaxQueued),
	"daily_tokens":     fmt.Sprint(ledger.DefaultDailyTokens),
	"max_streams":      fmt.Sprint(api.DefaultMaxStreams),
	"max_memories":     fmt.Sprint(memory.DefaultMaxPerUser),
	"query_timeout":    fmt.Sprint(warehouse.DefaultTimeout),
	"connections":      fmt.Sprint(store.DefaultConnections),
	"api_memory":       fmt.Sprint(DefaultAPIMemory),
	"sign_in_lifetime": fmt.Sprint(auth.DefaultLifetime),
	"worker_memory":    fmt.Sprint(DefaultWorkerMemory),
}

type ordered interface {
	~int | ~int32 | ~int64 | ~float64
}

// Within checks a setting's range.
func Within[T ordered](setting string, value, least, most T) error {
	if inRange := least <= value && value <= most; !inRange {
		return fmt.Errorf("%s is %v; it must be from %v to %v", setting, value, least, most)
	}
	return nil
}

// CheckHTTPURL checks a setting that may be empty.
func CheckHTTPURL(setting, value string) error {
	if value == "" {
		return nil
	}
	parsed, err := url.Parse(value)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https"}, parsed.Scheme) {
		return fmt.Errorf("%s must be a URL that starts with http:// or https://", setting)
	}
	return nil
}

// StateSettings reach the state database.
type StateSettings struct {
	DatabaseURL         string `env:"DATABASE_URL" placeholder:"URL" help:"PostgreSQL for the service's own state."`
	DatabaseConnections int32  `env:"ANALYST_DATABASE_CONNECTIONS" default:"${connections}" help:"The most that this process opens to it."`
	MaxMemories         int    `env:"ANALYST_MAX_MEMORIES" default:"${max_memories}" help:"Memories per user."`
	DailyTokens         int64  `env:"ANALYST_DAILY_TOKENS" default:"${daily_tokens}" help:"Each user's budget, or 0 for none. The same on the API and the workers."`
}

// Check names a setting that is wrong.
func (s StateSettings) Check() error {
	return cmp.Or(Within("ANALYST_MAX_MEMORIES", s.MaxMemories, 1, 100_000),
		Within("ANALYST_DATABASE_CONNECTIONS", s.DatabaseConnections, 2, 1000),
		Within("ANALYST_DAILY_TOKENS", s.DailyTokens, 0, 1e15))
}

// NATSSettings reach NATS.
type NATSSettings struct {
	NatsURL      string `env:"NATS_URL" placeholder:"URL" help:"NATS with JetStream; several URLs are separated by commas."`
	NatsCreds    string `env:"NATS_CREDS" placeholder:"FILE" help:"A NATS credentials file."`
	NatsCA       string `env:"NATS_CA" placeholder:"FILE" help:"The authority that signed the NATS servers' certificates."`
	NatsCert     string `env:"NATS_CERT" placeholder:"FILE" help:"A client certificate for NATS."`
	NatsKeyFile  string `env:"NATS_KEY_FILE" placeholder:"FILE" help:"The client certificate's key."`
	NatsReplicas int    `env:"NATS_REPLICAS" default:"1" help:"Servers that keep each stream, when it is created."`
	NatsMaxBytes Bytes  `env:"NATS_MAX_BYTES" placeholder:"SIZE" help:"The most that the streams hold together."`
}

// Check names a setting that is wrong.
func (s NATSSettings) Check() error { return Within("NATS_REPLICAS", s.NatsReplicas, 1, 5) }

// QueueConfig is the settings as package queue takes them.
func (s NATSSettings) QueueConfig() queue.Config {
	return queue.Config{
		URL: s.NatsURL, CredentialsFile: s.NatsCreds, CAFile: s.NatsCA, CertFile: s.NatsCert, KeyFile: s.NatsKeyFile,
		Replicas: s.NatsReplicas, MaxBytes: int64(s.NatsMaxBytes),
	}
}

// APISettings say who may use the API, and how much.
type APISettings struct {
	MaxQueued  int    `env:"ANALYST_MAX_QUEUED" default:"${max_queued}" help:"Queued investigations per user."`
	MaxStreams int    `env:"ANALYST_MAX_STREAMS" default:"${max_streams}" help:"Open event streams per user, on each replica."`
	APIMemory  Bytes  `env:"ANALYST_API_MEMORY" default:"${api_memory}" placeholder:"SIZE" help:"The memory that the API may use (512Mi)."`
	Currency   string `env:"ANALYST_CURRENCY" default:"USD" help:"The unit of the workers' prices."`

	SignInSettings `embed:""`
}

// Check names a setting that is wrong.
func (s APISettings) Check() error {
	return cmp.Or(s.SignInSettings.Check(),
		Within("ANALYST_MAX_QUEUED", s.MaxQueued, 1, 10_000_000), Within("ANALYST_MAX_STREAMS", s.MaxStreams, 1, 100_000))
}

// ModelSettings choose the model.
type ModelSettings struct {
	OpenaiAPIKey    string `env:"OPENAI_API_KEY" placeholder:"KEY" help:"The model provider's key."`
	OpenaiBaseURL   string `env:"OPENAI_BASE_URL" placeholder:"URL" help:"A compatible server, such as http://localhost:11434/v1."`
	OpenaiModel     string `env:"OPENAI_MODEL" default:"gpt-5.6-luna" help:"The model's name."`
	ModelAPI        string `env:"ANALYST_MODEL_API" placeholder:"API" help:"responses (usual for OpenAI and Azure) or chat (usual for others)."`
	ReasoningEffort string `env:"ANALYST_REASONING_EFFORT" default:"high" help:"On responses. 'off' is for models that do not reason."`
	HostedTools     bool   `env:"ANALYST_HOSTED_TOOLS" default:"true" negatable:"" help:"On responses, use tool search and programmatic tool calling."`
}

// Check names a setting that is wrong.
func (s ModelSettings) Check() error {
	if s.ModelAPI != "" && s.ModelAPI != openai.Responses && s.ModelAPI != openai.Chat {
		return fmt.Errorf("ANALYST_MODEL_API is %q; it must be responses or chat", s.ModelAPI)
	}
	return CheckHTTPURL("OPENAI_BASE_URL", s.OpenaiBaseURL)
}

// HasModel reports whether a model is set.
func (s ModelSettings) HasModel() bool { return s.OpenaiAPIKey != "" || s.OpenaiBaseURL != "" }

// Model returns nil if none is set. It tells onWorkaround of each change that the model's server turns out to need.
func (s ModelSettings) Model(onWorkaround func(notice string)) agent.Model {
	if !s.HasModel() {
		return nil
	}
	config := openai.Config{
		APIKey: strings.TrimSpace(s.OpenaiAPIKey), BaseURL: s.OpenaiBaseURL, Model: s.OpenaiModel, API: s.ModelAPI,
		HostedTools: s.HostedTools, OnWorkaround: onWorkaround,
	}
	if s.ReasoningEffort != "off" {
		config.Effort = s.ReasoningEffort
	}
	return openai.New(config)
}

// WarehouseSettings describe the warehouses.
type WarehouseSettings struct {
	WarehouseURL string        `env:"WAREHOUSE_URL" placeholder:"URL" help:"A read-only login to the default warehouse. WAREHOUSE_URL_<NAME> adds another."`
	Context      string        `env:"DATA_AGENT_CONTEXT" placeholder:"PATHS" help:"Its context files or folders, separated by commas. DATA_AGENT_CONTEXT_<NAME> is another's."`
	Timezone     string        `env:"ANALYST_TIMEZONE" default:"UTC" help:"What 'today' means, to the model and the warehouse alike."`
	QueryTimeout time.Duration `env:"ANALYST_QUERY_TIMEOUT" default:"${query_timeout}" help:"How long a query may run."`

	Local warehouse.Local `kong:"-"`
}

// Check names a setting that is wrong.
func (s WarehouseSettings) Check() error {
	if _, err := time.LoadLocation(s.Timezone); err != nil || s.Timezone == "Local" {
		return fmt.Errorf("ANALYST_TIMEZONE is %q; it must be a zone such as UTC or Europe/Berlin", s.Timezone)
	}
	return Within("ANALYST_QUERY_TIMEOUT", s.QueryTimeout, time.Second, 10*time.Minute)
}

// Zone is for settings that have been checked.
func (s WarehouseSettings) Zone() *time.Location {
	zone, _ := time.LoadLocation(s.Timezone)
	return zone
}

// WorkerSettings are all that a worker needs beside the state and NATS.
type WorkerSettings struct {
	WarehouseSettings `embed:"" group:"Warehouse"`
	ModelSettings     `embed:"" group:"Model"`
	PriceSettings     `embed:"" group:"Model"`
	MailSettings      `embed:"" group:"Delivery"`
	SlackSettings     `embed:"" group:"Slack"`

	Concurrency  int           `env:"ANALYST_CONCURRENCY" default:"64" help:"Investigations at once."`
	Lease        time.Duration `env:"ANALYST_LEASE" default:"15s" help:"How long a silent worker keeps its investigations. The same on every worker."`
	Grace        time.Duration `env:"ANALYST_GRACE" default:"20s" help:"How long current steps may take after SIGTERM."`
	WorkerMemory Bytes         `env:"ANALYST_WORKER_MEMORY" default:"${worker_memory}" placeholder:"SIZE" help:"The memory that the worker may use (2Gi)."`
	Retention    age           `env:"ANALYST_RETENTION" placeholder:"AGE" help:"Delete sessions not asked in for this long, such as 90d. Off by default."`
}

// Check names a setting that is wrong.
func (s WorkerSettings) Check() error {
	if s.Retention < 0 {
		return errors.New("ANALYST_RETENTION must not be negative")
	}
	return cmp.Or(s.WarehouseSettings.Check(), s.ModelSettings.Check(), s.PriceSettings.Check(),
		s.MailSettings.Check(), s.SlackSettings.Check(),
		Within("ANALYST_CONCURRENCY", s.Concurrency, 1, 100_000),
		Within("ANALYST_LEASE", s.Lease, time.Second, 10*time.Minute), Within("ANALYST_GRACE", s.Grace, 0, time.Hour))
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
