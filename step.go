package analyst

// StepKind says who made a step.
type StepKind string

// The kinds of step.
const (
	// StepBriefing is step 0: what the model is told before the question.
	StepBriefing StepKind = "briefing"
	// StepReply is a model reply.
	StepReply StepKind = "reply"
	// StepTool is the result of one tool call.
	StepTool StepKind = "tool"
	// StepRemark is something that the loop itself tells the model, such as that a limit is reached.
	StepRemark StepKind = "remark"
)

// Step is one saved piece of an investigation. Its JSON is what the user may see.
type Step struct {
	Number int      `json:"number"`
	Kind   StepKind `json:"kind" enum:"briefing,reply,tool,remark"`
	// Text is a reply's words, or the reason for a remark.
	Text string `json:"text,omitempty"`
	// Calls are what a reply asks for, and Call is the one that a tool step answers.
	Calls  []ToolCall `json:"calls,omitempty"`
	Call   *ToolCall  `json:"call,omitempty"`
	Query  *Query     `json:"query,omitempty"`
	Change *Change    `json:"change,omitempty"`
	Chart  *ChartSpec `json:"chart,omitempty"`
	// Findings are those of a scan of the query.
	Findings *Findings `json:"findings,omitempty"`
	// PlacedCharts are those that a reply's text asks for.
	PlacedCharts  []ChartSpec `json:"placed_charts,omitempty"`
	MemorySaved   *Memory     `json:"memory_saved,omitempty"`
	MemoriesShown []Memory    `json:"memories_shown,omitempty"`
	Usage         Usage       `json:"usage,omitzero"`
	DurationMS    int64       `json:"duration_ms"`
	// MemoriesCut is set on a remark.
	MemoriesCut []string `json:"memories_cut,omitempty" doc:"The ids of memories left out for lack of room."`

	// Transcript is the agent's own record of the step, from which it resumes. Nothing else reads it.
	Transcript []byte `json:"-"`
}

// WithoutBulk is the step as it is held in memory once it has been saved.
func (s Step) WithoutBulk() Step {
	s.Transcript = nil
	if s.Query != nil {
		s.Query = new(*s.Query)
		s.Query.Abridge()
	}
	return s
}

// ToolCall is a tool and its arguments.
type ToolCall struct {
	Tool  string         `json:"tool"`
	Input map[string]any `json:"input"`
}

// Event is a piece of progress. With neither field set, it says that the investigation's status changed.
type Event struct {
	Step  *int   `json:"step,omitempty" doc:"The number of a step that was just saved."`
	Delta *Delta `json:"delta,omitempty"`
}

// Delta is unsaved text of the reply that will become step Step. A retried reply starts again from Offset 0.
type Delta struct {
	Step   int    `json:"step"`
	Offset int    `json:"offset" doc:"The bytes of this reply sent before."`
	Text   string `json:"text"`
}
