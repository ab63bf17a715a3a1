// Package mysql is the driver for MySQL and MariaDB.
package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"analyst/internal/warehouse"
	"analyst/internal/warehouse/remote"
)

const (
	example = "mysql://USER:PASSWORD@HOST:PORT/DATABASE"
	// A sample is read again at each reload of the catalog, but not at each change of another table.
	samplesAreFresh = 4 * time.Minute
)

func init() {
	warehouse.Register(warehouse.Driver{Schemes: []string{"mysql", "mysql2", "mariadb"}, Example: example, Open: open})
}

// Warehouse is a login to a server.
type Warehouse struct {
	*remote.Pool
	engine  *engine
	sampler *remote.Sampler
}

// engine implements remote.Engine.
type engine struct {
	config    warehouse.Config
	settings  settings
	connector *connector
	// spare connects only to stop a statement, when the pool may have no connection left.
	spare *sql.DB
	// server is known once the login has been checked.
	server atomic.Pointer[server]
}

func open(config warehouse.Config) (warehouse.Warehouse, error) {
	settings, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	settings.client.DBName = cmp.Or(config.Schema, settings.client.DBName)
	connector, err := newConnector(settings.client)
	if err != nil {
		return nil, err
	}

	e := &engine{config: config, settings: settings, connector: connector, spare: sql.OpenDB(connector)}
	e.spare.SetMaxIdleConns(0)
	pool := remote.NewPool(config, connector, settings.connections, guard, e)
	return &Warehouse{pool, e, &remote.Sampler{Pool: pool, Fresh: samplesAreFresh, More: sampleEnds}}, nil
}

// Dialect implements warehouse.Warehouse.
func (w *Warehouse) Dialect() *warehouse.Dialect { return dialect }

// Close implements warehouse.Warehouse.
func (w *Warehouse) Close() {
	w.Pool.Close()
	_ = w.engine.spare.Close()
}

// Cautions implements warehouse.Cautioner.
func (w *Warehouse) Cautions(context.Context) []string {
	zone := w.engine.config.Timezone
	if known := w.engine.server.Load(); known == nil || known.hasZone || zone.String() == "UTC" {
		return nil
	}
	return []string{"the server does not know the time zone " + zone.String() + ", so every TIMESTAMP is read at " +
		"today's offset from UTC, also across a change of the clocks. Load its zones with mysql_tzinfo_to_sql."}
}
