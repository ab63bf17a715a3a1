// Package trino is the driver for Trino, and through its connectors for whatever it reaches.
package trino

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"analyst/internal/warehouse"
	"analyst/internal/warehouse/remote"
)

const (
	example = "trino://USER:PASSWORD@HOST:PORT/CATALOG/SCHEMA"
	// A sample may be billed by the source behind a connector.
	samplesAreFresh = 6 * time.Hour
	// attempts is how often one request is sent. A longer outage is for the investigation to wait out.
	attempts = 3
)

func init() {
	warehouse.Register(warehouse.Driver{Schemes: []string{"trino"}, Example: example, Open: open})
}

// Warehouse is a login to a coordinator.
type Warehouse struct {
	*remote.Pool
	engine  *engine
	sampler *remote.Sampler
}

// engine implements remote.Engine.
type engine struct {
	settings
	config    warehouse.Config
	transport *transport
	connector *client.Connector
}

func open(config warehouse.Config) (warehouse.Warehouse, error) {
	settings, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	settings.schema = cmp.Or(config.Schema, settings.schema)
	e := &engine{settings: settings, config: config}
	e.transport = &transport{remote.NewTransport(settings.tls, settings.connections), settings, config}
	e.transport.ResponseHeaderTimeout = remote.ConnectTimeout // A coordinator answers each poll within seconds.

	server, err := url.Parse(settings.server)
	if err != nil {
		return nil, fmt.Errorf("the URL's host cannot be read: write %s", example)
	}
	if settings.user != "" {
		server.User = url.User(settings.user)
	}
	e.connector, err = client.NewConnector(&client.Config{
		ServerURI: server.String(), Source: "analyst", Catalog: settings.catalog, Schema: settings.schema,
		HTTPClient: &http.Client{Transport: e.transport}, RequestRetryMaxAttempts: new(attempts),
		// The client reads a timestamp without a zone in this one, and would move one that the clocks skip.
		TimeZone: "UTC",
	})
	if err != nil {
		return nil, err
	}

	w := &Warehouse{Pool: remote.NewPool(config, e.connector, settings.connections, guard, e), engine: e}
	w.sampler = &remote.Sampler{Pool: w.Pool, Fresh: samplesAreFresh, More: w.readStatistics}
	return w, nil
}

// Dialect implements warehouse.Warehouse.
func (w *Warehouse) Dialect() *warehouse.Dialect { return dialect }

// Close implements warehouse.Warehouse.
func (w *Warehouse) Close() {
	w.Pool.Close()
	w.engine.transport.CloseIdleConnections()
}

// Run implements remote.Engine.
func (e *engine) Run(
	ctx context.Context, conn *sql.Conn, statement string, limit time.Duration, read remote.Reader,
) error {
	running := &running{limit: limit}
	transaction, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err == nil {
		defer func() { _ = transaction.Rollback() }()
		err = read.From(context.WithValue(ctx, runningKey{}, running), transaction, statement)
	}
	if err != nil {
		return cmp.Or(e.transport.stop(ctx, running), err)
	}
	return nil
}

const makeReader = "Use a login that Trino's access control lets only select, and only from what may be seen."

// adminRoles are those of Hive's SQL-standard security, and of Starburst.
var adminRoles = []string{"admin", "sysadmin", "accountadmin"}

// CheckLogin implements remote.Engine. Roles are all that Trino tells of a login's powers, if it has any.
func (e *engine) CheckLogin(ctx context.Context, conn *sql.Conn) error {
	catalogs, err := e.catalogs(func(statement string, visit func(remote.Record)) error {
		return remote.Records(visit).From(ctx, conn, statement)
	})
	if err != nil {
		return err
	}

	statements := []string{"SHOW ROLE GRANTS"}
	for _, catalog := range catalogs {
		statements = append(statements, "SELECT role_name FROM "+quote(catalog)+".information_schema.applicable_roles")
	}
	var held []string
	for _, statement := range statements {
		err := remote.Records(func(row remote.Record) {
			if role := cmp.Or(row["role grants"], row["role_name"]); slices.Contains(adminRoles, role) {
				held = append(held, role)
			}
		}).From(ctx, conn, statement)
		if err := e.whyRolesAreUnknown(err); err != nil {
			return err
		}
	}
	if len(held) > 0 {
		return e.config.LoginRefused("it has the role " + held[0] + ", which no grant holds back.\n" + makeReader)
	}
	return nil
}

// noRoles are the errors which say that there are none, or none that the login may ever see.
var noRoles = []string{"NOT_SUPPORTED", "PERMISSION_DENIED", "CATALOG_NOT_FOUND", "SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND"}

// whyRolesAreUnknown takes any other complaint for an outage, so that the login is checked again before it is used.
func (e *engine) whyRolesAreUnknown(err error) error {
	complaint := complaintIn(err)
	switch {
	case complaint == nil:
		return err
	case slices.Contains(noRoles, complaint.ErrorName):
		return nil
	}
	return e.config.Unavailable("the login's roles could not be read: " + describe(complaint))
}

// catalogs returns the one that the URL names, or else all that have data.
func (e *engine) catalogs(each func(string, func(remote.Record)) error) (names []string, err error) {
	err = each("SHOW CATALOGS", func(row remote.Record) {
		if name := row["catalog"]; name == e.catalog || e.catalog == "" && !slices.Contains(ownCatalogs, name) {
			names = append(names, name)
		}
	})
	if err == nil && len(names) == 0 && e.catalog != "" {
		return nil, e.config.LoginRefused("the catalog in its URL does not exist, or the login may not use it")
	}
	return names, err
}

// Cautions implements warehouse.Cautioner.
func (w *Warehouse) Cautions(ctx context.Context) []string {
	cautions := []string{"Trino does not tell what a login may do. " + makeReader}
	unread, _ := w.eachCatalog(ctx, remote.Tables{}, w.loadTables)
	if len(unread) > 0 {
		cautions = append(cautions, "these catalogs could not be read, and are left out: "+strings.Join(unread, ", "))
	}
	return cautions
}
