package main

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/app"
	"analyst/internal/userfile"
	"analyst/memory"
)

type memoriesCommand struct {
	app.OperatorSettings `embed:""`

	Team      string `help:"Only this team's; on import, the team that gets them."`
	User      string `help:"Only this user's; on import, the user who gets them."`
	Warehouse string `help:"Only this warehouse's; on import, the warehouse that gets them."`

	List   listMemoriesCommand   `cmd:"" help:"List memories."`
	Delete deleteMemoryCommand   `cmd:"" help:"Delete anybody's memory."`
	Import importMemoriesCommand `cmd:"" help:"Add the memories in a JSON file. Importing it again adds nothing."`
	Export exportMemoriesCommand `cmd:"" help:"Write memories as JSON that import reads."`
}

func (c *memoriesCommand) identity() analyst.Identity {
	return analyst.Identity{Team: c.Team, User: c.User, Warehouse: c.Warehouse}
}

func (c *memoriesCommand) withStore(ctx context.Context, p *program, work func(*memory.Store) error) error {
	return c.WithState(ctx, p.stderr, func(pool *pgxpool.Pool) error { return work(memory.New(pool, c.MaxMemories)) })
}

func (c *memoriesCommand) records(ctx context.Context, p *program) (records []memory.Record, err error) {
	err = c.withStore(ctx, p, func(store *memory.Store) error {
		records, err = store.Records(ctx, c.identity())
		return err
	})
	return records, err
}

type listMemoriesCommand struct{}

func (listMemoriesCommand) Run(ctx context.Context, p *program, parent *memoriesCommand) error {
	records, err := parent.records(ctx, p)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, r := range records {
		rows = append(rows, []string{r.ID, r.Team, r.User, r.Warehouse, string(r.Scope), string(r.Status), analyst.OneLine(r.Note)})
	}
	printTable(p.stdout, []string{"id", "team", "user", "warehouse", "scope", "status", "note"}, rows)
	return nil
}

type exportMemoriesCommand struct {
	File string `arg:"" optional:"" help:"The file to write, instead of standard output."`
}

func (c *exportMemoriesCommand) Run(ctx context.Context, p *program, parent *memoriesCommand) error {
	records, err := parent.records(ctx, p)
	if err != nil {
		return err
	}
	if c.File == "" {
		return printJSON(p.stdout, records)
	}
	var text bytes.Buffer
	if err := printJSON(&text, records); err != nil {
		return err
	}
	return os.WriteFile(c.File, text.Bytes(), 0o600)
}

type deleteMemoryCommand struct {
	ID string `arg:"" help:"The memory's id."`
}

func (c *deleteMemoryCommand) Run(ctx context.Context, p *program, parent *memoriesCommand) error {
	return parent.withStore(ctx, p, func(store *memory.Store) error { return store.DeleteRecord(ctx, parent.identity(), c.ID) })
}

type importMemoriesCommand struct {
	File string `arg:"" help:"A memories.json, or an export."`
}

func (c *importMemoriesCommand) Run(ctx context.Context, p *program, parent *memoriesCommand) error {
	// A company's database has no team that would be a safe guess.
	fallback := analyst.Identity{Warehouse: analyst.DefaultWarehouse}
	if parent.DatabaseURL == "" {
		fallback = app.LocalAnalyst
	}
	text, err := userfile.Read(c.File)
	var records []memory.Record
	if err == nil {
		records, err = memory.ParseRecords(text, parent.identity(), fallback)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return parent.withStore(ctx, p, func(store *memory.Store) error {
		added, err := store.Import(ctx, records)
		if err == nil {
			fmt.Fprintf(p.stdout, "Imported %d; %d were there already.\n", added, len(records)-added)
		}
		return err
	})
}
