// Package snowflake is the driver for Snowflake. Only a query and the sampling of tables use a billed warehouse:
// the login's check and the catalog are SHOW commands, which wake none.
package snowflake

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	client "github.com/snowflakedb/gosnowflake/v2"

	"analyst/internal/sqltext"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/remote"
	"analyst/internal/warehouse/snowflake/quiet"
)

const (
	example = "snowflake://USER:PASSWORD@ACCOUNT/DATABASE/SCHEMA?warehouse=NAME"
	// Sampling wakes a warehouse, for a minute's bill at least.
	samplesAreFresh = 12 * time.Hour
)

func init() {
	_ = client.GetLogger().SetLogLevel("off") // It would write to standard error, past the scrubber.
	warehouse.Register(warehouse.Driver{Schemes: []string{"snowflake"}, Example: example, Open: open})
}

// Warehouse is a login to one database of an account.
type Warehouse struct {
	*remote.Pool
	engine  *engine
	sampler *remote.Sampler
}

// engine implements remote.Engine.
type engine struct {
	settings
	config    warehouse.Config
	transport transport
	// database and schema are the session's, as the catalog has them. The user's own schema is known once the login
	// has been checked.
	database string
	schema   atomic.Pointer[string]
	// unchecked says that an emulator could not tell the login's grants.
	unchecked atomic.Bool
}

func open(config warehouse.Config) (warehouse.Warehouse, error) {
	quiet.Enforce()
	settings, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	settings.client.Schema = cmp.Or(config.Schema, settings.client.Schema)
	e := &engine{
		settings: settings, config: config,
		transport: transport{remote.NewTransport(settings.tls, settings.connections), settings.emulated},
		database:  storedText(settings.client.Database),
	}
	e.schema.Store(new(storedText(settings.client.Schema)))

	connecting := settings.client
	connecting.Transporter, connecting.Params = e.transport, parameters(config)
	connecting.MaxRetryCount = 1 // A longer outage is for the investigation to wait out.
	connector := &connector{Connector: client.NewConnector(client.SnowflakeDriver{}, connecting)}

	w := &Warehouse{Pool: remote.NewPool(config, connector, settings.connections, guard, e), engine: e}
	w.sampler = &remote.Sampler{Pool: w.Pool, Fresh: samplesAreFresh, More: w.readDates}
	return w, nil
}

// storedText is how the catalog has a name of the URL's, which is read as in SQL.
func storedText(name string) string {
	if tokens, _ := quoting.Scan(name); len(tokens) == 1 {
		return stored(tokens[0])
	}
	return stored(sqltext.Token{Text: name})
}

// parameters are those of each session.
func parameters(config warehouse.Config) map[string]*string {
	seconds := fmt.Sprint(math.Ceil(config.Timeout.Seconds()) + 1)
	set := map[string]*string{
		"client_telemetry_enabled": new("false"),
		// Unless it is told otherwise, a statement may run for two days, and goes on when its client has died.
		"statement_timeout_in_seconds":        &seconds,
		"statement_queued_timeout_in_seconds": &seconds,
		"abort_detached_query":                new("true"),
		"multi_statement_count":               new("1"),
		"client_session_keep_alive":           new("false"),
		// The client downloads a large result ahead of its reader.
		"client_prefetch_threads":  new("1"),
		"client_result_chunk_size": new("48"),
		// An account's own values for these would cut a result short, or change what a name means.
		"rows_per_resultset":             new("0"),
		"quoted_identifiers_ignore_case": new("false"),
		"query_tag":                      new("analyst"),
	}
	if config.Timezone != time.Local { // That has no name.
		set["timezone"] = new(config.Timezone.String())
	}
	return set
}

// Dialect implements warehouse.Warehouse.
func (w *Warehouse) Dialect() *warehouse.Dialect { return dialect }

// Close implements warehouse.Warehouse.
func (w *Warehouse) Close() {
	w.Pool.Close()
	w.engine.transport.CloseIdleConnections()
}
