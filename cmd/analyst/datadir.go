package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"

	"analyst/internal/local/demo"
	"analyst/internal/local/localpg"
)

const (
	stateDatabase = "analyst"
	demoDatabase  = "demo"
	demoReader    = "demo_reader"
)

type dataSettings struct {
	DataDir     string `env:"ANALYST_DATA_DIR" placeholder:"DIR" help:"Where dev keeps its state (~/.local/share/analyst)."`
	PostgresBin string `env:"ANALYST_POSTGRES_BIN" placeholder:"DIR" help:"The PostgreSQL programs for dev to run, if not the ones that it finds."`
}

// dataDir is the folder of a laptop's state, held by one process at a time.
type dataDir struct {
	closers
	path, postgresBin string
	progress          io.Writer
	postgres          *localpg.Server
	demoPassword      string
}

// runningDev is how other commands reach the dev that holds the folder. It has a password, so only its owner reads it.
type runningDev struct {
	URL         string `json:"url"`
	DatabaseURL string `json:"database_url"`
	// Warehouse and Model are digests of the settings that it was started with.
	Warehouse string `json:"warehouse"`
	Model     string `json:"model"`
}

func digest(settings ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(settings, "\x00"))))
}

func (s modelSettings) digest() string { return digest(s.OpenaiAPIKey, s.OpenaiBaseURL, s.OpenaiModel) }

// claim takes the folder, waiting for a short command that has it. If a dev has it, it returns that instead.
func (s dataSettings) claim(ctx context.Context, progress io.Writer) (*dataDir, *runningDev, error) {
	d := &dataDir{path: s.DataDir, postgresBin: s.PostgresBin, progress: progress}
	if d.path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, nil, fmt.Errorf("set ANALYST_DATA_DIR: %w", err)
		}
		d.path = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "analyst")
	}
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return nil, nil, fmt.Errorf("ANALYST_DATA_DIR: %w", err)
	}
	lock := flock.New(d.file("lock"))
	for tries := 1; ; tries++ {
		switch locked, err := lock.TryLock(); {
		case err != nil:
			return nil, nil, fmt.Errorf("ANALYST_DATA_DIR: %w", err)
		case locked:
			d.add(func() { _ = lock.Close() })
			d.withdraw() // A dev that was killed left it.
			return d, nil, nil
		}
		var dev runningDev
		if text, err := os.ReadFile(d.file("dev.json")); err == nil && json.Unmarshal(text, &dev) == nil {
			return nil, &dev, nil
		}
		if tries == 20 {
			fmt.Fprintf(progress, "Waiting for another analyst command that is using %s\n", d.path)
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

func (d *dataDir) file(name string) string { return filepath.Join(d.path, name) }

func (d *dataDir) advertise(dev runningDev) error {
	text, err := json.Marshal(dev)
	if err != nil {
		return err
	}
	return os.WriteFile(d.file("dev.json"), text, 0o600)
}

func (d *dataDir) withdraw() {
	if err := os.Remove(d.file("dev.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(d.progress, "analyst:", err)
	}
}

// database starts the folder's PostgreSQL if need be, and returns the superuser's URL for a database in it.
func (d *dataDir) database(ctx context.Context, name string) (url string, err error) {
	if d.postgres == nil {
		if d.postgres, err = localpg.Start(ctx, localpg.Options{Dir: d.file("postgres"), BinDir: d.postgresBin, Progress: d.progress}); err != nil {
			return "", err
		}
		d.add(d.postgres.Stop)
	}
	conn, err := pgx.Connect(ctx, d.postgres.URL("postgres"))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	return d.postgres.URL(name), createOnce(ctx, conn, "SELECT FROM pg_database WHERE datname = $1", "DATABASE", name)
}

func createOnce(ctx context.Context, conn *pgx.Conn, lookUp, kind, name string) error {
	found, err := conn.Exec(ctx, lookUp, name)
	if err == nil && found.RowsAffected() == 0 {
		_, err = conn.Exec(ctx, "CREATE "+kind+" "+name)
	}
	return err
}

// demo brings the demo warehouse up to now, and returns a reader's URL and the context file.
func (d *dataDir) demo(ctx context.Context, now time.Time) (url, contextFile string, err error) {
	admin, err := d.database(ctx, demoDatabase)
	if err != nil {
		return "", "", err
	}
	d.demoPassword, contextFile = cmp.Or(d.demoPassword, rand.Text()), d.file("demo-context.yaml")
	if err := installDemo(ctx, admin, d.demoPassword, now); err != nil {
		return "", "", fmt.Errorf("load the demo warehouse: %w", err)
	}
	return d.postgres.LoginURL(demoReader, d.demoPassword, demoDatabase), contextFile, os.WriteFile(contextFile, demo.ContextFile(now), 0o600)
}
