package eval

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/internal/gym"
	"analyst/internal/knowledge"
	"analyst/internal/warehouse"
)

// Play makes a trial of a task of the gym. Each of the model's queries is a step.
func Play(a *agent.Agent, g *gym.Gym, task string, seed uint64) Trial {
	return func(ctx context.Context) (Result, error) {
		episode, first, err := g.Start(gym.Reset{TaskID: task, Seed: &seed})
		if err != nil {
			return Result{}, err
		}
		o := first.Observation
		result := Result{ID: fmt.Sprintf("%s/%d", task, seed), Task: task, Question: o.TaskDescription}
		library, err := knowledge.NewLibrary(episode.Warehouse(), nil, zap.NewNop())
		if err != nil {
			return result, err
		}
		question := fmt.Sprintf("%s\nYou may run at most %d queries.", o.TaskDescription, o.StepsRemaining-1)
		inv, err := investigate(ctx, a, agent.Job{
			Summary:   analyst.Summary{Question: question},
			Warehouse: &budgeted{episode: episode}, Probes: episode.Warehouse(), Library: library,
		})
		if result.record(inv); err != nil {
			return result, err
		}
		episode.Credit(inv.Changes)
		// What follows the opening paragraph is also the evidence. The gym refuses a longer text.
		answer, _, _ := strings.Cut(analyst.Clip(inv.Answer, 8000), "## Assumptions")
		_, evidence, _ := strings.Cut(answer, "\n\n")
		graded, err := episode.Step(ctx, gym.Action{Answer: &answer, Evidence: []string{evidence}})
		result.Score, result.Grade = graded.Reward, graded.Observation.QueryResult
		return result, err
	}
}

// budgeted keeps an episode's last step for the answer.
type budgeted struct {
	mutex   sync.Mutex
	episode *gym.Episode
}

func (b *budgeted) Dialect() *warehouse.Dialect { return b.episode.Warehouse().Dialect() }

func (b *budgeted) Query(ctx context.Context, sql string) (analyst.Query, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if state := b.episode.State(); state.StepCount == state.MaxSteps-1 {
		query := analyst.NewQuery(sql)
		query.Error = analyst.Errorf(analyst.CodeQueryRefused, "no queries are left; answer with what you have")
		return query, nil
	}
	query, _, err := b.episode.Query(ctx, sql)
	return query, err
}
