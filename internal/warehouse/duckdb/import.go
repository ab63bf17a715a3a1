package duckdb

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/tabular"
	"analyst/internal/warehouse"
)

// quickFrom is the size from which reading every cell in Go would be felt.
const quickFrom = 8 << 20

var (
	dataExtensions = []string{".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".json", ".jsonl", ".ndjson"}
	// foreignExtensions are of files that hold tables and cannot be read. Their owner is told so.
	foreignExtensions = []string{".xls", ".xlsb", ".ods", ".numbers", ".gz"}
)

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

func isDataFile(name string) bool { return slices.Contains(dataExtensions, extensionOf(name)) }

// tableNameOf names a table after its file.
func tableNameOf(file string) string {
	return tabular.TableName(strings.TrimSuffix(file, filepath.Ext(file)))
}

// imported is a database that was made of one file.
type imported struct {
	Path   string
	Tables []table
}

// unreadable is the file's own fault.
type unreadable struct{ file, reason string }

func (u *unreadable) Error() string { return u.file + " cannot be read: " + u.reason }

// importer makes a database of one file, in a child.
type importer struct {
	config warehouse.Config
	job    sandbox.Import
	// file is the name that its owner knows it by.
	file     string
	progress func(string)
	// isLarge gives it the memory of all children, and so more threads, from the start.
	isLarge bool
}

// run tries again, slowly and with the memory of all children, if one child's is not enough.
func (i importer) run(ctx context.Context) (made imported, err error) {
	i.job.Extension, i.job.QuickFrom = extensionOf(i.file), quickFrom
	var child *sandbox.Child
	for _, i.job.IsFrugal = range []bool{false, true} {
		if i.job.IsFrugal || i.isLarge {
			child, err = i.config.Local.Children.BorrowAll(ctx)
		} else {
			child, err = i.config.Local.Children.Borrow(ctx, sandbox.Database{})
		}
		if err != nil {
			return made, noChild(ctx, i.config, err)
		}
		if made, err = i.runIn(ctx, child); !sandbox.IsOutOfMemory(err) {
			break
		}
	}

	switch {
	case err == nil, ctx.Err() != nil:
		return made, context.Cause(ctx)
	case sandbox.IsOutOfMemory(err):
		err = fmt.Errorf("it needs more than %d MiB of memory; split it, or raise ANALYST_WORKER_MEMORY",
			child.Limit()>>20)
	case strings.Contains(strings.ToLower(err.Error()), "no space left"):
		return imported{}, i.config.Unavailable("there is no room on the disk to import " + i.file)
	}
	reason, _, _ := strings.Cut(analyst.Storable(err.Error()), "\n\n")
	return imported{}, &unreadable{i.file, analyst.Clip(reason, warehouse.MaxMessageBytes)}
}

// runIn returns the child, and leaves no file if it fails.
func (i importer) runIn(ctx context.Context, child *sandbox.Child) (made imported, err error) {
	defer child.Return()
	defer func() {
		if err != nil {
			removeDatabase(i.job.Target)
		}
	}()
	found, err := child.Import(ctx, i.job, i.progress)
	if err != nil {
		return made, err
	}
	if err := child.Open(ctx, withSettings(sandbox.Database{Path: i.job.Target}, i.config)); err != nil {
		return made, err
	}
	catalog, err := readCatalog(ctx, child)
	if err != nil {
		return made, err
	}

	made.Path = i.job.Target
	for _, one := range found {
		at := slices.IndexFunc(catalog, func(t analyst.Table) bool { return t.Name == one.Name })
		t := table{Table: catalog[at], File: i.file, Remarks: one.Remarks}
		t.describe(one.Sheet)
		made.Tables = append(made.Tables, t)
	}
	return made, child.CloseDatabase(ctx)
}

func removeDatabase(path string) {
	_ = os.Remove(path) // It may never have been made.
	_ = os.Remove(path + ".wal")
}

// mount makes one edition of several databases. The last keeps its tables' names, and those of others give way.
func mount(databases []imported, names [][]string) *edition {
	e := &edition{isOwn: true, unread: map[string]string{}}
	searchPath := []string{"memory.main"}
	var views []string
	for i, database := range slices.Backward(databases) {
		alias := fmt.Sprint("file ", i) // No table has a space in its name.
		e.database.Setup = append(e.database.Setup,
			fmt.Sprintf("ATTACH %s AS %s (READ_ONLY)", literal(database.Path), identifier(alias)))
		searchPath = append(searchPath, identifier(alias)+".main")
		for place, t := range database.Tables {
			if name := names[i][place]; name != t.Name {
				views = append(views, fmt.Sprintf("CREATE VIEW %s AS FROM %s.%s",
					identifier(name), identifier(alias), identifier(t.Name)))
				t = t.renamed(name)
			}
			e.tables = append(e.tables, t)
		}
	}
	e.database.Setup = append(e.database.Setup, views...)
	e.database.Setup = append(e.database.Setup, "SET search_path = "+literal(strings.Join(searchPath, ",")))
	return e
}

// listTables is the hint for a statement that names a table which does not exist.
func listTables(names []string) string {
	slices.Sort(names)
	return "The tables are: " + analyst.Clip(strings.Join(names, ", "), warehouse.MaxMessageBytes)
}
