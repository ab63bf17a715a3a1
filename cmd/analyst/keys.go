package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/app"
	"analyst/internal/auth"
)

type keysCommand struct {
	app.OperatorSettings `embed:""`

	Create createKeyCommand `cmd:"" help:"Create a key, and print it once."`
	List   listKeysCommand  `cmd:"" help:"List keys, without their secrets."`
	Revoke revokeKeyCommand `cmd:"" help:"Revoke a key."`
}

func (c *keysCommand) withKeys(ctx context.Context, p *program, work func(*auth.Keys) error) error {
	return c.WithState(ctx, p.stderr, func(pool *pgxpool.Pool) error { return work(auth.NewKeys(pool)) })
}

type createKeyCommand struct {
	User      string `required:"" help:"Whose key it is."`
	Team      string `required:"" help:"Their team, which shares memories."`
	Warehouse string `default:"default" help:"The warehouse that it is bound to."`
	Role      string `default:"member" enum:"member,admin" help:"member, or admin of that warehouse."`
}

func (c *createKeyCommand) Run(ctx context.Context, p *program, parent *keysCommand) error {
	return parent.withKeys(ctx, p, func(keys *auth.Keys) error {
		owner := analyst.Identity{Team: c.Team, User: c.User, Warehouse: c.Warehouse}
		key, id, err := keys.Create(ctx, owner, analyst.Role(c.Role))
		if err != nil {
			return err
		}
		fmt.Fprintf(p.stderr, "Created key %s. It is shown only this once.\n", id)
		_, err = fmt.Fprintln(p.stdout, key)
		return err
	})
}

type listKeysCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *listKeysCommand) Run(ctx context.Context, p *program, parent *keysCommand) error {
	return parent.withKeys(ctx, p, func(keys *auth.Keys) error {
		all, err := keys.List(ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(p.stdout, all)
		}
		var rows [][]string
		for _, key := range all {
			revoked := ""
			if key.RevokedAt != nil {
				revoked = key.RevokedAt.UTC().Format(time.RFC3339)
			}
			created := key.CreatedAt.UTC().Format(time.RFC3339)
			rows = append(rows, []string{key.ID, key.Team, key.User, key.Warehouse, string(key.Role), created, revoked})
		}
		printTable(p.stdout, []string{"id", "team", "user", "warehouse", "role", "created", "revoked"}, rows)
		return nil
	})
}

type revokeKeyCommand struct {
	ID string `arg:"" help:"The key's id, or the key itself."`
}

func (c *revokeKeyCommand) Run(ctx context.Context, p *program, parent *keysCommand) error {
	return parent.withKeys(ctx, p, func(keys *auth.Keys) error {
		err := keys.Revoke(ctx, c.ID)
		if err == nil {
			fmt.Fprintln(p.stderr, "Revoked. Every replica refuses it within ten seconds.")
		}
		return err
	})
}
