// Package datadir is the folder of a laptop's state, which one process holds at a time.
package datadir

import (
	"cmp"
	"context"
	"crypto/rand"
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
	runningFile   = "dev.json"
	secretFile    = "secret"

	lockRetry = 100 * time.Millisecond
	// quietTries is how often the lock is tried before the user is told what is being waited for.
	quietTries = 20
)

// Options say where the folder is.
type Options struct {
	// Path and PostgresBin may be empty, for the usual ones.
	Path, PostgresBin string
	Progress          io.Writer
}

// Dir is a folder that this process holds.
type Dir struct {
	Options
	lock         *flock.Flock
	postgres     *localpg.Server
	demoPassword string
}

// Running is how other commands reach the dev that holds the folder. It has a password, so only its owner reads it.
type Running struct {
	Path        string `json:"-"`
	URL         string `json:"url"`
	Secret      string `json:"secret,omitempty"`
	DatabaseURL string `json:"database_url"`
	// Warehouse and Model are digests of the settings that it was started with.
	Warehouse string `json:"warehouse"`
	Model     string `json:"model"`
}

// Claim takes the folder, waiting for a short command that has it. If a dev has it, it returns that instead.
func Claim(ctx context.Context, options Options) (*Dir, *Running, error) {
	d := &Dir{Options: options}
	if err := d.create(); err != nil {
		return nil, nil, err
	}
	d.lock = flock.New(d.File("lock"))
	for tries := 1; ; tries++ {
		locked, err := d.lock.TryLock()
		if err != nil {
			return nil, nil, fmt.Errorf("ANALYST_DATA_DIR: %w", err)
		}
		if locked {
			d.Withdraw() // A dev that was killed left it.
			return d, nil, nil
		}
		if running := d.running(); running != nil {
			return nil, running, nil
		}
		if tries == quietTries {
			fmt.Fprintf(d.Progress, "Waiting for another analyst command that is using %s\n", d.Path)
		}
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

func (d *Dir) create() error {
	if d.Path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("set ANALYST_DATA_DIR: %w", err)
		}
		dataHome := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
		d.Path = filepath.Join(dataHome, "analyst")
	}
	if err := os.MkdirAll(d.Path, 0o700); err != nil {
		return fmt.Errorf("ANALYST_DATA_DIR: %w", err)
	}
	return nil
}

func (d *Dir) running() *Running {
	running := Running{Path: d.Path}
	text, err := os.ReadFile(d.File(runningFile))
	if err != nil || json.Unmarshal(text, &running) != nil {
		return nil
	}
	return &running
}

// Close stops the folder's PostgreSQL, and lets go of the folder.
func (d *Dir) Close() {
	if d.postgres != nil {
		d.postgres.Stop()
	}
	_ = d.lock.Close()
}

// File is the path of something in the folder.
func (d *Dir) File(name string) string { return filepath.Join(d.Path, name) }

// Advertise tells other commands how to reach this process.
func (d *Dir) Advertise(running Running) error {
	text, err := json.Marshal(running)
	if err != nil {
		return err
	}
	return os.WriteFile(d.File(runningFile), text, 0o600)
}

// Withdraw undoes Advertise.
func (d *Dir) Withdraw() {
	if err := os.Remove(d.File(runningFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(d.Progress, "analyst:", err)
	}
}

// Secret returns what KeepSecret was given, or "".
func (d *Dir) Secret() (string, error) {
	text, err := os.ReadFile(d.File(secretFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(text)), err
}

// KeepSecret writes a secret where only the folder's owner can read it.
func (d *Dir) KeepSecret(secret string) error {
	return os.WriteFile(d.File(secretFile), []byte(secret+"\n"), 0o600)
}

// startPostgres returns the superuser's URL.
func (d *Dir) startPostgres(ctx context.Context) (url string, err error) {
	if d.postgres == nil {
		options := localpg.Options{Dir: d.File("postgres"), BinDir: d.PostgresBin, Progress: d.Progress}
		if d.postgres, err = localpg.Start(ctx, options); err != nil {
			return "", err
		}
	}
	return d.postgres.URL("postgres"), nil
}

// StateDatabase starts the folder's PostgreSQL if need be, and returns the URL of the state in it.
func (d *Dir) StateDatabase(ctx context.Context) (string, error) {
	admin, err := d.startPostgres(ctx)
	if err != nil {
		return "", err
	}
	conn, err := pgx.Connect(ctx, admin)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	return d.postgres.URL(stateDatabase), localpg.CreateDatabase(ctx, conn, stateDatabase)
}

// Demo brings the demo warehouse up to now, and returns a reader's URL and the context file.
func (d *Dir) Demo(ctx context.Context, now time.Time) (url, contextFile string, err error) {
	admin, err := d.startPostgres(ctx)
	if err != nil {
		return "", "", err
	}
	d.demoPassword = cmp.Or(d.demoPassword, rand.Text())
	if err := demo.Install(ctx, admin, d.demoPassword, now); err != nil {
		return "", "", fmt.Errorf("load the demo warehouse: %w", err)
	}
	url = d.postgres.LoginURL(demo.Reader, d.demoPassword, demo.Database)
	contextFile = d.File("demo-context.yaml")
	return url, contextFile, os.WriteFile(contextFile, demo.ContextFile(now), 0o600)
}
