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
	"analyst/internal/local/datadir"
	_ "analyst/internal/sandbox/engine" // Makes this program its own child, for DuckDB.
)

// dataFlag asks about files in place of a warehouse.
type dataFlag struct {
	Data string `placeholder:"PATH" help:"Ask about a CSV, Excel, Parquet, JSON or DuckDB file, or a folder."`
}

// apply takes the place of WAREHOUSE_URL, and of the context that describes that warehouse.
func (f dataFlag) apply(settings *app.DevSettings, progress io.Writer) error {
	settings.Local.TellsRemarks = true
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

// again is the flag that a follow-up needs, after a space.
func (f dataFlag) again() string {
	if f.Data == "" {
		return ""
	}
	return " --data '" + strings.ReplaceAll(printable(f.Data), "'", `'\''`) + "'"
}

// claimForData is Claim, but a question about other data than the running dev's gets a folder within that one's.
func (c *askCommand) claimForData(ctx context.Context, progress io.Writer) (*datadir.Dir, *datadir.Running, error) {
	dir, dev, err := c.Claim(ctx, progress)
	if warehouse, _ := c.Digests(); dev == nil || c.Data == "" || warehouse == dev.Warehouse {
		return dir, dev, err
	}
	if c.DatabaseURL != "" || c.NatsURL != "" {
		return nil, nil, errors.New("the running `analyst dev` has other data; stop it, or attach yours with --file")
	}
	fmt.Fprintln(progress, "· The running `analyst dev` has other data, so this session will not be on its page")
	c.DataDir, c.Local.Imports = filepath.Join(dev.Path, "aside"), filepath.Join(dev.Path, app.ImportsFolder)
	return c.Claim(ctx, progress)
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
			return fmt.Errorf("--file: %s is larger than the limit of %d MB; --data has none",
				path, analyst.MaxFileBytes>>20)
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
				remark := strings.TrimPrefix(column.Description, "It ")
				if !strings.Contains(table.Description, remark) {
					fmt.Fprintln(progress, printable("·   Column "+column.SQLName+" "+remark))
				}
			}
		}
	}
	return ids, nil
}
