package mysql

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"analyst/internal/sqltext"
	"analyst/internal/warehouse/remote"
)

const makeReader = `Make a reader, grant it each database that may be seen, and use it instead:
  CREATE USER analyst_reader IDENTIFIED BY '…';
  GRANT SELECT, SHOW VIEW ON the_database.* TO analyst_reader;`

// server is what the statements' settings depend on.
type server struct {
	isMariaDB bool
	// hasZone says that it knows the configured time zone by name.
	hasZone bool
	// lowerNames says that it keeps the names of tables in lower case, however they are written.
	lowerNames bool
	mode       string
}

// CheckLogin implements remote.Engine. SHOW GRANTS includes the active roles, and no query can take on another.
func (e *engine) CheckLogin(ctx context.Context, conn *sql.Conn) error {
	var powers []string
	err := remote.Records(func(row remote.Record) {
		for _, grant := range row {
			powers = append(powers, powersIn(grant)...)
		}
	}).From(ctx, conn, "SHOW GRANTS")
	if err != nil {
		return err
	}
	if len(powers) > 0 {
		slices.Sort(powers)
		return e.config.LoginRefused("it has an administrator's powers (" + strings.Join(slices.Compact(powers), "; ") +
			"), so it is not held back by its grants.\n" + makeReader)
	}
	return e.meetServer(ctx, conn)
}

// namedPrivileges is how many of a global grant's are worth naming.
const namedPrivileges = 3

// powersIn never quotes a whole grant, which may have a password's hash.
func powersIn(grant string) (powers []string) {
	tokens, err := quoting.Scan(grant)
	if err != nil {
		return []string{"a grant that cannot be read"}
	}
	if !tokens.StartWith("grant") {
		return nil
	}
	if tokens.Index("grant", "option") >= 0 || tokens.Index("admin", "option") >= 0 {
		powers = append(powers, "GRANT OPTION")
	}
	on := tokens.Index("on")
	if on < 0 || tokens.StartWith("grant", "usage", "on") {
		return powers
	}

	switch target := tokens.At(on + 1); {
	case tokens.StartWith("grant", "proxy"):
		powers = append(powers, "PROXY")
	case target.Is("*"):
		powers = append(powers, "global privileges, such as "+firstOf(tokens[1:on]))
	case target.Name() == "mysql", target.Name() == "%":
		powers = append(powers, "privileges on the database mysql, which holds every login")
	}
	return powers
}

func firstOf(privileges sqltext.Tokens) string {
	var names []string
	for _, privilege := range privileges.Split(",") {
		names = append(names, strings.TrimSpace(privilege.String()))
	}
	return strings.Join(names[:min(len(names), namedPrivileges)], ", ")
}

func (e *engine) meetServer(ctx context.Context, conn *sql.Conn) error {
	var found server
	var version, mode string
	err := conn.QueryRowContext(ctx, "SELECT version(), @@global.sql_mode, @@lower_case_table_names > 0, "+
		"convert_tz('2025-01-01', '+00:00', "+quoting.Literal(e.config.Timezone.String())+") IS NOT NULL",
	).Scan(&version, &mode, &found.lowerNames, &found.hasZone)
	if err != nil {
		return err
	}
	found.isMariaDB = strings.Contains(version, "MariaDB")

	// Without ANSI_QUOTES a misspelt "name" is a string, and the query goes on with a wrong result. Of the server's own
	// modes, others change how SQL is read. This one stays as it is, since views may depend on its being off.
	found.mode = "ANSI_QUOTES"
	if strings.Contains(mode, "ONLY_FULL_GROUP_BY") {
		found.mode += ",ONLY_FULL_GROUP_BY"
	}
	e.server.Store(&found)
	return nil
}
