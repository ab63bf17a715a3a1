package eval

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"analyst"
	"analyst/internal/markdown"
	"analyst/internal/panics"
)

// Trial measures one question or episode. An error ends the whole run.
type Trial func(context.Context) (Result, error)

// Result is how one trial went.
type Result struct {
	ID       string  `json:"id"`
	Task     string  `json:"task,omitempty"`
	Question string  `json:"question"`
	Score    float64 `json:"score"`
	Grade    string  `json:"grade,omitempty"`
	// Reason says why an answer is wrong, and Forgiven how a right one differs from the gold.
	Reason   string   `json:"reason,omitempty"`
	Forgiven []string `json:"forgiven,omitempty"`
	// Unscored says why a question could not be measured.
	Unscored string        `json:"unscored,omitempty"`
	Error    string        `json:"error,omitempty"`
	Answer   string        `json:"answer"`
	SQL      []string      `json:"sql"`
	GoldSQL  []string      `json:"gold_sql,omitempty"`
	Usage    analyst.Usage `json:"usage"`
	Seconds  float64       `json:"seconds"`
}

func (r *Result) record(inv analyst.Investigation) {
	r.Answer, r.Usage, r.SQL = markdown.MarkedAnswer(inv.Outcome), inv.Usage, []string{}
	for _, query := range inv.Queries {
		r.SQL = append(r.SQL, query.SQL)
	}
	if inv.Error != nil {
		r.Error = inv.Error.Message
	}
}

// Summary is the mean score of some results, with its 95% interval.
type Summary struct {
	Count    int        `json:"count"`
	Score    float64    `json:"score"`
	Interval [2]float64 `json:"interval"`
}

// Report is a whole run.
type Report struct {
	Model string `json:"model"`
	Summary
	Unscored int                `json:"unscored"`
	Tasks    map[string]Summary `json:"tasks,omitempty"`
	Usage    analyst.Usage      `json:"usage"`
	Seconds  float64            `json:"seconds"`
	Results  []Result           `json:"results"`
}

// Run runs trials, some at once, and tells progress of each as it ends.
func Run(ctx context.Context, trials []Trial, concurrency int, progress func(done int, result Result)) (Report, error) {
	report, started := Report{Results: make([]Result, len(trials)), Tasks: map[string]Summary{}}, time.Now()
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(concurrency)
	var telling sync.Mutex
	done := 0
	for i, trial := range trials {
		running.Go(func() (err error) {
			began, result := time.Now(), &report.Results[i]
			if err = ctx.Err(); err == nil {
				err = panics.Catch(ctx, func() (err error) {
					*result, err = trial(ctx)
					return err
				})
			}
			if result.Seconds = time.Since(began).Seconds(); err == nil {
				telling.Lock()
				defer telling.Unlock()
				done++
				progress(done, *result)
			}
			return err
		})
	}
	if err := running.Wait(); err != nil {
		return report, err
	}
	var all []float64
	byTask := map[string][]float64{}
	for _, result := range report.Results {
		if report.Usage = report.Usage.Plus(result.Usage); result.Unscored != "" {
			report.Unscored++
		} else if all = append(all, result.Score); result.Task != "" {
			byTask[result.Task] = append(byTask[result.Task], result.Score)
		}
	}
	for task, scores := range byTask {
		report.Tasks[task] = summarize(scores)
	}
	report.Summary, report.Seconds = summarize(all), time.Since(started).Seconds()
	return report, nil
}

// summarize takes Wilson's interval for passes and failures, and Student's for scores in between.
func summarize(scores []float64) Summary {
	s, n := Summary{Count: len(scores), Interval: [2]float64{0, 1}}, float64(len(scores))
	if n == 0 {
		return s
	}
	s.Score = stat.Mean(scores, nil)
	centre, half := s.Score, 1.0
	if !slices.ContainsFunc(scores, func(score float64) bool { return score != 0 && score != 1 }) {
		const z = 1.959964
		centre, half = (s.Score+z*z/(2*n))/(1+z*z/n), z*math.Sqrt(s.Score*(1-s.Score)/n+z*z/(4*n*n))/(1+z*z/n)
	} else if n > 1 {
		half = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdDev(scores, nil) / math.Sqrt(n)
	}
	s.Interval = [2]float64{max(0, centre-half), min(1, centre+half)}
	return s
}
