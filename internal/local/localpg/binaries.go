package localpg

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
	"github.com/gofrs/flock"
)

const newestMajor = 18

// downloads names the build to fetch for each supported major version.
var downloads = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15, 16: embeddedpostgres.V16, 17: embeddedpostgres.V17, 18: embeddedpostgres.V18,
}

var (
	usualPlaces = []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql@*/bin",
		"/usr/local/opt/postgresql@*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
	}
	versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// findBinaries returns a folder with a PostgreSQL server of the given major version, or of any supported one if
// that is 0. It downloads one if none is installed.
func findBinaries(ctx context.Context, options Options, as account, major int) (string, error) {
	fits := func(dir string) bool {
		found := majorIn(dir, as)
		return downloads[found] != "" && (major == 0 || found == major)
	}
	wanted := "15 to 18"
	if major != 0 {
		wanted = strconv.Itoa(major) + ", which made the existing data"
	}
	if options.BinDir != "" {
		if !fits(options.BinDir) {
			return "", fmt.Errorf("%s has no runnable postgres and initdb of version %s", options.BinDir, wanted)
		}
		return options.BinDir, nil
	}
	if i := slices.IndexFunc(installed(), fits); i >= 0 {
		return installed()[i], nil
	}
	if major == 0 {
		major = newestMajor
	}
	dir, err := download(ctx, major, options.Progress)
	if err == nil && !fits(dir) {
		err = fmt.Errorf("the programs in %s do not run here", dir)
	}
	if err != nil {
		return "", fmt.Errorf("no PostgreSQL is installed, and downloading one failed: %w; install version %s", err, wanted)
	}
	return dir, nil
}

// installed lists the folders that may hold a server: the one on PATH, then the usual places, newest first.
func installed() (dirs []string) {
	if program, err := exec.LookPath("postgres"); err == nil {
		if resolved, err := filepath.EvalSymlinks(program); err == nil {
			dirs = append(dirs, filepath.Dir(resolved))
		}
	}
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

// majorIn returns 0 unless the account can run the server in dir.
func majorIn(dir string, as account) int {
	if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil {
		return 0
	}
	output, _ := as.command(filepath.Join(dir, "postgres"), "--version").Output()
	match := versionOutput.FindSubmatch(output)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}

// download fetches a server into the cache, unless it is there, and returns the folder of its programs.
func download(ctx context.Context, major int, progress io.Writer) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cache, "download.lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	home := filepath.Join(cache, "postgresql-"+strconv.Itoa(major))
	if _, err := os.Stat(home); err == nil {
		return filepath.Join(home, "bin"), nil
	}
	scratch, err := os.MkdirTemp(cache, "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)

	fetched := make(chan error, 1)
	go func() { fetched <- fetch(downloads[major], scratch, home) }()
	fmt.Fprintf(progress, "No PostgreSQL is installed. Downloading version %d, once, to %s ", major, home)
	defer fmt.Fprintln(progress)
	for {
		select {
		case err := <-fetched:
			return filepath.Join(home, "bin"), err
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(500 * time.Millisecond):
			fmt.Fprint(progress, ".")
		}
	}
}

// fetch uses only the first half of the library's Start. Its server would refuse root and outlive a crash of
// ours, so a data path that cannot exist stops it once the programs are unpacked.
func fetch(version embeddedpostgres.PostgresVersion, scratch, home string) error {
	unpacked := filepath.Join(scratch, "unpacked")
	err := embeddedpostgres.NewDatabase(embeddedpostgres.DefaultConfig().
		Version(version).Port(0).Logger(io.Discard).
		CachePath(scratch).RuntimePath(filepath.Join(scratch, "reached")).BinariesPath(unpacked).
		DataPath(filepath.Join(os.DevNull, "none"))).Start()
	if _, unfinished := os.Stat(filepath.Join(scratch, "reached")); unfinished != nil {
		return err
	}
	return os.Rename(unpacked, home)
}

// cacheDir is, for root, a place where the account that runs PostgreSQL can reach its programs.
func cacheDir() (string, error) {
	base := "/var/cache"
	if os.Geteuid() != 0 {
		var err error
		if base, err = os.UserCacheDir(); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(base, "analyst")
	return dir, os.MkdirAll(dir, 0o755)
}
