package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const makeReader = `Make a reader, grant it each schema that may be seen, and use it instead:
  CREATE ROLE analyst_reader LOGIN PASSWORD '…';
  GRANT USAGE ON SCHEMA public TO analyst_reader;
  GRANT SELECT ON ALL TABLES IN SCHEMA public TO analyst_reader;
  ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO analyst_reader;`

// checkLogin refuses a login whose grants are no boundary, or that could read every user's investigations.
func (w *Warehouse) checkLogin(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	var superuser, readsState bool
	err := conn.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pg_roles WHERE rolsuper AND rolname IN (session_user, current_user)),
			EXISTS (
				SELECT FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
				WHERE n.nspname = 'analyst' AND c.relkind = 'r'
				  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT'))`,
	).Scan(&superuser, &readsState)
	switch {
	case err != nil:
		return err
	case superuser:
		return w.config.LoginRefused("it is a superuser, whom no grant holds back.\n" + makeReader)
	case readsState:
		return w.config.LoginRefused("it can read schema analyst, which holds every user's investigations.\n" + makeReader)
	}
	return nil
}
