package main

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"analyst/internal/app"
	"analyst/internal/notify"
)

type destinationsCommand struct {
	app.OperatorSettings `embed:""`

	Create createDestinationCommand `cmd:"" help:"Create a destination. For a webhook, print its secret once."`
	List   listDestinationsCommand  `cmd:"" help:"List destinations, without their secrets."`
	Delete deleteDestinationCommand `cmd:"" help:"Delete a destination."`
}

func (c *destinationsCommand) with(ctx context.Context, p *program, work func(*notify.Destinations) error) error {
	return c.WithState(ctx, p.stderr, func(pool *pgxpool.Pool) error { return work(notify.NewDestinations(pool)) })
}

type createDestinationCommand struct {
	Name      string `arg:"" help:"What users choose it by."`
	Webhook   string `xor:"address" required:"" placeholder:"URL" help:"Post signed JSON there."`
	Slack     string `xor:"address" required:"" placeholder:"CHANNEL" help:"Post to the channel with this id."`
	Email     string `xor:"address" required:"" placeholder:"ADDRESS" help:"Send mail there; several are separated by commas."`
	Warehouse string `default:"default" help:"The warehouse whose users may send to it."`
}

func (c *createDestinationCommand) Run(ctx context.Context, p *program, parent *destinationsCommand) error {
	wanted := notify.Destination{Warehouse: c.Warehouse, Name: c.Name, Kind: notify.Webhook, Address: c.Webhook}
	switch {
	case c.Slack != "":
		wanted.Kind, wanted.Address = notify.Slack, c.Slack
	case c.Email != "":
		wanted.Kind, wanted.Address = notify.Email, c.Email
	}
	return parent.with(ctx, p, func(destinations *notify.Destinations) error {
		secret, err := destinations.Create(ctx, wanted)
		if err != nil {
			return err
		}
		fmt.Fprintf(p.stderr, "Created %s. Every user of warehouse %s can send answers there.\n", c.Name, c.Warehouse)
		switch wanted.Kind {
		case notify.Webhook:
			fmt.Fprintln(p.stderr, "The secret that signs them is shown only this once.")
			_, err = fmt.Fprintln(p.stdout, secret)
		case notify.Email:
			fmt.Fprintln(p.stderr, "The workers need ANALYST_SMTP_URL and ANALYST_SMTP_FROM to send mail.")
		}
		return err
	})
}

type listDestinationsCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *listDestinationsCommand) Run(ctx context.Context, p *program, parent *destinationsCommand) error {
	return parent.with(ctx, p, func(destinations *notify.Destinations) error {
		all, err := destinations.All(ctx)
		if err != nil {
			return err
		}
		var rows [][]string
		for i, d := range all {
			if d.Kind == notify.Webhook {
				all[i].Address = hostOnly(d.Address)
			}
			created := d.CreatedAt.UTC().Format(time.RFC3339)
			rows = append(rows, []string{d.Name, d.Warehouse, string(d.Kind), all[i].Address, created})
		}
		if c.JSON {
			return printJSON(p.stdout, all)
		}
		printTable(p.stdout, []string{"name", "warehouse", "kind", "address", "created"}, rows)
		return nil
	})
}

// hostOnly hides the rest of a webhook's URL, which often is a secret itself.
func hostOnly(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host + "/…"
}

type deleteDestinationCommand struct {
	Name      string `arg:""`
	Warehouse string `default:"default" help:"The warehouse that it is bound to."`
}

func (c *deleteDestinationCommand) Run(ctx context.Context, p *program, parent *destinationsCommand) error {
	return parent.with(ctx, p, func(destinations *notify.Destinations) error {
		err := destinations.Delete(ctx, c.Warehouse, c.Name)
		if err == nil {
			fmt.Fprintln(p.stderr, "Deleted. Deliveries to it wait for a day, in case you create it again.")
		}
		return err
	})
}
