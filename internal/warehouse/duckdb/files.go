package duckdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/panics"
	"analyst/internal/warehouse"
)

// maxFiles keeps a folder of thousands, such as somebody's downloads, from being imported by mistake.
const maxFiles = 500

// dataFiles is a file or a folder of them. Each is imported when it is first seen, and again when it has changed.
type dataFiles struct {
	config warehouse.Config
	path   string
	// An import outlives the request that noticed the change, since the next would have to start it again.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	mutex  sync.Mutex
	latest *refresh
	// cache and reported belong to the refresh that is running.
	cache    *importCache
	reported map[string]bool
}

// refresh makes the edition of one version. Its results may be read once done is closed.
type refresh struct {
	version string
	done    chan struct{}
	edition *edition
	err     error
}

// dataFile is one as it was listed.
type dataFile struct {
	path, version string
	bytes         int64
}

func openFiles(config warehouse.Config) (warehouse.Warehouse, error) {
	path, err := pathOf(config.URL)
	if err != nil {
		return nil, err
	}
	if config.Local.Tell == nil {
		config.Local.Tell = func(string) {}
	}
	w := newWarehouse(config)
	life, end := context.WithCancel(context.Background())
	w.store = &dataFiles{config: w.config, path: path, life: life, end: end, reported: map[string]bool{}}
	return w, nil
}

func (d *dataFiles) close() {
	d.end()
	d.background.Wait()
}

func (d *dataFiles) list() (files []dataFile, err error) {
	info, err := os.Stat(d.path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []dataFile{{d.path, versionOf(info), info.Size()}}, nil
	}
	entries, err := os.ReadDir(d.path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(d.path, entry.Name())
		isHidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") // Excel's mark on an open file.
		if isHidden || !isDataFile(name) && !slices.Contains(foreignExtensions, extensionOf(name)) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, dataFile{path, versionOf(info), info.Size()})
		}
	}
	switch {
	case len(files) == 0:
		return nil, fmt.Errorf("%s has no file that ends in %s; folders within it are not searched",
			d.path, strings.Join(dataExtensions, ", "))
	case len(files) > maxFiles:
		return nil, fmt.Errorf("%s has %d data files; the limit is %d", d.path, len(files), maxFiles)
	}
	return files, nil
}

func (d *dataFiles) current(ctx context.Context) (*edition, error) {
	for {
		files, err := d.list()
		if err != nil {
			return nil, cannotOpen(d.config, err.Error())
		}
		version := digest(fmt.Sprint(files))
		r := d.refreshFor(version, files)
		select {
		case <-r.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if r.version == version {
			return r.edition, r.err
		}
	}
}

// refreshFor returns the one that is running, whatever its version, or else one for this version.
func (d *dataFiles) refreshFor(version string, files []dataFile) *refresh {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if r := d.latest; r != nil {
		select {
		case <-r.done:
			if _, isOutage := errors.AsType[*analyst.Outage](r.err); r.version == version && !isOutage {
				return r
			}
		default:
			return r
		}
	}

	r := &refresh{version: version, done: make(chan struct{})}
	d.latest = r
	d.background.Go(func() {
		defer close(r.done)
		r.err = panics.Catch(d.life, func() (err error) {
			r.edition, err = d.importAll(version, files)
			return err
		})
	})
	return r
}

func (d *dataFiles) importAll(version string, files []dataFile) (_ *edition, err error) {
	if d.cache == nil {
		if d.cache, err = openImportCache(d.config); err != nil {
			return nil, cannotOpen(d.config, err.Error())
		}
	}
	var databases []imported
	var failures []*unreadable
	var described []analyst.File
	var isRead []bool
	for _, file := range slices.Backward(files) { // The first by name is mounted last, and so keeps its names.
		made, err := d.cache.get(d.life, file)
		tables := made.catalog()
		if failure, ok := errors.AsType[*unreadable](err); ok {
			// It keeps its name, or another file's numbers would pass for its own.
			failures, tables = append(failures, failure), []analyst.Table{{Name: tableNameOf(failure.file)}}
		} else if err != nil {
			return nil, err
		} else {
			databases = append(databases, made)
		}
		described, isRead = append(described, analyst.File{Tables: tables}), append(isRead, err == nil)
	}
	if len(databases) == 0 {
		return nil, cannotOpen(d.config, failures[len(failures)-1].Error())
	}

	var readNames [][]string
	var unreadNames []string
	for i, names := range analyst.SessionTableNames(described) {
		if isRead[i] {
			readNames = append(readNames, names)
		} else {
			unreadNames = append(unreadNames, names[0])
		}
	}
	e := mount(databases, readNames)
	e.version = version
	e.doubtNamesakes(databases)

	var names []string
	for _, t := range e.tables {
		names = append(names, t.Name)
		d.tellOnce(t.report(d.config.Local.TellsRemarks)...)
	}
	for i, failure := range failures {
		e.unread[unreadNames[i]] = failure.Error()
		d.tellOnce(failure.Error())
	}
	e.hint = listTables(names)
	return e, nil
}

func (i imported) catalog() (tables []analyst.Table) {
	for _, t := range i.Tables {
		tables = append(tables, t.Table)
	}
	return tables
}

// tellOnce does not repeat itself for the files that have not changed.
func (d *dataFiles) tellOnce(lines ...string) {
	if key := digest(lines...); !d.reported[key] {
		d.reported[key] = true
		for _, line := range lines {
			d.config.Local.Tell(line)
		}
	}
}

// failedToOpen has the files looked at again. Somebody has cleared the cache, or a newer import has replaced one.
func (d *dataFiles) failedToOpen(e *edition, message string) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.latest != nil && d.latest.version == e.version {
		select {
		case <-d.latest.done:
			d.latest = nil
		default:
		}
	}
	return d.config.Unavailable(message)
}
