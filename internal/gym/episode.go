package gym

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"analyst"
	"analyst/internal/warehouse"
)

// Rewards for a query.
const (
	errorReward, repeatReward = -0.05, -0.1
	// keyTablesReward is shared among a task's key tables, and resultReward is for any result not seen before.
	keyTablesReward, resultReward = 0.15, 0.02
	// mostGained is all that an episode's queries can earn, so that farming them does not pay.
	mostGained = 0.25
)

const (
	defaultSeed    = 42
	maxAnswerBytes = 16 << 10
)

// Reset starts an episode.
type Reset struct {
	_         struct{} `additionalProperties:"true"`
	TaskID    string   `json:"task_id,omitempty" nullable:"true" doc:"basic_lookup unless given."`
	Seed      *uint64  `json:"seed,omitempty" nullable:"true" doc:"Decides the data and its story. 42 unless given."`
	EpisodeID string   `json:"episode_id,omitempty" nullable:"true" maxLength:"255"`
}

// Action is a query, or the answer that ends the episode. If it has both, the answer counts.
type Action struct {
	SQL      *string        `json:"sql,omitempty" nullable:"true"`
	Answer   *string        `json:"answer,omitempty" nullable:"true"`
	Evidence []string       `json:"evidence,omitempty" doc:"Findings that support the answer."`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// Observation is what an agent sees.
type Observation struct {
	QueryResult     string  `json:"query_result" doc:"A text table of up to 50 rows; after an answer, its score."`
	RowCount        int     `json:"row_count"`
	Error           *string `json:"error"`
	SchemaInfo      string  `json:"schema_info"`
	TaskDescription string  `json:"task_description"`
	StepsRemaining  int     `json:"steps_remaining"`
	StepReward      float64 `json:"step_reward"`
}

// Result is the reply to a reset or a step.
type Result struct {
	Observation Observation `json:"observation"`
	Reward      float64     `json:"reward" doc:"Once done, the score of the whole episode."`
	Done        bool        `json:"done"`
}

// State is an episode so far.
type State struct {
	EpisodeID       string   `json:"episode_id"`
	TaskID          string   `json:"task_id"`
	Seed            uint64   `json:"seed"`
	StepCount       int      `json:"step_count"`
	CurrentStep     int      `json:"current_step" doc:"The same as step_count."`
	MaxSteps        int      `json:"max_steps"`
	QueriesExecuted []string `json:"queries_executed"`
	ResultsSummary  []string `json:"results_summary"`
	TablesExplored  []string `json:"tables_explored"`
	TotalReward     float64  `json:"total_reward"`
	Done            bool     `json:"done"`
}

func newState() State {
	return State{QueriesExecuted: []string{}, ResultsSummary: []string{}, TablesExplored: []string{}}
}

// Episode is one try at a task. Its methods may be called at once.
type Episode struct {
	Task  *Task
	world *world

	mutex sync.Mutex
	state State
	// results are those that came from tables, cut to what the agent was shown.
	results      []analyst.Query
	changes      []analyst.Change
	seen         map[string]bool
	gained, lost float64
}

// Start begins an episode.
func (g *Gym) Start(reset Reset) (*Episode, Result, error) {
	task, err := FindTask(cmp.Or(reset.TaskID, Tasks[0].ID))
	if err != nil {
		return nil, Result{}, err
	}
	e := &Episode{Task: task, state: newState(), seen: map[string]bool{}}
	e.state.EpisodeID, e.state.Seed = cmp.Or(reset.EpisodeID, uuid.NewString()), *cmp.Or(reset.Seed, new(uint64(defaultSeed)))
	e.state.TaskID, e.state.MaxSteps = task.ID, task.MaxSteps
	if e.world, err = g.world(e.state.Seed); err != nil {
		return nil, Result{}, err
	}
	return e, e.observe(Observation{}), nil
}

// Warehouse is the episode's data. What is read through it costs no step and earns nothing.
func (e *Episode) Warehouse() warehouse.Warehouse { return e.world }

// State returns the state of an episode, or an empty one of nil.
func (e *Episode) State() State {
	if e == nil {
		return newState()
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.state
}

var (
	errNotStarted = analyst.Errorf(analyst.CodeNotFound, "there is no such episode; reset first")
	errOver       = analyst.Errorf(analyst.CodeNotFound, "the episode is over; reset to start another")
)

// Step takes an action. One that is malformed costs nothing.
func (e *Episode) Step(ctx context.Context, action Action) (Result, error) {
	switch {
	case action.Answer != nil && (*action.Answer != "" || action.SQL == nil):
		return e.answer(ctx, *action.Answer, action.Evidence)
	case action.SQL == nil:
		return Result{}, analyst.Errorf(analyst.CodeInvalid, "an action needs sql or answer")
	}
	_, result, err := e.Query(ctx, *action.SQL)
	return result, err
}

// lock fails unless a step can be taken.
func (e *Episode) lock() error {
	if e == nil {
		return errNotStarted
	}
	if e.mutex.Lock(); e.state.Done {
		e.mutex.Unlock()
		return errOver
	}
	return nil
}

// Query is a step that also returns the query's record.
func (e *Episode) Query(ctx context.Context, sql string) (analyst.Query, Result, error) {
	if err := e.lock(); err != nil {
		return analyst.Query{}, Result{}, err
	}
	defer e.mutex.Unlock()
	query, err := e.world.Query(ctx, sql)
	if err != nil {
		return query, Result{}, err
	}
	o, summary := Observation{RowCount: query.RowCount}, query.CountRows()
	shown := query
	if query.Error != nil {
		o.Error, summary = &query.Error.Message, "error: "+query.Error.Message
	} else {
		o.QueryResult, shown = show(query)
	}
	switch {
	case !e.isNew("sql " + e.world.Dialect().Fingerprint(sql)):
		o.StepReward = repeatReward
	case query.Error != nil:
		o.StepReward = errorReward
	default:
		o.StepReward = e.learn(shown, o.QueryResult)
	}
	e.gained, e.lost = e.gained+max(0, o.StepReward), e.lost-min(0, o.StepReward)
	e.state.QueriesExecuted, e.state.ResultsSummary = append(e.state.QueriesExecuted, sql), append(e.state.ResultsSummary, summary)
	e.state.StepCount, e.state.TotalReward = e.state.StepCount+1, round(e.gained-e.lost)
	if e.state.StepCount == e.Task.MaxSteps {
		e.state.Done, e.state.TotalReward = true, 0 // There is no answer.
	}
	return query, e.observe(o), nil
}

func (e *Episode) isNew(what string) bool {
	was := e.seen[what]
	e.seen[what] = true
	return !was
}

// learn counts a table only if the warehouse read it for a query that returned rows.
func (e *Episode) learn(query analyst.Query, text string) float64 {
	before, readsData := e.keyTablesRead(), false
	for _, table := range e.world.tables {
		if query.RowCount > 0 && slices.Contains(query.Tables, table.QualifiedName()) {
			if readsData = true; e.isNew("table " + table.Name) {
				e.state.TablesExplored = append(e.state.TablesExplored, table.Name)
			}
		}
	}
	if !readsData {
		return 0
	}
	query.ID = fmt.Sprint("q", len(e.results)+1)
	e.results = append(e.results, query)
	gain := keyTablesReward * (e.keyTablesRead() - before)
	if _, rows, _ := strings.Cut(text, "\n"); e.isNew("rows " + rows) {
		gain += resultReward
	}
	return round(min(gain, mostGained-e.gained))
}

func (e *Episode) keyTablesRead() (share float64) {
	for _, table := range e.Task.keyTables {
		if e.seen["table "+table] {
			share++
		}
	}
	return share / float64(len(e.Task.keyTables))
}

func (e *Episode) answer(ctx context.Context, answer string, evidence []string) (Result, error) {
	if size := len(answer) + len(strings.Join(evidence, "\n")); size > maxAnswerBytes {
		return Result{}, analyst.Errorf(analyst.CodeInvalid, "the answer and its evidence have %d bytes; the limit is %d", size, maxAnswerBytes)
	}
	if err := e.lock(); err != nil {
		return Result{}, err
	}
	defer e.mutex.Unlock()
	g, err := e.grade(ctx, answer, evidence)
	if err != nil {
		return Result{}, err
	}
	e.state.StepCount, e.state.Done, e.state.TotalReward = e.state.StepCount+1, true, g.score
	return e.observe(Observation{QueryResult: g.String(), StepReward: g.score}), nil
}

func (e *Episode) observe(o Observation) Result {
	e.state.CurrentStep = e.state.StepCount
	o.SchemaInfo, o.TaskDescription, o.StepsRemaining = e.world.schema, e.Task.Description, e.Task.MaxSteps-e.state.StepCount
	if e.state.Done {
		return Result{o, e.state.TotalReward, true}
	}
	return Result{o, o.StepReward, false}
}

func round(reward float64) float64 { return math.Round(reward*1e4) / 1e4 }
