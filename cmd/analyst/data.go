package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"analyst"
	"analyst/internal/app"
	"analyst/internal/client"
	_ "analyst/internal/sandbox/engine" // Makes this program its own child, for DuckDB.
)

// dataFlag asks about files in place of a warehouse.
type dataFlag struct {
	Data string `placeholder:"PATH" help:"Ask about this CSV, Excel, Parquet, JSON or DuckDB file, or this folder of them."`
}

// apply takes the place of WAREHOUSE_URL, and of the context that describes that warehouse.
func (f dataFlag) apply(settings *app.DevSettings, progress io.Writer) error {
	settings.Local.Tell = func(line string) { fmt.Fprintln(progress, "· "+printable(line)) }
	if f.Data == "" {
		return nil
	}
	path, err := filepath.Abs(f.Data)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	if settings.WarehouseURL != "" {
		fmt.Fprintln(progress, "· With --data, WAREHOUSE_URL and DATA_AGENT_CONTEXT are not used")
		settings.Context = ""
	}
	settings.WarehouseURL = "file://" + path
	if isDuckDB(path) {
		settings.WarehouseURL = "duckdb://" + path
	}
	return nil
}

func isDuckDB(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const checksumBytes, magic = 8, "DUCK"
	head := make([]byte, len(magic))
	_, err = file.ReadAt(head, checksumBytes)
	return err == nil && string(head) == magic && !strings.EqualFold(filepath.Ext(path), ".csv")
}

// checkFiles names a mistake before anything slow has started.
func checkFiles(paths []string) error {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err != nil:
			return fmt.Errorf("--file: %w", err)
		case info.IsDir():
			return errors.New("--file takes a file; for a folder, use --data")
		case info.Size() > analyst.MaxFileBytes:
			return fmt.Errorf("--file: %s is larger than the limit of %d MB; --data has none", path, analyst.MaxFileBytes>>20)
		}
	}
	return nil
}

// upload sends files, and says how each was read.
func upload(ctx context.Context, server client.Client, paths []string, progress io.Writer) (ids []string, err error) {
	for _, path := range paths {
		file, err := server.Upload(ctx, path)
		if err != nil {
			return nil, err
		}
		ids = append(ids, file.ID)
		for _, table := range file.Tables {
			fmt.Fprintln(progress, printable(fmt.Sprintf("· Attached the table %s (rows: %d, columns: %d). %s",
				table.Name, *table.RowEstimate, len(table.Columns), table.Description)))
			for _, column := range table.Columns {
				if remark := strings.TrimPrefix(column.Description, "It "); !strings.Contains(table.Description, remark) {
					fmt.Fprintln(progress, printable("·   Column "+column.SQLName+" "+remark))
				}
			}
		}
	}
	return ids, nil
}
