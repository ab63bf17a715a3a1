package postgres_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

func TestAManagedServersAdminIsRefused(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, "")
	for grants, powers := range map[string]string{
		"ALTER ROLE {login} CREATEDB CREATEROLE":                                     "(CREATEROLE)",
		"ALTER ROLE {login} BYPASSRLS":                                               "(BYPASSRLS)",
		"GRANT pg_read_all_data TO {login}":                                          "(pg_read_all_data)",
		"GRANT pg_read_server_files TO {login}":                                      "(pg_read_server_files)",
		"CREATE ROLE rds_superuser ROLE {login}":                                     "(rds_superuser)",
		"ALTER ROLE {login} NOINHERIT; CREATE ROLE {login}_s SUPERUSER ROLE {login}": "(membership of a superuser)",

		"CREATE ROLE neon_superuser CREATEROLE BYPASSRLS IN ROLE pg_read_all_data ROLE {login}": "" +
			"(CREATEROLE, BYPASSRLS, neon_superuser, pg_read_all_data)",
	} {
		assertRefused(t, testenv.Login(t, admin, grants), powers)
	}
	testenv.Exec(t, admin, "DROP ROLE rds_superuser, neon_superuser")
}

func TestOrdinaryLoginsAreAdmitted(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, "CREATE TABLE t (n int)")
	for _, grants := range []string{
		"", "CREATE ROLE {login}_group ROLE {login}; GRANT SELECT ON t TO {login}_group",
		"ALTER TABLE t OWNER TO {login}", "ALTER ROLE {login} CREATEDB", "GRANT pg_monitor TO {login}",
	} {
		assert.NoError(t, connect(t, testenv.Login(t, admin, grants)), grants)
	}
}

// The refused login runs the SQL itself, as its user would.
func TestTheRefusalsSQLMakesAReader(t *testing.T) {
	t.Parallel()
	_, superuser := testenv.Warehouse(t, "")
	admin := testenv.Login(t, superuser, "ALTER ROLE {login} CREATEROLE BYPASSRLS; ALTER SCHEMA public OWNER TO {login}")
	testenv.Exec(t, admin, "CREATE TABLE the_table AS SELECT 1 AS n; ALTER TABLE the_table ENABLE ROW LEVEL SECURITY")
	refusal := connect(t, admin)
	require.Error(t, refusal)

	config, err := pgx.ParseConfig(admin)
	require.NoError(t, err)
	reader := config.User + "_reader"
	sql := strings.Join(regexp.MustCompile(`(?m)^  .*;$`).FindAllString(refusal.Error(), -1), "\n")
	testenv.Exec(t, admin, strings.NewReplacer("analyst_reader", reader, "…", testenv.Password).Replace(sql))
	testenv.Exec(t, admin, "CREATE TABLE later AS SELECT 2 AS n")
	w := open(t, strings.Replace(admin, config.User, reader, 1))
	assert.Equal(t, "3", cell(t, w, "SELECT a.n + b.n FROM the_table a, later b"))
}
