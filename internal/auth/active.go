package auth

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

// IsActive applies policy.IsActive to one identity.
func (p *People) IsActive(ctx context.Context, who analyst.Identity) (active bool, err error) {
	err = p.pool.QueryRow(ctx, `
		SELECT `+policy.IsActive("who")+`
		FROM (VALUES (@team::text, @user::text, @warehouse::text)) who (team, user_name, warehouse)`,
		store.Args(who, pgx.NamedArgs{})).Scan(&active)
	if err != nil {
		return false, fmt.Errorf("check that the user is active: %w", err)
	}
	return active, nil
}

// SetDisabled stops, or allows again, what is done in the name of a user of the admin's warehouse.
func (p *People) SetDisabled(ctx context.Context, admin analyst.Caller, team, user string, disabled bool) error {
	if err := policy.MayDisable(admin); err != nil {
		return err
	}
	who := analyst.Identity{Team: team, User: user, Warehouse: admin.Warehouse}
	if err := who.Validate(); err != nil {
		return err
	}

	change := `DELETE FROM analyst.disabled_people WHERE ` + policy.Owns
	if disabled {
		change = `INSERT INTO analyst.disabled_people VALUES (@team, @user, @warehouse) ON CONFLICT DO NOTHING`
	}
	_, err := p.pool.Exec(ctx, change, store.Args(who, pgx.NamedArgs{}))
	return err
}
