package analyst

import (
	"slices"
	"time"
)

// Status is where an investigation stands.
type Status string

// An investigation goes back and forth between queued and running, and then ends once.
const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusSucceeded Status = "succeeded"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s != StatusQueued && s != StatusRunning }

// Session is one user's conversation.
type Session struct {
	ID        string    `json:"id"`
	Title     string    `json:"title" doc:"The start of the first question."`
	Turns     int       `json:"turns"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Outcome is how an investigation ended.
type Outcome struct {
	Answer      string    `json:"answer" doc:"Markdown."`
	Assumptions []string  `json:"assumptions"`
	Figures     []Figure  `json:"figures" doc:"Every figure in the answer, and where it comes from."`
	Anomalies   []Anomaly `json:"anomalies,omitzero" doc:"What a scan found, oldest first."`
	Verified    bool      `json:"verified" doc:"The question is a reviewed one, and the answer rests on its reviewed query alone."`
	Incomplete  bool      `json:"incomplete" doc:"A limit stopped the work before the model was done."`
	Error       *Error    `json:"error"`

	Cited    []string `json:"cited,omitempty" doc:"The queries that its citations and tables name."`
	SharedBy string   `json:"shared_by,omitempty" doc:"Whose answer it is a copy of, in a session begun from a share."`
}

// Computation is what may be asked in place of a question or SQL. Code answers it, with no model.
type Computation struct {
	MetricQuery *MetricQuery `json:"metric_query,omitempty" doc:"Governed metrics by name, instead of a question."`
	Scan        *Scan        `json:"scan,omitempty" doc:"A series to search for anomalies, instead of a question."`
}

// IsSet reports whether anything is asked.
func (c Computation) IsSet() bool { return c != Computation{} }

// Validate checks what is asked, as far as that needs no warehouse.
func (c Computation) Validate() error {
	switch {
	case c.Scan == nil:
		return c.MetricQuery.Validate()
	case c.MetricQuery == nil:
		return c.Scan.Validate()
	}
	return Errorf(CodeInvalid, "give metric_query or scan, not both")
}

// InWords is empty if nothing is asked.
func (c Computation) InWords() string {
	switch {
	case c.MetricQuery != nil:
		return c.MetricQuery.String()
	case c.Scan != nil:
		return c.Scan.String()
	}
	return ""
}

// Summary is an investigation without its evidence.
type Summary struct {
	ID        string   `json:"id"`
	Owner     Identity `json:"-"`
	SessionID string   `json:"session_id"`
	Turn      int      `json:"turn"`
	Question  string   `json:"question"`
	SQL       string   `json:"sql,omitempty" doc:"Set instead of the question when SQL was submitted."`
	Scratch   bool     `json:"scratch,omitempty" doc:"The SQL is for the session's files and results."`
	Computation
	ResultSubject string `json:"result_subject" doc:"The NATS subject on which the ending is published."`
	Status        Status `json:"status" enum:"queued,running,succeeded,failed,cancelled"`
	WaitingFor    string `json:"waiting_for,omitempty" doc:"The outage or the budget that holds the investigation up."`
	Outcome
	CreatedAt time.Time  `json:"created_at"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
}

// Investigation is one turn of a session, with the evidence gathered so far.
type Investigation struct {
	Summary
	Queries       []Query    `json:"queries" doc:"Every query run, failed ones too."`
	Changes       []Change   `json:"changes" doc:"What explain_change computed."`
	Charts        []Chart    `json:"charts"`
	ToolCalls     []ToolCall `json:"tool_calls"`
	MemoriesSaved []Memory   `json:"memories_saved"`
	MemoriesShown []Memory   `json:"memories_shown"`
	Usage         Usage      `json:"usage"`
}

// NewInvestigation gathers the evidence from an investigation's steps.
func NewInvestigation(summary Summary, steps []Step) Investigation {
	inv := Investigation{
		Summary: summary, Queries: []Query{}, Changes: []Change{}, Charts: []Chart{},
		ToolCalls: []ToolCall{}, MemoriesSaved: []Memory{}, MemoriesShown: []Memory{},
	}
	shown := map[string]bool{}
	for _, step := range steps {
		inv.Usage = inv.Usage.Plus(step.Usage)
		if step.Call != nil {
			inv.ToolCalls = append(inv.ToolCalls, *step.Call)
		}
		if step.Query != nil {
			inv.Queries = append(inv.Queries, *step.Query)
		}
		if step.Change != nil {
			inv.Changes = append(inv.Changes, *step.Change)
		}
		if step.Chart != nil {
			inv.Charts = append(inv.Charts, Chart{ChartSpec: *step.Chart})
		}
		if step.MemorySaved != nil {
			inv.MemoriesSaved = append(inv.MemoriesSaved, *step.MemorySaved)
		}
		for _, memory := range step.MemoriesShown {
			if !shown[memory.ID] {
				shown[memory.ID] = true
				inv.MemoriesShown = append(inv.MemoriesShown, memory)
			}
		}
		for _, id := range step.MemoriesCut {
			delete(shown, id)
			inv.MemoriesShown = slices.DeleteFunc(inv.MemoriesShown, func(m Memory) bool { return m.ID == id })
		}
	}
	for _, spec := range placedCharts(steps) {
		inv.Charts = append(inv.Charts, Chart{ChartSpec: spec})
	}
	markSuperseded(inv.Changes, inv.Figures)
	return inv
}

// placedCharts are those of the latest answer. One that was sent back takes its charts with it.
func placedCharts(steps []Step) []ChartSpec {
	for _, step := range slices.Backward(steps) {
		if step.Kind == StepReply && len(step.Calls) == 0 && step.Text != "" {
			return step.PlacedCharts
		}
	}
	return nil
}

// markSuperseded marks the changes that the answer takes no figure from. If it takes none from any, the last stands.
func markSuperseded(changes []Change, figures []Figure) {
	isUsed := func(change Change) bool {
		return slices.ContainsFunc(figures, func(figure Figure) bool { return figure.QueryID == change.QueryID })
	}
	isAnyUsed := slices.ContainsFunc(changes, isUsed)
	for i, change := range changes {
		changes[i].Superseded = !isUsed(change) && (isAnyUsed || i < len(changes)-1)
	}
}

// Usage is what the model was paid for.
type Usage struct {
	ModelCalls   int `json:"model_calls"`
	InputTokens  int `json:"input_tokens"`
	CachedTokens int `json:"cached_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Plus adds two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		ModelCalls:   u.ModelCalls + other.ModelCalls,
		InputTokens:  u.InputTokens + other.InputTokens,
		CachedTokens: u.CachedTokens + other.CachedTokens,
		OutputTokens: u.OutputTokens + other.OutputTokens,
	}
}

// Backlog counts the investigations that have not ended.
type Backlog struct {
	Queued, Running int
	OldestQueued    time.Duration
	// OverBudget are queued too, but counted apart: more workers would not start them.
	OverBudget int
}
