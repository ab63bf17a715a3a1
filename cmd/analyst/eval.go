package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/internal/app"
	"analyst/internal/eval"
	"analyst/internal/gym"
	"analyst/internal/knowledge"
)

type evalCommand struct {
	Suite       string   `arg:"" optional:"" help:"Questions with gold SQL, in YAML or JSON Lines. Without it, the gym's tasks are played."`
	Reviewed    bool     `help:"Take the reviewed queries, the context's and the admins', as the suite."`
	Seeds       int      `default:"3" help:"In the gym, how many seeds of each task, from 1."`
	Task        []string `help:"In the gym, only these tasks."`
	Concurrency int      `default:"4" help:"Questions at once."`
	MinScore    float64  `placeholder:"0.8" help:"Exit with 1 if the score is lower, or a question could not be scored."`
	JSON        bool     `help:"Print the report as JSON."`

	app.WarehouseSettings `embed:"" group:"Warehouse"`
	app.ModelSettings     `embed:"" group:"Model"`
	State                 app.OperatorSettings `embed:"" group:"State, for --reviewed"`
}

func (c *evalCommand) Run(ctx context.Context, p *program) error {
	if err := cmp.Or(c.WarehouseSettings.Check(), c.ModelSettings.Check(),
		app.Within("--seeds", c.Seeds, 1, 10_000), app.Within("--concurrency", c.Concurrency, 1, 1000), app.Within("--min-score", c.MinScore, 0, 1)); err != nil {
		return err
	}
	a := app.NewAgent(c.ModelSettings, c.WarehouseSettings, p.logger(zap.WarnLevel, true))
	var opened app.Closers
	defer opened.Close()
	trials, err := c.trials(ctx, p, a, &opened)
	if err != nil {
		return err
	}
	if a.Model == nil {
		return errors.New("there is no model to measure: " + agent.HowToSetAModel)
	}
	report, err := eval.Run(ctx, trials, c.Concurrency, func(done int, r eval.Result) {
		fmt.Fprintf(p.stderr, "[%d/%d] %s: %s (%.1f s)\n", done, len(trials), printable(r.ID), verdict(r), r.Seconds)
	})
	if err != nil {
		return fmt.Errorf("the run stopped, with no score: %w", err)
	}
	if report.Model = c.OpenaiModel; c.JSON {
		err = printJSON(p.stdout, report)
	} else {
		printReport(p.stdout, report)
	}
	switch {
	case report.Count == 0, c.MinScore > 0 && report.Unscored > 0:
		return fmt.Errorf("%d of %d questions could not be scored", report.Unscored, len(trials))
	case report.Score < c.MinScore:
		return fmt.Errorf("the score of %.3f is below --min-score %g", report.Score, c.MinScore)
	}
	return err
}

func (c *evalCommand) trials(
	ctx context.Context, p *program, a *agent.Agent, opened *app.Closers,
) ([]eval.Trial, error) {
	switch {
	case c.Reviewed && c.Suite != "":
		return nil, errors.New("give a suite or --reviewed, not both")
	case c.Reviewed:
		return c.reviewedTrials(ctx, p.stderr, a, opened)
	case c.Suite != "":
		return c.suiteTrials(ctx, a, opened)
	}
	return c.gymTrials(a, opened)
}

func (c *evalCommand) gymTrials(a *agent.Agent, opened *app.Closers) (trials []eval.Trial, err error) {
	for _, id := range c.Task {
		if _, err := gym.FindTask(id); err != nil {
			return nil, err
		}
	}
	g, err := gym.New()
	if err != nil {
		return nil, err
	}
	opened.Add(g.Close)
	for seed := range uint64(c.Seeds) {
		for _, task := range gym.Tasks {
			if len(c.Task) == 0 || slices.Contains(c.Task, task.ID) {
				trials = append(trials, eval.Play(a, g, task.ID, seed+1))
			}
		}
	}
	return trials, nil
}

func (c *evalCommand) suiteTrials(ctx context.Context, a *agent.Agent, opened *app.Closers) (trials []eval.Trial, err error) {
	questions, err := eval.LoadSuite(c.Suite)
	if err != nil {
		return nil, err
	}
	sources := map[string]eval.Source{}
	for _, q := range questions {
		if _, known := sources[q.DB]; !known {
			if sources[q.DB], err = c.source(ctx, q.DB, opened); err != nil {
				return nil, err
			}
		}
		trials = append(trials, eval.Ask(a, sources[q.DB], q))
	}
	return trials, nil
}

// source takes db as a named warehouse, or else as a schema of the default one, or else as that warehouse itself.
func (c *evalCommand) source(ctx context.Context, db string, opened *app.Closers) (source eval.Source, err error) {
	logins, err := c.Logins()
	if err != nil {
		return source, err
	}
	named := func(name string) int {
		return slices.IndexFunc(logins, func(l app.Login) bool { return l.Name == name })
	}
	i := max(named(strings.ToLower(db)), named(analyst.DefaultWarehouse)) // The default one comes first.
	if i < 0 {
		return source, errors.New("a suite is run on your warehouse; set WAREHOUSE_URL")
	}
	l := logins[i]
	w, err := l.Open(c.WarehouseSettings)
	if err != nil {
		return source, err
	}
	opened.Add(w.Close)
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return source, fmt.Errorf("%s: %w", l.Setting("WAREHOUSE_URL"), err)
	}
	if slices.ContainsFunc(catalog, func(t analyst.Table) bool { return t.Schema == db }) {
		l.Schema, source.Hint = db, "The data is in schema "+db+"."
		w.Close()
		if w, err = l.Open(c.WarehouseSettings); err != nil {
			return source, err
		}
		opened.Add(w.Close)
	}
	source.Warehouse = w
	source.Library, err = knowledge.NewLibrary(w, l.ContextPaths, zap.NewNop())
	return source, err
}

func verdict(r eval.Result) string {
	switch {
	case r.Unscored != "":
		return "not scored"
	case r.Task != "":
		return fmt.Sprintf("%.2f", r.Score)
	case len(r.Forgiven) > 0:
		return "right, with " + strings.Join(r.Forgiven, " and ")
	case r.Score == 1:
		return "right"
	}
	return "wrong"
}

func printReport(to io.Writer, report eval.Report) {
	const good = 0.8
	for _, r := range report.Results {
		if r.Score >= good {
			continue
		}
		fmt.Fprintf(to, "%s: %s\n", printable(r.ID), verdict(r))
		part := func(name string, texts ...string) {
			for _, text := range texts {
				if text != "" {
					fmt.Fprintf(to, "  %-9s%s\n", name, strings.ReplaceAll(printable(strings.TrimSpace(text)), "\n", "\n           "))
				}
			}
		}
		part("Question", r.Question)
		part("Why", r.Unscored, cmp.Or(r.Reason, r.Error), r.Grade)
		part("Gold", r.GoldSQL...)
		part("Ran", r.SQL...)
		part("Answer", analyst.Clip(r.Answer, 500))
		fmt.Fprintln(to)
	}
	describe := func(s eval.Summary) string {
		return fmt.Sprintf("%.3f over %d (95%% interval %.3f to %.3f)", s.Score, s.Count, s.Interval[0], s.Interval[1])
	}
	measure := "Accuracy"
	for _, task := range gym.Tasks {
		if summary, played := report.Tasks[task.ID]; played {
			measure = "Mean score"
			fmt.Fprintf(to, "%-26s%s\n", task.ID, describe(summary))
		}
	}
	fmt.Fprintf(to, "%s of %s: %s\n", measure, printable(report.Model), describe(report.Summary))
	if report.Unscored > 0 {
		fmt.Fprintf(to, "Left out, because their gold SQL gave no result: %d\n", report.Unscored)
	}
	u := report.Usage
	fmt.Fprintf(to, "%d model calls, %d input tokens (%d cached), %d output tokens, %.1f s\n", u.ModelCalls, u.InputTokens, u.CachedTokens, u.OutputTokens, report.Seconds)
}
