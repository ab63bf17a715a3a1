package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/panics"
)

// maxCallsPerReply bounds what one reply can make a worker do and hold.
const maxCallsPerReply = 16

// tool is something that the model can call. A call may be run again after a crash, so running one changes nothing:
// its effect commits with its step.
type tool struct {
	ToolSpec
	run func(r *run, ctx context.Context, arguments string) (result, error)
	// readsSteps makes a call wait for those before it in its reply to be saved.
	readsSteps bool
}

// result is what a call produced.
type result struct {
	// told is what the model reads. For a query or a memory it is written when they are saved, and get their ids.
	told   string
	query  *analyst.Query
	change *analyst.Change
	chart  *analyst.ChartSpec
	memory *analyst.Memory
	shown  []analyst.Memory
}

// refusal is a mistake in a call, which goes back to the model for it to mend.
func refusal(format string, args ...any) result {
	return result{told: encode(map[string]string{"error": fmt.Sprintf(format, args...)})}
}

var (
	tools     = []tool{searchTables, searchContext, queryWarehouse, explainChange, renderChart, saveMemory}
	toolSpecs = func() (specs []ToolSpec) {
		for _, t := range tools {
			specs = append(specs, t.ToolSpec)
		}
		return specs
	}()
)

// newTool describes a function to the model by the tags of its arguments' struct, and decodes calls into that.
func newTool[Arguments any](name, description string, use func(*run, context.Context, Arguments) (result, error)) tool {
	registry := huma.NewMapRegistry("", huma.DefaultSchemaNamer)
	schema := encode(huma.SchemaFromType(registry, reflect.TypeFor[Arguments]()))
	return tool{
		ToolSpec: ToolSpec{Name: name, Description: description, Parameters: json.RawMessage(schema)},
		run: func(r *run, ctx context.Context, encoded string) (result, error) {
			var arguments Arguments
			if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(encoded), "{}")), &arguments); err != nil {
				return refusal("the arguments are not the JSON object that this tool takes (%v); make the call again", err), nil
			}
			return use(r, ctx, arguments)
		},
	}
}

func (t tool) deferred() tool {
	t.Deferred = true
	return t
}

func (t tool) readingSteps() tool {
	t.readsSteps = true
	return t
}

// shown is the call as users see it.
func (c Call) shown() analyst.ToolCall {
	shown := analyst.ToolCall{Tool: analyst.Storable(c.Name)}
	if err := json.Unmarshal([]byte(c.Arguments), &shown.Input); err != nil || shown.Input == nil {
		shown.Input = map[string]any{}
	}
	return shown
}

// runTools runs the pending calls at once, and saves their results in the order of the calls.
func (r *run) runTools(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	type ending struct {
		result
		err error
	}
	calls := r.pendingCalls()
	done := len(r.steps) - 1 - r.lastReply()
	endings := make([]chan ending, len(calls))
	view := *r // The tools read the steps as they are now, while this goroutine adds to them.
	for i, call := range calls {
		if called := toolNamed(call.Name); len(calls) == 1 || called != nil && called.readsSteps {
			continue // It runs below, in its turn.
		}
		endings[i] = make(chan ending, 1)
		running.Go(func() {
			var ended ending
			ended.err = panics.Catch(ctx, func() (err error) {
				ended.result, err = view.call(ctx, call, done+i)
				return err
			})
			endings[i] <- ended
		})
	}
	for i, call := range calls {
		var ended ending
		if endings[i] != nil {
			ended = <-endings[i]
		} else {
			ended.result, ended.err = r.call(ctx, call, done+i)
		}
		if ended.err != nil {
			return ended.err
		}
		if err := r.saveResult(ctx, call, ended.result); err != nil {
			return err
		}
	}
	return nil
}

func toolNamed(name string) *tool {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name }); i >= 0 {
		return &tools[i]
	}
	return nil
}

func (r *run) call(ctx context.Context, call Call, place int) (result, error) {
	if place >= maxCallsPerReply {
		return refusal("not run: a reply may make at most %d calls", maxCallsPerReply), nil
	}
	called := toolNamed(call.Name)
	if called == nil {
		var names []string
		for _, t := range tools {
			names = append(names, t.Name)
		}
		return refusal("there is no tool %q; the tools are %s", analyst.Clip(call.Name, 100), strings.Join(names, ", ")), nil
	}
	return called.run(r, ctx, call.Arguments)
}

func (r *run) saveResult(ctx context.Context, call Call, produced result) error {
	s := step{
		analyst.Step{Kind: analyst.StepTool, Call: new(call.shown()), Query: produced.query, Change: produced.change, Chart: produced.chart, MemoriesShown: produced.shown},
		transcript{Told: produced.told},
	}
	if produced.memory != nil {
		return r.saveMemoryStep(ctx, s, *produced.memory)
	}
	if s.Query != nil {
		s.Query.ID = r.nextQueryID()
		if s.Change != nil {
			s.Change.QueryID = s.Query.ID
			s.Told = describeChange(*s.Query, *s.Change)
		} else if s.Told == "" {
			s.Told = describeQuery(*s.Query)
		}
	}
	return r.save(ctx, s)
}
