package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/local/datadir"
	"analyst/internal/local/localnats"
	"analyst/internal/panics"
	"analyst/internal/store"
	"analyst/worker"
)

// LocalAnalyst is the one user of a laptop.
var LocalAnalyst = analyst.Identity{Team: "local", User: "analyst", Warehouse: analyst.DefaultWarehouse}

// demoVisitor is who asks without the secret, where the demo shares a folder with answers on real data.
// What the owner keeps for everyone follows the warehouse's name, so the visitor has one that no setting can give.
var demoVisitor = analyst.Identity{Team: "demo", User: "visitor", Warehouse: "open-demo"}

// DataSettings find a laptop's state.
type DataSettings struct {
	DataDir     string `env:"ANALYST_DATA_DIR" placeholder:"DIR" help:"Where dev keeps its state (~/.local/share/analyst)."`
	PostgresBin string `env:"ANALYST_POSTGRES_BIN" placeholder:"DIR" help:"The PostgreSQL programs for dev to run, if not the ones that it finds."`
}

// Claim takes the folder, or returns the dev that has it.
func (s DataSettings) Claim(ctx context.Context, progress io.Writer) (*datadir.Dir, *datadir.Running, error) {
	return datadir.Claim(ctx, datadir.Options{Path: s.DataDir, PostgresBin: s.PostgresBin, Progress: progress})
}

// DevSettings are those of the whole service in one process.
type DevSettings struct {
	DataSettings   `embed:"" group:"State"`
	StateSettings  `embed:"" group:"State"`
	NATSSettings   `embed:"" group:"State"`
	APISettings    `embed:"" group:"Access"`
	WorkerSettings `embed:"" group:"Worker"`
}

// Check also reads the context files, so that a mistake in them is named before anything slow has started.
func (s DevSettings) Check() error {
	if _, err := contextfile.Load(s.ContextPaths()); err != nil {
		return fmt.Errorf("DATA_AGENT_CONTEXT: %w", err)
	}
	return cmp.Or(s.StateSettings.Check(), s.NATSSettings.Check(), s.APISettings.Check(), s.WorkerSettings.Check())
}

// Digests stand for the warehouse and the model, so that two processes can compare theirs and keep no secret on disk.
func (s DevSettings) Digests() (warehouse, model string) {
	digest := func(settings ...string) string {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(settings, "\x00"))))
	}
	return digest(s.WarehouseURL), digest(s.OpenaiAPIKey, s.OpenaiBaseURL, s.OpenaiModel)
}

// Dev is the API and a worker in this process, with whatever the settings left out made for them.
type Dev struct {
	Service
	DevSettings
	Dir *datadir.Dir

	// These are set by Start.
	URL    string
	IsDemo bool
	// Secret lets its owner in. It is empty while the folder has held nothing but the demo.
	Secret string
}

// Start leaves dev running until it is closed, whatever becomes of ctx. natsListen may be empty.
func (d *Dev) Start(ctx context.Context, listen, natsListen string) error {
	if err := d.checkDatabase(ctx); err != nil {
		return err
	}
	if err := d.findSecret(); err != nil {
		return err
	}
	if err := d.provide(ctx, natsListen); err != nil {
		return err
	}
	if _, err := Migrate(ctx, d.DatabaseURL); err != nil {
		return err
	}
	if err := d.Open(ctx, d.StateSettings, d.NATSSettings); err != nil {
		return err
	}
	logins, err := d.Logins()
	if err != nil {
		return err
	}
	if d.IsDemo && d.Secret != "" {
		logins = append(logins, Login{Name: demoVisitor.Warehouse, URL: d.WarehouseURL, ContextPaths: d.ContextPaths()})
	}
	d.Local.Imports = cmp.Or(d.Local.Imports, d.Dir.File(ImportsFolder))
	w, err := d.NewWorker(ctx, d.WorkerSettings, logins, func(c *worker.Config) { c.FailUnreachable = true })
	if err != nil {
		return err
	}
	listening, err := d.StartAPI(listen, d.APISettings, d.admitOwner)
	if err != nil {
		return err
	}
	d.URL = "http://" + listening
	w.Outbox.PublicURL = cmp.Or(d.Origin(), d.URL)

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	background.Go(func() { w.Run(running) })
	if d.IsDemo {
		background.Go(func() { panics.Restart(d.telemetry.ReportPanics(running, d.Log), d.keepDemoFresh) })
	}
	d.Add(func() {
		stop()
		background.Wait()
	})
	return nil
}

// findSecret makes the folder's secret when it first meets a real warehouse. The answers stay, and so does the secret.
func (d *Dev) findSecret() (err error) {
	if d.Secret, err = d.Dir.Secret(); d.Secret != "" || err != nil {
		return err
	}
	hasRealWarehouse := d.WarehouseURL != "" || slices.ContainsFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "WAREHOUSE_URL_")
	})
	if !hasRealWarehouse {
		return nil
	}
	d.Secret = auth.NewSecret()
	return d.Dir.KeepSecret(d.Secret)
}

func (d *Dev) admitOwner(config *api.Config) {
	authenticator := d.authenticator(config.OIDC)
	authenticator.Laptop = &auth.Laptop{Owner: LocalAnalyst, Secret: d.Secret}
	switch {
	case d.Secret == "":
		authenticator.Laptop.Visitor = &LocalAnalyst
	case d.IsDemo:
		authenticator.Laptop.Visitor = &demoVisitor
	}
	config.Auth, config.LoopbackOnly = authenticator, true
}

// StartOps serves probes and metrics, on the usual port if listen is empty, and returns the address that it got.
func (d *Dev) StartOps(running context.Context, listen string) (listening string, err error) {
	err = onUsualPort(listen, "127.0.0.1:9090", func(listen string) (err error) {
		listening, err = d.Serve("ANALYST_OPS_LISTEN", listen, d.Ops(running), nil)
		return err
	})
	return listening, err
}

// checkDatabase keeps a laptop out of a database that was not meant for it.
func (d *Dev) checkDatabase(ctx context.Context) error {
	if d.DatabaseURL == "" {
		return nil
	}
	pool, err := openDatabase(ctx, d.DatabaseURL, 1)
	if err != nil {
		return err
	}
	defer pool.Close()

	if err := refuseForeign(ctx, pool); err != nil || d.NatsURL != "" && d.WarehouseURL != "" {
		return err
	}
	// It would answer a company's questions out of the demo, or publish their results where nobody listens.
	deployed, err := store.IsDeployed(ctx, pool)
	if deployed {
		return errors.New("DATABASE_URL belongs to a deployment, whose queued questions this process would take; " +
			"to ask that deployment, set ANALYST_URL, and to work locally, unset DATABASE_URL")
	}
	return err
}

// provide fills in the database, the queue and the warehouse.
func (d *Dev) provide(ctx context.Context, natsListen string) (err error) {
	if d.DatabaseURL == "" {
		if d.DatabaseURL, err = d.Dir.StateDatabase(ctx); err != nil {
			return err
		}
	}
	if d.NatsURL == "" {
		if err := onUsualPort(natsListen, "127.0.0.1:4222", d.startNATS); err != nil {
			return fmt.Errorf("ANALYST_NATS_LISTEN: %w", err)
		}
	}
	d.IsDemo = d.WarehouseURL == ""
	if d.IsDemo {
		var contextFile string
		if d.WarehouseURL, contextFile, err = d.Dir.Demo(ctx, d.now()); err != nil {
			return err
		}
		d.Context = contextFile + "," + d.Context
	}
	return nil
}

func (d *Dev) startNATS(listen string) error {
	server, err := localnats.Start(listen, d.Dir.File("nats"), d.Secret)
	if err != nil {
		return err
	}
	d.Add(server.Stop)
	d.NATSSettings = NATSSettings{NatsURL: server.URL(), NatsMaxBytes: d.NatsMaxBytes}
	return nil
}

func (d *Dev) now() time.Time { return time.Now().In(d.Zone()) }

// keepDemoFresh keeps "last week" true of a dev that runs past midnight.
func (d *Dev) keepDemoFresh(ctx context.Context) {
	loaded := d.now().Format(time.DateOnly)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
		}
		today := d.now().Format(time.DateOnly)
		if today == loaded {
			continue
		}
		if _, _, err := d.Dir.Demo(ctx, d.now()); err != nil {
			d.Log.Warn("could not bring the demo up to today", zap.Error(err))
			continue
		}
		loaded = today
	}
}
