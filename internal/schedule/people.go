package schedule

import (
	"context"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
)

// People lists for an admin everybody who has had a key to the warehouse, has signed in to it, or is disabled.
func (s *Store) People(ctx context.Context, admin analyst.Caller) ([]analyst.Person, error) {
	if err := policy.MayDisable(admin); err != nil {
		return nil, err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT team, user_name, coalesce(email, ''), coalesce(running, 0),
			`+policy.IsDisabled("known")+`, `+policy.IsActive("known")+`
		FROM (
			SELECT team, user_name, warehouse FROM analyst.keys
			UNION SELECT team, user_name, warehouse FROM analyst.people
			UNION SELECT team, user_name, warehouse FROM analyst.disabled_people) known
		LEFT JOIN analyst.people USING (team, user_name, warehouse)
		LEFT JOIN (
			SELECT team, user_name, warehouse, count(next_at) AS running FROM analyst.schedules GROUP BY 1, 2, 3
		) counts USING (team, user_name, warehouse)
		WHERE `+policy.SeesPeople+` ORDER BY 4 DESC, team, user_name`, policy.Args(admin, pgx.NamedArgs{}))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[analyst.Person])
}
