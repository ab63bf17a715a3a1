package snowflake

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"analyst/internal/sqltext"
	"analyst/internal/warehouse/remote"
)

const makeReader = `Make a reader, grant it each schema that may be seen, and use it instead:
  CREATE ROLE analyst_reader;
  GRANT USAGE ON WAREHOUSE the_warehouse TO ROLE analyst_reader;
  GRANT USAGE ON DATABASE the_database TO ROLE analyst_reader;
  GRANT USAGE ON SCHEMA the_database.public TO ROLE analyst_reader;
  GRANT SELECT ON ALL TABLES IN SCHEMA the_database.public TO ROLE analyst_reader;
  CREATE USER analyst TYPE = SERVICE DEFAULT_ROLE = analyst_reader RSA_PUBLIC_KEY = '…';
  GRANT ROLE analyst_reader TO USER analyst;`

var (
	adminRoles = []string{"ACCOUNTADMIN", "SECURITYADMIN", "USERADMIN", "SYSADMIN", "ORGADMIN", "GLOBALORGADMIN"}
	// adminVerbs start the privileges on the account that reach beyond any grant. PUBLIC has some others by default.
	adminVerbs = []string{"CREATE ", "MANAGE GRANTS", "MANAGE WAREHOUSES", "APPLY ", "IMPORT SHARE", "ATTACH POLICY"}
)

// CheckLogin implements remote.Engine. It counts every role of the user's, since secondary roles are on by default.
func (e *engine) CheckLogin(ctx context.Context, conn *sql.Conn) error {
	roles, power := []string{"PUBLIC"}, ""
	read := remote.Records(func(grant remote.Record) {
		power = cmp.Or(power, powerIn(grant))
		if role := roleIn(grant); role != "" && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	})

	err := read.From(ctx, conn, "SHOW GRANTS")
	for i := 0; i < len(roles) && err == nil && power == ""; i++ {
		err = read.From(ctx, conn, "SHOW GRANTS TO ROLE "+quote(roles[i]))
	}
	if power != "" {
		return e.config.LoginRefused("it has an administrator's powers (" + power + "), " +
			"so it is not held back by its grants.\n" + makeReader)
	}
	if e.isBeyondTheEmulator(err) {
		e.unchecked.Store(true)
		return nil
	}
	if err != nil || e.client.Schema != "" {
		return err
	}
	return remote.Records(func(schema remote.Record) {
		if schema["is_current"] == "Y" {
			e.schema.Store(new(schema["name"]))
		}
	}).From(ctx, conn, "SHOW SCHEMAS IN "+scope{e.database}.String())
}

// roleIn returns the role that a row of SHOW GRANTS gives, to a user or to another role.
func roleIn(grant remote.Record) string {
	name := grant["role"]
	if grant["granted_on"] == "ROLE" && grant["privilege"] == "USAGE" {
		name = grant["name"]
	}
	if tokens, _ := quoting.Scan(name); len(tokens) == 1 && tokens[0].Kind == sqltext.QuotedName {
		return tokens[0].Name()
	}
	return name
}

func powerIn(grant remote.Record) string {
	privilege, on := grant["privilege"], grant["granted_on"]
	startsIt := func(verb string) bool { return strings.HasPrefix(privilege, verb) }
	switch {
	case slices.Contains(adminRoles, roleIn(grant)):
		return "the role " + roleIn(grant)
	case on == "ACCOUNT" && slices.ContainsFunc(adminVerbs, startsIt):
		return privilege + " on the account"
	case privilege == "OWNERSHIP" && (on == "ROLE" || on == "USER"):
		return "OWNERSHIP of a " + strings.ToLower(on)
	case privilege != "OWNERSHIP" && grant["grant_option"] == "true":
		return "GRANT OPTION"
	}
	return ""
}

// refusalHolds is how long a refused secret is not tried again. Five failures lock a user out, and a worker asks every
// few seconds.
const refusalHolds = 5 * time.Minute

// connector remembers that a login was refused.
type connector struct {
	driver.Connector
	refusal atomic.Pointer[refusal]
}

type refusal struct {
	err error
	at  time.Time
}

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	if last := c.refusal.Load(); last != nil && time.Since(last.at) < refusalHolds {
		return nil, last.err
	}
	conn, err := c.Connector.Connect(ctx)
	if answer := complaintIn(err); answer != nil && answer.Number == wrongPassword {
		c.refusal.Store(&refusal{err, time.Now()})
	}
	return conn, err
}

// longestIdle is the AUTO_SUSPEND above which a question costs far more than its queries.
const longestIdle = 10 * time.Minute

// Cautions implements warehouse.Cautioner.
func (w *Warehouse) Cautions(ctx context.Context) []string {
	if w.engine.unchecked.Load() {
		return []string{"this is an emulator: the login's grants and the cap on scanning are not checked"}
	}
	var current remote.Record
	err := w.Each(ctx, "SHOW WAREHOUSES", func(row remote.Record) {
		if row["is_current"] == "Y" {
			current = row
		}
	})

	switch seconds := current.Count("auto_suspend"); {
	case err != nil:
	case current == nil:
		return []string{"the login has no warehouse, so its queries will fail. Name one with warehouse= in its URL."}
	case seconds == nil || *seconds == 0 || float64(*seconds) > longestIdle.Seconds():
		return []string{fmt.Sprintf("the warehouse %s stays awake, and is billed, long after a question. "+
			"ALTER WAREHOUSE %[1]s SET AUTO_SUSPEND = 60 stops that.", quote(current["name"]))}
	}
	return nil
}
