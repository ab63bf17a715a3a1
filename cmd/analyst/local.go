package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/api"
	"analyst/internal/knowledge"
	"analyst/internal/local/localnats"
	"analyst/internal/store"
)

// localAnalyst is the one user whom a laptop serves without a key.
var localAnalyst = analyst.Identity{Team: "local", User: "analyst", Warehouse: analyst.DefaultWarehouse}

const anyLoopbackPort = "127.0.0.1:0"

// localSettings are those of the whole service in one process.
type localSettings struct {
	dataSettings   `embed:"" group:"State"`
	stateSettings  `embed:"" group:"State"`
	natsSettings   `embed:"" group:"State"`
	apiSettings    `embed:"" group:"Access"`
	workerSettings `embed:"" group:"Worker"`
}

// check also reads the context files, so that a mistake in them is named before anything slow has started.
func (s localSettings) check() error {
	if _, err := knowledge.Load(commaList(s.Context)); err != nil {
		return fmt.Errorf("DATA_AGENT_CONTEXT: %w", err)
	}
	return cmp.Or(s.stateSettings.check(), s.natsSettings.check(), s.apiSettings.check(), s.workerSettings.check())
}

// localStack is the API and a worker in this process, with whatever the settings left out made for them.
type localStack struct {
	service
	localSettings
	dir    *dataDir
	url    string
	isDemo bool
}

// start leaves the stack running until it is closed, whatever becomes of ctx. natsListen may be empty.
func (l *localStack) start(ctx context.Context, listen, natsListen string) error {
	if err := l.keepOutOfDeployment(ctx); err != nil {
		return err
	}
	if err := l.provide(ctx, natsListen); err != nil {
		return err
	}
	if _, err := migrate(ctx, l.DatabaseURL); err != nil {
		return err
	}
	if err := l.open(ctx, l.stateSettings, l.natsSettings); err != nil {
		return err
	}
	w, err := l.worker(ctx, l.workerSettings, true)
	if err != nil {
		return err
	}
	server := l.api(l.apiSettings, &localAnalyst)
	address, err := l.serve("ANALYST_LISTEN", listen, server, server.EndWaits)
	if err != nil {
		return err
	}
	l.url = "http://" + address

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	background.Go(func() { w.Run(running) })
	if l.isDemo {
		background.Go(func() { l.keepDemoFresh(running) })
	}
	l.add(func() { stop(); background.Wait() })
	return nil
}

// keepOutOfDeployment stops a laptop from answering a company's questions out of the demo, or from publishing their
// results where nobody listens.
func (l *localStack) keepOutOfDeployment(ctx context.Context) error {
	if l.DatabaseURL == "" || l.NatsURL != "" && l.WarehouseURL != "" {
		return nil
	}
	pool, err := openDatabase(ctx, l.DatabaseURL, 1)
	if err != nil {
		return err
	}
	defer pool.Close()
	deployed, err := store.IsDeployed(ctx, pool)
	if deployed {
		return errors.New("DATABASE_URL belongs to a deployment, whose queued questions this process would take; " +
			"to ask that deployment, set ANALYST_URL, and to work locally, unset DATABASE_URL")
	}
	return err
}

// provide fills in the database, the queue and the warehouse.
func (l *localStack) provide(ctx context.Context, natsListen string) (err error) {
	if l.DatabaseURL == "" {
		if l.DatabaseURL, err = l.dir.database(ctx, stateDatabase); err != nil {
			return err
		}
	}
	if l.NatsURL == "" {
		var server *localnats.Server
		err := onUsualPort(natsListen, "127.0.0.1:4222", func(address string) (err error) {
			server, err = localnats.Start(address, l.dir.file("nats"))
			return err
		})
		if err != nil {
			return fmt.Errorf("ANALYST_NATS_LISTEN: %w", err)
		}
		l.add(server.Stop)
		l.natsSettings = natsSettings{NatsURL: server.URL()}
	}
	if l.isDemo = l.WarehouseURL == ""; l.isDemo {
		var contextFile string
		if l.WarehouseURL, contextFile, err = l.dir.demo(ctx, time.Now().In(l.zone())); err != nil {
			return err
		}
		l.Context = strings.Join([]string{contextFile, l.Context}, ",")
	}
	return nil
}

// keepDemoFresh keeps "last week" true of a dev that runs past midnight.
func (l *localStack) keepDemoFresh(ctx context.Context) {
	today := func() string { return time.Now().In(l.zone()).Format(time.DateOnly) }
	for loaded := today(); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
		}
		if day := today(); day != loaded {
			if _, _, err := l.dir.demo(ctx, time.Now().In(l.zone())); err != nil {
				l.log.Warn("could not bring the demo up to today", zap.Error(err))
				continue
			}
			loaded = day
		}
	}
}

// onUsualPort listens where it was told to. If it was not told, it takes the usual port, or any if that is busy.
func onUsualPort(chosen, usual string, listen func(address string) error) error {
	err := listen(cmp.Or(chosen, usual))
	if chosen == "" && errors.Is(err, syscall.EADDRINUSE) {
		return listen(anyLoopbackPort)
	}
	return err
}

// loopbackOnly gives an address without a host the loopback one, and refuses any other.
func loopbackOnly(setting string, address *string) error {
	if *address == "" {
		return nil
	}
	host, port, err := net.SplitHostPort(*address)
	if err != nil {
		return fmt.Errorf("%s is %q; it must be like 127.0.0.1:8000", setting, *address)
	}
	if host = cmp.Or(host, "127.0.0.1"); !api.IsLoopback(host) {
		return fmt.Errorf("%s is %q, but dev wants no key, so it listens on loopback only; to serve others, run `analyst api` and `analyst worker`", setting, *address)
	}
	*address = net.JoinHostPort(host, port)
	return nil
}
