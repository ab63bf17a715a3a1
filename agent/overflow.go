package agent

import (
	"context"
	"fmt"
	"slices"

	"analyst"
)

// keptMemoriesBytes is what is left of the memories after their first cut. A second cut leaves none.
const keptMemoriesBytes = 1_000

// askOrCutMemories cuts memories only when the shortest request overflows too. The cut is a step of its own, so the
// user sees it, and the investigation no longer lists those memories as shown.
func (r *run) askOrCutMemories(ctx context.Context) error {
	err := r.askModel(ctx)
	if analyst.CodeOf(err) != analyst.CodeContextOverflow {
		return err
	}
	cut := leastRelevant(r.memoriesInRequest())
	if len(cut) == 0 {
		return err
	}
	reason := fmt.Sprintf("Memories left out, because the model's context has no room for them: %d.", len(cut))
	return r.save(ctx, step{Step: analyst.Step{Kind: analyst.StepRemark, Text: reason, MemoriesCut: cut}})
}

// leastRelevant takes memories with the best first. It returns one at least, if there is one.
func leastRelevant(memories []analyst.Memory) (ids []string) {
	// Each is written with its scope, date and id.
	const framingBytes = 70
	var all []string
	room := keptMemoriesBytes
	for _, memory := range memories {
		all = append(all, memory.ID)
		if size := len(memory.Note) + framingBytes; size <= room {
			room -= size
		} else {
			ids = append(ids, memory.ID)
		}
	}
	if len(ids) == 0 {
		return all
	}
	return ids
}

func (r *run) memoriesInRequest() []analyst.Memory {
	steps := make([]analyst.Step, len(r.steps))
	for i, s := range r.steps {
		steps[i] = s.Step
	}
	return analyst.NewInvestigation(r.job.Summary, steps).MemoriesShown
}

// memoriesCutFrom returns those of a step's memories that a later step has cut.
func (r *run) memoriesCutFrom(place int) (cut []analyst.Memory) {
	for _, memory := range r.steps[place].MemoriesShown {
		if slices.ContainsFunc(r.steps[place:], func(s step) bool { return slices.Contains(s.MemoriesCut, memory.ID) }) {
			cut = append(cut, memory)
		}
	}
	return cut
}
