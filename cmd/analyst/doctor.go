package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"analyst"
	"analyst/agent"
	"analyst/internal/app"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/queue"
	"analyst/internal/store"
	"analyst/internal/warehouse"
)

type doctorCommand struct {
	app.StateSettings    `embed:"" group:"State"`
	app.NATSSettings     `embed:"" group:"State"`
	app.WorkerSettings   `embed:""`
	app.SlackAppSettings `embed:"" group:"Slack"`
	SignIn               signInCheck `embed:"" group:"Access"`
}

// report prints findings as they come, since a check can take a while.
type report struct {
	to     io.Writer
	failed bool
}

func (r *report) line(verdict, subject, format string, args ...any) {
	finding := strings.ReplaceAll(printable(fmt.Sprintf(format, args...)), "\n", "\n      ")
	fmt.Fprintf(r.to, "%-5s %s: %s\n", verdict, subject, finding)
}

func (r *report) ok(subject, format string, args ...any)   { r.line("ok", subject, format, args...) }
func (r *report) note(subject, format string, args ...any) { r.line("note", subject, format, args...) }

func (r *report) fail(subject string, err error, remedy string) {
	r.failed = true
	r.line("FAIL", subject, "%s", strings.TrimSpace(err.Error()+"\n"+remedy))
}

func (c *doctorCommand) Run(ctx context.Context, p *program) error {
	r := &report{to: p.scrubber.Writer(p.stdout)}
	if err := errors.Join(c.StateSettings.Check(), c.NATSSettings.Check(), c.WorkerSettings.Check()); err != nil {
		r.fail("settings", err, "")
		return errReported
	}
	c.checkDatabase(ctx, r)
	c.checkNATS(ctx, r)
	c.SignIn.run(ctx, r)
	c.checkWarehouses(ctx, r)
	c.checkMail(ctx, r)
	c.checkSlack(ctx, r)
	c.checkModel(ctx, r)
	if r.failed {
		return errReported
	}
	return nil
}

func (c *doctorCommand) checkDatabase(ctx context.Context, r *report) {
	const subject = "database"
	if c.DatabaseURL == "" {
		r.note(subject, "DATABASE_URL is not set. `analyst dev` runs its own; `api` and `worker` need one.")
		return
	}
	pool, err := store.Open(ctx, c.DatabaseURL, 1)
	if err != nil {
		r.fail(subject, err, "Check that PostgreSQL is running, and that DATABASE_URL has its host, port, user, password and database.")
		return
	}
	defer pool.Close()
	var major int
	err = pool.QueryRow(ctx, "SELECT current_setting('server_version_num')::integer / 10000").Scan(&major)
	if err == nil && major < 15 {
		err = fmt.Errorf("this is PostgreSQL %d; use 15 or later", major)
	}
	if err == nil {
		err = app.CheckSchema(ctx, pool)
	}
	if err != nil {
		r.fail(subject, err, "")
		return
	}
	r.ok(subject, "PostgreSQL %d, with the schema up to date", major)
}

func (c *doctorCommand) checkNATS(ctx context.Context, r *report) {
	const subject = "NATS"
	if c.NatsURL == "" {
		r.note(subject, "NATS_URL is not set. `analyst dev` runs its own; `api` and `worker` need one.")
	} else if err := queue.Probe(ctx, c.QueueConfig()); err != nil {
		r.fail(subject, err, "Check NATS_URL and its credentials, and that the server runs with JetStream (nats-server -js).")
	} else {
		r.ok(subject, "connected, with JetStream")
	}
}

func (c *doctorCommand) checkWarehouses(ctx context.Context, r *report) {
	if c.WarehouseURL == "" {
		r.note("warehouse default", "WAREHOUSE_URL is not set, so `analyst dev` uses its demo.")
		checkContext(ctx, r, app.Login{Name: analyst.DefaultWarehouse, ContextPaths: c.ContextPaths()}, nil, nil)
		c.Context = ""
	}
	logins, err := c.Logins()
	if err != nil {
		r.fail("warehouses", err, "")
	}
	for _, l := range logins {
		c.checkWarehouse(ctx, r, l)
	}
}

// checkWarehouse checks its context too, as far as the warehouse lets it.
func (c *doctorCommand) checkWarehouse(ctx context.Context, r *report, l app.Login) {
	subject := "warehouse " + l.Name
	opened, err := l.Open(c.WarehouseSettings)
	if err != nil {
		r.fail(subject, err, "")
		checkContext(ctx, r, l, nil, nil)
		return
	}
	defer opened.Close()
	catalog, err := opened.Catalog(ctx)
	switch {
	case err != nil:
		r.fail(subject, err, "Mend the warehouse, or "+l.Setting("WAREHOUSE_URL")+".")
	case len(catalog) == 0:
		r.fail(subject, errors.New("the login can read no table"), opened.Dialect().Grants)
	default:
		r.ok(subject, "the login can read %d tables", len(catalog))
	}
	if cautioner, ok := opened.(warehouse.Cautioner); ok && err == nil {
		for _, caution := range cautioner.Cautions(ctx) {
			r.note(subject, "%s", caution)
		}
	}
	checkContext(ctx, r, l, opened, catalog)
}

func checkContext(ctx context.Context, r *report, l app.Login, opened warehouse.Warehouse, catalog []analyst.Table) {
	subject, setting := "context "+l.Name, l.Setting("DATA_AGENT_CONTEXT")
	if len(l.ContextPaths) == 0 {
		if l.URL != "" {
			r.note(subject, "%s is not set. Answers are better with your metrics and reviewed queries; `analyst context draft` starts a file.", setting)
		}
		return
	}
	loaded, err := contextfile.Load(l.ContextPaths)
	if err != nil {
		r.fail(subject, err, "Mend the file, or "+setting+".")
		return
	}
	r.ok(subject, "tables: %d, metrics: %d, documents: %d, reviewed queries: %d",
		len(loaded.Tables), len(loaded.Metrics)+len(loaded.Semantic.Metrics), len(loaded.Documents), len(loaded.Queries))
	index := knowledge.NewIndex(catalog, loaded)
	if unmatched := index.Unmatched; len(catalog) > 0 && len(unmatched) > 0 {
		r.note(subject, "these tables are described, but the login cannot see them; check their names and grants: %s",
			analyst.Clip(strings.Join(unmatched, ", "), 500))
	}
	if opened == nil {
		return
	}
	if len(catalog) > 0 {
		checkMetrics(ctx, r, "metrics "+l.Name, index.CompiledFor(opened.Dialect()).Metrics, opened)
	}
	for _, query := range loaded.Queries {
		if err := opened.Dialect().Admit(query.SQL); err != nil {
			r.note(subject, "the reviewed query %q would not run: %v", query.Description, err)
		}
	}
}

// checkModel puts a question of real size to the model, and answers its call.
func (c *doctorCommand) checkModel(ctx context.Context, r *report) {
	const subject = "model"
	model := c.Model(func(notice string) { r.note(subject, "%s", notice) })
	if model == nil {
		r.note(subject, "none is set, so only SQL and reviewed questions are answered. For any question, %s.", agent.HowToSetAModel)
		return
	}
	patience := agent.DefaultLimits.Running
	tooSlow := fmt.Errorf("%w: it did not answer in %s", errSlowModel, patience)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, tooSlow)
	defer cancel()

	found, err := agent.Probe(ctx, model)
	switch {
	case err != nil:
		r.fail(subject, err, modelRemedy(err))
	case isPromptCut(found.Overflow):
		r.fail(subject, found.Overflow, "Until then questions are shortened, but a small cut can go unnoticed.")
	case !found.CallsTools:
		r.note(subject, "%s answers, but did not call a tool when told to. Use a model and a server that support tool calls.", c.OpenaiModel)
	default:
		r.ok(subject, "%s calls a tool, and takes its result", c.OpenaiModel)
	}
	if err == nil && found.Overflow != nil && !isPromptCut(found.Overflow) {
		r.note(subject, "a question of the usual size had to be shortened, which makes answers worse: %v\n%s",
			found.Overflow, modelRemedy(found.Overflow))
	}
}

var errSlowModel = errors.New("the model is too slow")

func modelRemedy(err error) string {
	switch code := analyst.CodeOf(err); {
	case isPromptCut(err), code == analyst.CodeModelQuotaExhausted:
		return ""
	case errors.Is(err, errSlowModel):
		return "An investigation is stopped after that long. Use a smaller model, or give its server more to run on."
	case code == analyst.CodeContextOverflow:
		return "Allow 16,000 tokens or more in a request (llama.cpp: --ctx-size; vLLM: --max-model-len; " +
			"a provider: its limit on tokens a minute)."
	}
	return "Check OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL and ANALYST_MODEL_API."
}

func isPromptCut(err error) bool {
	_, ok := errors.AsType[*agent.PromptCutError](err)
	return ok
}
