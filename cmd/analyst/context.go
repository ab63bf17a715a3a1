package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"analyst"
	"analyst/agent"
	"analyst/internal/app"
	"analyst/internal/knowledge/draft"
)

type contextCommand struct {
	Draft draftCommand `cmd:"" help:"Write a first context file: keys and joins checked in the data, and candidate metrics."`
}

type draftCommand struct {
	File      string   `arg:"" default:"context.yaml" help:"The file to make, which must not exist. - is standard output."`
	Tables    []string `placeholder:"PATTERN" help:"Only these tables, such as marts.* or orders."`
	Warehouse string   `default:"default" placeholder:"NAME" help:"A named warehouse."`

	app.WarehouseSettings `embed:"" group:"Warehouse"`
	app.ModelSettings     `embed:"" group:"Model"`
}

func (c *draftCommand) Run(ctx context.Context, p *program) error {
	if _, err := os.Lstat(c.File); err == nil {
		return c.exists()
	}
	login, err := c.login()
	if err != nil {
		return err
	}
	tell := func(line string) { fmt.Fprintln(p.stderr, "·", printable(line)) }
	c.Local.Tell, c.Local.TellsRemarks = tell, true
	opened, err := login.Open(c.WarehouseSettings)
	if err != nil {
		return err
	}
	defer opened.Close()

	tables, err := opened.Catalog(ctx)
	if err != nil {
		return err
	}
	tables = slices.DeleteFunc(tables, func(table analyst.Table) bool { return !c.wants(table) })
	if len(tables) == 0 {
		return errors.New("the login can read no such table; see `analyst doctor`")
	}

	text, err := draft.Drafter{Warehouse: opened, Ask: asker(c.Model(tell)), Tell: tell}.Draft(ctx, tables)
	if err != nil {
		return err
	}
	if c.File == "-" {
		_, err = p.stdout.Write(text)
		return err
	}
	if err := c.create(text); err != nil {
		return err
	}
	_, err = fmt.Fprintf(p.stdout, "Wrote %s. Read it, and then set %s=%[1]s\n", c.File, login.Setting("DATA_AGENT_CONTEXT"))
	return err
}

func (c *draftCommand) login() (app.Login, error) {
	c.Context = "" // It may name the file that is about to be made.
	logins, err := c.Logins()
	if err != nil {
		return app.Login{}, err
	}
	wanted := app.Login{Name: strings.ToLower(c.Warehouse)}
	if i := slices.IndexFunc(logins, func(l app.Login) bool { return l.Name == wanted.Name }); i >= 0 {
		return logins[i], nil
	}
	return wanted, fmt.Errorf("set %s to the warehouse to draft from", wanted.Setting("WAREHOUSE_URL"))
}

func (c *draftCommand) wants(table analyst.Table) bool {
	return len(c.Tables) == 0 || slices.ContainsFunc(c.Tables, func(pattern string) bool {
		fitsQualified, _ := path.Match(strings.ToLower(pattern), strings.ToLower(table.QualifiedName()))
		fitsBare, _ := path.Match(strings.ToLower(pattern), strings.ToLower(table.Name))
		return fitsQualified || fitsBare
	})
}

// asker is nil without a model.
func asker(model agent.Model) func(context.Context, string) (string, error) {
	if model == nil {
		return nil
	}
	return func(ctx context.Context, prompt string) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, agent.DefaultLimits.LastReply)
		defer cancel()
		request := agent.Request{Instructions: "You document a company's data.", Messages: []agent.Message{{Text: prompt}}}
		reply, err := model.Reply(ctx, request, func(string) {})
		return reply.Text, err
	}
}

func (c *draftCommand) create(text []byte) error {
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // It holds no secret, and workers must read it.
	if errors.Is(err, fs.ErrExist) {
		return c.exists()
	}
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func (c *draftCommand) exists() error {
	return fmt.Errorf("%s exists, and is left as it is; name another file", c.File)
}
