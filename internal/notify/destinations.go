package notify

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/mail"
	"net/url"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

// Kind is a way of delivering.
type Kind string

// The kinds of destination.
const (
	Webhook Kind = "webhook"
	Email   Kind = "email"
	Slack   Kind = "slack"
)

// secretBytes is within the 24 to 64 that Standard Webhooks asks for.
const secretBytes = 32

var (
	destinationName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	slackChannel    = regexp.MustCompile(`^#?[\pL\pN_.-]{1,80}$`)
)

// Destination is an address that an operator has opened to the answers of one warehouse.
type Destination struct {
	Warehouse string `json:"warehouse"`
	Name      string `json:"name"`
	Kind      Kind   `json:"kind"`
	// Address is a URL, an email address or a Slack channel, as the operator wrote it.
	Address string `json:"address"`
	// Secret signs a webhook.
	Secret    string    `json:"-"`
	CreatedAt time.Time `json:"created_at"`
}

func (d Destination) validate() error {
	if !destinationName.MatchString(d.Name) {
		return analyst.Errorf(analyst.CodeInvalid,
			"a destination's name is 1 to 64 letters, digits, dots, dashes or underscores, such as ops")
	}
	switch d.Kind {
	case Webhook:
		parsed, err := url.Parse(d.Address)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return analyst.Errorf(analyst.CodeInvalid, "a webhook is a URL that starts with http:// or https://")
		}
	case Email:
		if _, err := mail.ParseAddressList(d.Address); err != nil {
			return analyst.Errorf(analyst.CodeInvalid,
				"an email destination is an address such as ops@example.com, or several between commas")
		}
	case Slack:
		if !slackChannel.MatchString(d.Address) {
			return analyst.Errorf(analyst.CodeInvalid, "a Slack destination is a channel's id, such as C0123456789")
		}
	}
	return analyst.ValidateWarehouseName(d.Warehouse)
}

// Destinations keeps them in PostgreSQL.
type Destinations struct{ pool *pgxpool.Pool }

// NewDestinations returns those in a migrated database.
func NewDestinations(pool *pgxpool.Pool) *Destinations { return &Destinations{pool} }

// Create adds a destination, and returns the secret that it made if that is a webhook.
func (s *Destinations) Create(ctx context.Context, d Destination) (secret string, err error) {
	if err := d.validate(); err != nil {
		return "", err
	}
	if d.Kind == Webhook {
		key := make([]byte, secretBytes)
		_, _ = rand.Read(key) // It never fails.
		secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
	}

	tag, err := s.pool.Exec(ctx, `
		INSERT INTO analyst.destinations (warehouse, name, kind, address, secret) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING`, d.Warehouse, d.Name, string(d.Kind), d.Address, secret)
	if err != nil {
		return "", fmt.Errorf("create a destination: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return "", analyst.Errorf(analyst.CodeInvalid,
			"warehouse %s already has a destination %s; to change it, delete it first", d.Warehouse, d.Name)
	}
	return secret, nil
}

// Delete removes a destination. Schedules keep its name, so one that is created under that name takes its place.
func (s *Destinations) Delete(ctx context.Context, warehouse, name string) error {
	tag, err := s.pool.Exec(ctx, `DELETE FROM analyst.destinations WHERE warehouse = $1 AND name = $2`, warehouse, name)
	if err == nil && tag.RowsAffected() == 0 {
		return analyst.Errorf(analyst.CodeNotFound,
			"warehouse %s has no such destination; `analyst destinations list` shows them", warehouse)
	}
	return err
}

// All is for an operator. It leaves out the secrets.
func (s *Destinations) All(ctx context.Context) ([]Destination, error) {
	return s.list(ctx, "true", pgx.NamedArgs{})
}

// For returns those that who may send to, without their secrets. Their addresses are not for showing to a user.
func (s *Destinations) For(ctx context.Context, who analyst.Identity) ([]Destination, error) {
	return s.list(ctx, policy.SendsTo, store.Args(who, pgx.NamedArgs{}))
}

func (s *Destinations) list(ctx context.Context, condition string, args pgx.NamedArgs) ([]Destination, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT warehouse, name, kind, address, '', created_at FROM analyst.destinations
		WHERE `+condition+` ORDER BY warehouse, name`, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Destination])
}
