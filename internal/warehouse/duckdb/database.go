package duckdb

import (
	"context"
	"fmt"
	"os"
	"strings"

	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

// databaseFile is somebody else's database. Each query opens it anew, so its owner may write between them.
type databaseFile struct {
	config warehouse.Config
	path   string
}

func openDatabase(config warehouse.Config) (warehouse.Warehouse, error) {
	path, err := pathOf(config.URL)
	if err != nil {
		return nil, err
	}
	w := newWarehouse(config)
	w.store = databaseFile{config, path}
	return w, nil
}

func (d databaseFile) current(context.Context) (*edition, error) {
	info, err := os.Stat(d.path)
	switch {
	case err != nil:
		return nil, cannotOpen(d.config, err.Error()+"; duckdb:///PATH is absolute, and duckdb://./PATH relative")
	case info.IsDir() || isDataFile(d.path):
		return nil, cannotOpen(d.config, d.path+" is not a database; for data files, write file:///PATH")
	}

	e := &edition{version: versionOf(info), database: sandbox.Database{Path: d.path}}
	if log, err := os.Stat(d.path + ".wal"); err == nil {
		e.version += " " + versionOf(log)
	}
	if d.config.Schema != "" {
		e.database.Setup = []string{"SET schema = " + literal(identifier(d.config.Schema))}
	}
	return e, nil
}

func versionOf(info os.FileInfo) string {
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func (d databaseFile) failedToOpen(_ *edition, message string) error {
	if strings.Contains(message, "Could not set lock") {
		return d.config.Unavailable("another program has it open for writing, and DuckDB then allows no reader")
	}
	return cannotOpen(d.config, message)
}

func (databaseFile) close() {}
