package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const makeReader = `Make a reader, grant it each schema that may be seen, and use it instead:
  CREATE ROLE analyst_reader LOGIN PASSWORD '…';
  GRANT USAGE ON SCHEMA public TO analyst_reader;
  GRANT SELECT ON ALL TABLES IN SCHEMA public TO analyst_reader;
  ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO analyst_reader;
A table under row-level security shows it no rows until it has a policy:
  CREATE POLICY analyst_reads ON the_table FOR SELECT TO analyst_reader USING (true);`

// adminRoles reach beyond any grant. The last five are what managed servers give in place of a superuser.
var adminRoles = []string{
	"pg_read_all_data", "pg_read_server_files", "pg_write_server_files", "pg_execute_server_program",
	"rds_superuser", "cloudsqlsuperuser", "alloydbsuperuser", "azure_pg_admin", "neon_superuser",
}

// loginPowers counts every role that the login could become, since a function can switch to one.
const loginPowers = `
	SELECT bool_or(rolsuper AND rolname IN (session_user, current_user)),
		concat_ws(', ',
			CASE WHEN bool_or(rolsuper) THEN 'membership of a superuser' END,
			CASE WHEN bool_or(rolcreaterole) THEN 'CREATEROLE' END,
			CASE WHEN bool_or(rolbypassrls) THEN 'BYPASSRLS' END,
			string_agg(rolname, ', ' ORDER BY rolname) FILTER (WHERE rolname = ANY ($1::text[]))),
		EXISTS (
			SELECT FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
			WHERE n.nspname = 'analyst' AND c.relkind = 'r'
			  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT'))
	FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')`

// checkLogin refuses a login whose grants are no boundary, or that could read every user's investigations.
func (w *Warehouse) checkLogin(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	var superuser, readsState bool
	var powers string
	err := conn.QueryRow(ctx, loginPowers, adminRoles).Scan(&superuser, &powers, &readsState)
	switch {
	case err != nil:
		return err
	case superuser:
		return w.config.LoginRefused("it is a superuser, whom no grant holds back.\n" + makeReader)
	case powers != "":
		return w.config.LoginRefused("it has an administrator's powers (" + powers + "), " +
			"so like a superuser it is not held back by its grants.\n" + makeReader)
	case readsState:
		return w.config.LoginRefused("it can read schema analyst, which holds every user's investigations.\n" + makeReader)
	}
	return nil
}
