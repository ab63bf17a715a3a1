package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
)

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
	// findings come with their query and its chart.
	findings *analyst.Findings
}

// refusal is a mistake in a call, which goes back to the model for it to mend.
func refusal(format string, args ...any) result {
	return result{told: encode(map[string]string{"error": fmt.Sprintf(format, args...)})}
}

// toolset is what the model can call, and how it is told to work.
type toolset struct {
	instructions string
	tools        []tool
}

var (
	plainTools = &toolset{instructions, []tool{
		searchTables, searchContext, queryWarehouse, explainChange, findAnomalies, renderChart, saveMemory, queryScratch,
	}}
	metricTools = &toolset{instructions + metricInstructions, []tool{
		searchTables, searchContext, queryMetrics, explainMetric,
		queryBesideMetrics, explainChange, findMetricAnomalies, renderChart, saveMemory, queryScratch,
	}}
)

// toolSpecs are those of the tools that the job has a use for, and the request has room for.
func (r *run) toolSpecs(shortened int) (specs []ToolSpec) {
	leftOut := map[string]bool{
		queryScratch.Name:  !r.hasUseForScratch(),
		findAnomalies.Name: shortened == len(requestSizes)-1,
	}
	for _, t := range r.toolset().tools {
		if !leftOut[t.Name] {
			specs = append(specs, t.ToolSpec)
		}
	}
	return specs
}

// toolset is settled by the briefing, so it is the same on every attempt.
func (r *run) toolset() *toolset {
	if len(r.steps) > 0 && r.steps[0].HasMetrics {
		return metricTools
	}
	return plainTools
}

// newTool describes a function to the model by the tags of its arguments' struct, and decodes calls into that.
func newTool[Arguments any](name, description string, use func(*run, context.Context, Arguments) (result, error)) tool {
	registry := huma.NewMapRegistry("", huma.DefaultSchemaNamer)
	schema := huma.SchemaFromType(registry, reflect.TypeFor[Arguments]())
	// Gemini may refuse the keyword, and Groq would refuse a call for an argument that we only ignore.
	schema.AdditionalProperties = nil
	return tool{
		ToolSpec: ToolSpec{Name: name, Description: description, Parameters: json.RawMessage(encode(schema))},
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

func (s *toolset) named(name string) *tool {
	if i := slices.IndexFunc(s.tools, func(t tool) bool { return t.Name == name }); i >= 0 {
		return &s.tools[i]
	}
	return nil
}
