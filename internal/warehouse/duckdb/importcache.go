package duckdb

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

const (
	// keptFor is how long an import stays that no start has used, and abandonedAfter one that was never finished.
	keptFor        = 30 * 24 * time.Hour
	abandonedAfter = 24 * time.Hour
	// maxUnpackedBytes is only against a file that would fill any disk. The operator chose these files.
	maxUnpackedBytes = 1 << 40
	// noticeableBytes is the size from which the start of an import is announced.
	noticeableBytes = 1 << 20
	largeBytes      = 100 << 20

	databaseSuffix, manifestSuffix = ".duckdb", ".manifest"
)

// importCache keeps a database for each data file, from one start to the next. Several processes may share it: an
// import has a name of its own, and counts only once a manifest names it.
type importCache struct {
	config warehouse.Config
	folder string
	// program changes with this program's file, since a newer one may read a file better.
	program string
}

// manifest describes the import of one file.
type manifest struct {
	Source, Version string
	Import          imported
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func openImportCache(config warehouse.Config) (*importCache, error) {
	folder, err := importsFolder(config)
	if err != nil {
		return nil, err
	}
	c := &importCache{config: config, folder: folder}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			c.program = versionOf(info)
		}
	}
	c.prune()
	return c, nil
}

func importsFolder(config warehouse.Config) (string, error) {
	if config.Local.Imports != "" {
		folder, err := filepath.Abs(config.Local.Imports)
		return folder, errors.Join(err, os.MkdirAll(folder, 0o700))
	}
	if cache, err := os.UserCacheDir(); err == nil {
		if folder := filepath.Join(cache, "analyst", "imports"); os.MkdirAll(folder, 0o700) == nil {
			return folder, nil
		}
	}
	return config.Local.Children.Folder() // A container may have nowhere else to write.
}

// prune removes the copies of files that are gone, or have long been unused.
func (c *importCache) prune() {
	isOlder := func(path string, age time.Duration) bool {
		info, err := os.Stat(path)
		return err == nil && time.Since(info.ModTime()) > age
	}
	entries, _ := os.ReadDir(c.folder)
	named := map[string]bool{}
	for _, entry := range entries {
		path := filepath.Join(c.folder, entry.Name())
		if m, err := readManifest(path); err == nil {
			if _, err := os.Stat(m.Source); err != nil || isOlder(path, keptFor) {
				_ = os.Remove(path)
				removeDatabase(m.Import.Path)
			}
			named[m.Import.Path] = true
		}
	}
	for _, entry := range entries {
		path := filepath.Join(c.folder, entry.Name())
		if strings.HasSuffix(path, databaseSuffix) && !named[path] && isOlder(path, abandonedAfter) {
			removeDatabase(path)
		}
	}
}

func readManifest(path string) (m manifest, err error) {
	if !strings.HasSuffix(path, manifestSuffix) {
		return m, errors.New("not a manifest")
	}
	encoded, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&m); err != nil {
		return m, err
	}
	for i := range m.Import.Tables {
		if t := &m.Import.Tables[i]; t.RowEstimate == nil {
			t.RowEstimate = new(int64(0)) // gob leaves out a zero.
		}
	}
	return m, nil
}

// writeManifest replaces one whole or not at all.
func writeManifest(path string, m manifest) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(m); err != nil {
		return err
	}
	draft := m.Import.Path + ".new"
	if err := os.WriteFile(draft, encoded.Bytes(), 0o600); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}

func (c *importCache) get(ctx context.Context, file dataFile) (imported, error) {
	path := filepath.Join(c.folder, digest(file.path)+manifestSuffix)
	version := digest(file.version, c.program, c.config.Timezone.String())
	old, err := readManifest(path)
	if _, statErr := os.Stat(old.Import.Path); err == nil && statErr == nil && old.Version == version {
		_ = os.Chtimes(path, time.Now(), time.Now()) // At worst, it is imported again in a month.
		return old.Import, nil
	}

	name, tell := filepath.Base(file.path), c.config.Local.Tell
	if file.bytes >= noticeableBytes {
		tell(fmt.Sprintf("Importing %s (%s), which is needed once", name, humanize.Bytes(uint64(file.bytes))))
	}
	target := filepath.Join(c.folder, rand.Text()+databaseSuffix)
	made, err := importer{
		config: c.config, file: name, progress: func(stage string) { tell("  " + name + ": " + stage) },
		isLarge: file.bytes >= largeBytes,
		job:     sandbox.Import{Source: file.path, Target: target, Name: tableNameOf(name), MaxBytes: maxUnpackedBytes},
	}.run(ctx)
	if err != nil {
		return made, err
	}

	if err := writeManifest(path, manifest{file.path, version, made}); err != nil {
		removeDatabase(made.Path)
		return made, c.config.Unavailable(err.Error())
	}
	if old.Import.Path != "" {
		removeDatabase(old.Import.Path)
	}
	return made, nil
}
