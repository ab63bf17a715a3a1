package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/api"
	"analyst/internal/app"
	"analyst/internal/client"
)

type askCommand struct {
	Question []string `arg:"" optional:"" help:"The question."`
	Prompt   string   `help:"The question, as a flag."`
	SQL      string   `help:"Run one read-only query instead, with no model."`
	Session  string   `placeholder:"ID" help:"Follow up in this session."`
	JSON     bool     `help:"Print the investigation as JSON."`
	URL      string   `env:"ANALYST_URL" help:"The server to ask. Without one, a running dev is asked, or one is started for this question."`
	APIKey   string   `env:"ANALYST_API_KEY" placeholder:"KEY" help:"The key or token for that server."`

	Files   []string `name:"file" sep:"none" placeholder:"PATH" help:"Attach a file to the session, to compare with the warehouse. Repeatable."`
	Scratch bool     `help:"Run --sql on the session's files and its results q1, q2, …"`

	dataFlag        `embed:""`
	Metrics         metricFlags `embed:""`
	app.DevSettings `embed:""`
}

func (c *askCommand) Run(ctx context.Context, p *program) error {
	submission, err := c.submission()
	if err != nil {
		return err
	}
	if err := cmp.Or(checkFiles(c.Files), c.apply(&c.DevSettings, p.stderr)); err != nil {
		return err
	}
	var started app.Closers
	defer started.Close()
	server, err := c.connect(ctx, p, &started)
	if err != nil {
		return err
	}
	var inv analyst.Investigation
	if submission.FileIDs, err = upload(ctx, server, c.Files, p.stderr); err == nil {
		inv, err = investigate(ctx, server, submission, p.stderr)
	}
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Code == analyst.CodeUnauthorized {
		return fmt.Errorf("%w (check ANALYST_API_KEY)", err)
	}
	if err != nil {
		return err
	}

	if c.JSON {
		err = printJSON(p.stdout, inv)
	} else {
		printInvestigation(p.stdout, inv)
		printNextSteps(p.stderr, inv, c.sessionLink(server, inv, len(started) > 0), c.again())
	}
	switch {
	case inv.Error != nil:
		return fmt.Errorf("%s: %w", inv.Error.Code, inv.Error)
	case inv.Status != analyst.StatusSucceeded:
		return errors.New("the investigation was cancelled")
	}
	return err
}

// sessionLink is empty if the server is about to stop. It never carries a key of the user's own.
func (c *askCommand) sessionLink(server client.Client, inv analyst.Investigation, temporary bool) string {
	if temporary {
		return ""
	}
	secret := ""
	if c.APIKey == "" {
		secret = server.Key
	}
	return pageLink(server.URL, "/sessions/"+inv.SessionID, secret)
}

func (c *askCommand) submission() (api.Submission, error) {
	s := api.Submission{Question: cmp.Or(c.Prompt, strings.Join(c.Question, " ")), SQL: c.SQL, SessionID: c.Session}
	s.Scratch = c.Scratch
	err := c.Metrics.fill(&s)
	switch {
	case err != nil:
		return s, err
	case c.Prompt != "" && len(c.Question) > 0, s.Question != "" && s.SQL != "", s.Question+s.SQL != "" && s.IsSet():
		return s, errors.New("give one of a question, --prompt, --sql and --metric")
	case s.SQL != "" || s.IsSet():
		return s, nil
	case s.Question == "":
		return s, errors.New(`the question is empty; try: analyst ask "Top 5 products by total revenue"`)
	}
	return s, analyst.ValidateText("question", s.Question, analyst.MaxQuestionBytes)
}

// connect finds a server, or starts one that lasts until started is closed.
func (c *askCommand) connect(ctx context.Context, p *program, started *app.Closers) (client.Client, error) {
	server := client.Client{URL: c.URL, Key: strings.TrimSpace(c.APIKey)}
	if c.URL != "" && c.Data != "" {
		return server, errors.New("--data works on this machine, but ANALYST_URL is set; unset it, or attach with --file")
	}
	if c.URL != "" {
		return server, app.CheckHTTPURL("ANALYST_URL", c.URL)
	}
	dir, dev, err := c.claimForData(ctx, p.stderr)
	if dev != nil {
		warehouse, model := c.Digests()
		if c.WarehouseURL != "" && warehouse != dev.Warehouse {
			return server, errors.New("the running `analyst dev` has another WAREHOUSE_URL; restart it, or unset yours")
		}
		if c.HasModel() && model != dev.Model {
			fmt.Fprintln(p.stderr, "· The running `analyst dev` has other model settings; restart it to use yours")
		}
		server.URL, server.Key = dev.URL, cmp.Or(server.Key, dev.Secret)
		return server, nil
	}
	if err != nil {
		return server, err
	}
	started.Add(dir.Close)
	if err := c.Check(); err != nil {
		return server, err
	}
	fmt.Fprintln(p.stderr, "· Starting for this one question (`analyst dev` stays up)")
	c.Grace = 0
	stack := &app.Dev{Service: app.Service{Log: p.logger(zap.ErrorLevel, true)}, DevSettings: c.DevSettings, Dir: dir}
	started.Add(stack.Close)
	err = stack.Start(ctx, app.AnyLoopbackPort, app.AnyLoopbackPort)
	server.URL, server.Key = stack.URL, cmp.Or(server.Key, stack.Secret)
	return server, err
}

// investigate cancels the investigation if ctx ends, so that Ctrl-C leaves nothing running.
func investigate(ctx context.Context, server client.Client, submission api.Submission, progress io.Writer) (analyst.Investigation, error) {
	const requestTimeout = 15 * time.Second
	submitting, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	accepted, err := server.Submit(submitting, submission)
	if err != nil {
		return accepted, err
	}
	inv, err := server.Follow(ctx, accepted.ID, &progressPrinter{to: progress})
	if ctx.Err() != nil {
		cancelling, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		inv, err = server.Cancel(cancelling, accepted.ID)
	}
	if err != nil {
		return inv, fmt.Errorf("investigation %s: %w", accepted.ID, err)
	}
	return inv, nil
}
