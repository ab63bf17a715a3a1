package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"analyst/internal/sandbox"
	"analyst/internal/sqltext"
	"analyst/internal/tabular"
)

// importer makes one file's database.
type importer struct {
	sandbox.Import
	*child
	// work is a folder for rows on their way.
	work     string
	content  *io.SectionReader
	progress *progress
	target   *database
}

func literal(text string) string { return sqltext.Quote("'", text) }

func identifier(name string) string { return sqltext.Quote(`"`, name) }

func (c *child) importFile(job sandbox.Import) (err error) {
	i := &importer{Import: job, child: c, progress: c.startProgress()}
	defer i.progress.stop()
	defer limitFileSize(job.MaxBytes)()
	file, err := os.Open(job.Source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	i.content = i.progress.watchReading(file, info.Size())

	if i.work, err = os.MkdirTemp(c.folder, "import-"); err != nil {
		return err
	}
	defer os.RemoveAll(i.work)
	// DuckDB would take * and [ in the file's own path for a pattern.
	i.Source = i.work + "/source"
	if err := os.Symlink(job.Source, i.Source); err != nil {
		return err
	}
	if i.target, err = c.open("", "automatic"); err != nil {
		return err
	}
	defer i.target.close()
	if err := i.target.exec(i.setup(job.Source)...); err != nil {
		return err
	}

	tables, err := i.read()
	if err == nil {
		err = i.target.exec("CHECKPOINT")
	}
	if err != nil && strings.Contains(strings.ToLower(err.Error()), syscall.EFBIG.Error()) {
		return tabular.TooLarge(job.MaxBytes)
	}
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), i.Source, job.Name+job.Extension))
	}
	c.send(sandbox.Reply{Tables: tables})
	return nil
}

// limitFileSize stops whatever way a small file has of becoming a large one, until lift is called.
func limitFileSize(bytes int64) (lift func()) {
	var usual syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual) != nil {
		return func() {}
	}
	// A process may always lower its soft limit, and raise it again.
	_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: min(uint64(bytes), usual.Cur), Max: usual.Max})
	return func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }
}

// DuckDB holds a group of rows for each thread, uncompressed, which for hundreds of columns is more than a child has.
const usualRowGroup, frugalRowGroup = 122_880, 8192

// setup leaves DuckDB no files but the source, the target and those on the way.
func (i *importer) setup(source string) []string {
	statements, rowGroup := []string{}, usualRowGroup
	if i.IsFrugal {
		statements, rowGroup = []string{"SET threads = 1"}, frugalRowGroup
	}
	return slices.Concat(statements, []string{
		fmt.Sprintf("ATTACH %s AS target (ROW_GROUP_SIZE %d, STORAGE_VERSION 'latest')", literal(i.Target), rowGroup),
		"USE target",
		fmt.Sprintf("SET allowed_directories = [%s]", literal(i.work)),
		fmt.Sprintf("SET allowed_paths = [%s]", literal(source)),
		"SET enable_progress_bar = true", "SET enable_progress_bar_print = false",
	}, lock)
}

// read goes by the first bytes before the name, since exports are often misnamed.
func (i *importer) read() ([]sandbox.Table, error) {
	var buffer [512]byte
	length, _ := i.content.ReadAt(buffer[:], 0)
	head := buffer[:length]
	startsWith := func(prefixes ...string) bool {
		text := bytes.ToLower(bytes.TrimLeft(head, "\ufeff \r\n\t"))
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) })
	}
	switch {
	case length == 0:
		return nil, errors.New("it is empty")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return i.loadAll(tabular.ReadWorkbook(i.content, i.work, i.MaxBytes))
	case bytes.HasPrefix(head, []byte("PAR1\x15")), i.Extension == ".parquet":
		return i.loadParquet()
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls workbook, or has a password; save it as .xlsx with none, or as CSV")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return nil, errors.New("it is compressed; unpack it first")
	case startsWith("<!doctype", "<html", "<table", "<?xml", "%pdf-", "sqlite format"):
		return nil, errors.New("it is a web page, a document or a database, and no table; save it as .xlsx or CSV")
	case slices.Contains([]string{".json", ".jsonl", ".ndjson"}, i.Extension), startsWith(`{"`, `[{`):
		return i.loadJSON(bytes.HasPrefix(head, []byte("\ufeff")))
	}

	if i.content.Size() >= i.QuickFrom {
		if plain := tabular.FindPlain(i.content); plain != nil {
			if err := i.loadPlain(plain); err == nil || sandbox.IsOutOfMemory(err) {
				return []sandbox.Table{{Name: i.Name, Remarks: plain.Remarks, IsPlain: true}}, err
			}
		}
	}
	return i.loadAll(tabular.ReadText(i.content, i.work))
}

func (i *importer) create(name, query string) error {
	i.progress.watchQuery(i.target)
	defer i.progress.watchQuery(nil)
	return i.target.exec("CREATE OR REPLACE TABLE " + identifier(name) + " AS " + query)
}

func (i *importer) loadAll(found []tabular.Table, err error) (tables []sandbox.Table, _ error) {
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errors.New("it has no rows")
	}
	debug.FreeOSMemory() // What reading took is now DuckDB's.
	for place, name := range tabular.TableNames(i.Name, found) {
		table := found[place]
		if err := i.create(name, table.Select()); err != nil {
			return nil, err
		}
		tables = append(tables, sandbox.Table{Name: name, Sheet: table.Sheet, Remarks: table.Remarks})
	}
	return tables, nil
}

func (i *importer) loadParquet() ([]sandbox.Table, error) {
	unpacked := "SELECT coalesce(sum(total_uncompressed_size), 0) > %d FROM parquet_metadata(%s)"
	isTooLarge, err := i.target.texts(fmt.Sprintf(unpacked, i.MaxBytes, literal(i.Source)))
	if err != nil {
		return nil, err
	}
	if isTooLarge[0] == "true" {
		return nil, tabular.TooLarge(i.MaxBytes)
	}
	return []sandbox.Table{{Name: i.Name}}, i.create(i.Name, "FROM read_parquet("+literal(i.Source)+")")
}
