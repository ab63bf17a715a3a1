package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"analyst/internal/sandbox"
)

const (
	// threadBytes is the memory that one of DuckDB's threads wants.
	threadBytes = 96 << 20
	// maxSpill bounds the disk that a query fills with what does not fit its memory.
	maxSpill = "16GiB"
)

// database uses DuckDB's C interface, since its database/sql driver gathers a whole result before the first row.
type database struct {
	handle     duckdb.Database
	connection duckdb.Connection
}

// lock closes files and the network. It allows no directory, since DuckDB would allow writing there too.
var lock = []string{"SET enable_external_access = false", "SET lock_configuration = true"}

func (c *child) open(path, accessMode string) (*database, error) {
	var config duckdb.Config
	if duckdb.CreateConfig(&config) == duckdb.StateError {
		return nil, errors.New("DuckDB cannot be configured")
	}
	defer duckdb.DestroyConfig(&config)
	for name, value := range map[string]string{
		"access_mode":                  accessMode,
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"allow_community_extensions":   "false",
		"allow_persistent_secrets":     "false",
		"memory_limit":                 fmt.Sprint(c.limit/100*buffersPercent, "B"),
		"threads":                      fmt.Sprint(min(int64(runtime.GOMAXPROCS(0)), c.limit/threadBytes)),
		"temp_directory":               filepath.Join(c.folder, "spill"),
		"max_temp_directory_size":      maxSpill,
	} {
		if duckdb.SetConfig(config, name, value) == duckdb.StateError {
			return nil, fmt.Errorf("DuckDB does not take the setting %s", name)
		}
	}

	d := &database{}
	var message string
	if duckdb.OpenExt(path, &d.handle, config, &message) == duckdb.StateError {
		return nil, errors.New(message)
	}
	if duckdb.Connect(d.handle, &d.connection) == duckdb.StateError {
		d.close()
		return nil, errors.New("DuckDB gives no connection")
	}
	return d, nil
}

func (c *child) openLocked(wanted sandbox.Database) (*database, error) {
	accessMode := "read_only"
	if wanted.Path == "" {
		accessMode = "automatic" // One in memory cannot be opened read-only. Its transactions are.
	}
	d, err := c.open(wanted.Path, accessMode)
	if err != nil {
		return nil, err
	}
	if err := d.exec(slices.Concat(wanted.Setup, lock)...); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *database) close() {
	duckdb.Disconnect(&d.connection)
	duckdb.Close(&d.handle)
}

// exec is for statements of our own.
func (d *database) exec(statements ...string) error {
	for _, sql := range statements {
		var result duckdb.Result
		var err error
		if duckdb.Query(d.connection, sql, &result) == duckdb.StateError {
			err = errors.New(duckdb.ResultError(&result))
		}
		if duckdb.DestroyResult(&result); err != nil {
			return err
		}
	}
	return nil
}

// prepare takes one statement only. Its caller destroys it, even if this fails.
func (d *database) prepare(sql string, statement *duckdb.PreparedStatement) error {
	switch {
	case duckdb.Prepare(d.connection, sql, statement) == duckdb.StateError:
		return errors.New(duckdb.PrepareError(*statement))
	case duckdb.PreparedStatementType(*statement) != duckdb.StatementTypeSelect:
		return errors.New("Permission Error: only a query that reads is allowed") //nolint:staticcheck // As DuckDB's.
	case duckdb.NParams(*statement) > 0:
		return errors.New("there are no parameters; write their values into the SQL")
	}
	return nil
}

// each runs a query whose columns are all VARCHAR, for as long as use wants more. A cell is nil for NULL.
func (d *database) each(sql string, use func(row []*duckdb.StringT) bool) error {
	var statement duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&statement)
	if err := d.prepare(sql, &statement); err != nil {
		return err
	}
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	// DuckDB has deprecated this call, but nothing else streams yet.
	more := duckdb.ExecutePreparedStreaming(statement, &result) != duckdb.StateError
	for more {
		chunk := duckdb.FetchChunk(result)
		if chunk.Ptr == nil {
			break
		}
		more = eachIn(chunk, use)
		duckdb.DestroyDataChunk(&chunk)
	}
	if message := duckdb.ResultError(&result); message != "" {
		return errors.New(message)
	}
	return nil
}

func eachIn(chunk duckdb.DataChunk, use func([]*duckdb.StringT) bool) bool {
	rows, width := duckdb.DataChunkGetSize(chunk), duckdb.DataChunkGetColumnCount(chunk)
	texts, validity := make([][]duckdb.StringT, width), make([]unsafe.Pointer, width)
	for column := range width {
		vector := duckdb.DataChunkGetVector(chunk, column)
		texts[column] = unsafe.Slice((*duckdb.StringT)(duckdb.VectorGetData(vector)), rows)
		validity[column] = duckdb.VectorGetValidity(vector)
	}

	row := make([]*duckdb.StringT, width)
	for i := range rows {
		for column := range row {
			row[column] = nil
			if validity[column] == nil || duckdb.ValidityMaskValueIsValid(validity[column], i) {
				row[column] = &texts[column][i]
			}
		}
		if !use(row) {
			return false
		}
	}
	return true
}

// texts returns all the cells of a small query of our own, with nothing for NULL.
func (d *database) texts(sql string) (cells []string, err error) {
	err = d.each(asText(sql), func(row []*duckdb.StringT) bool {
		for _, cell := range row {
			cells = append(cells, textOf(cell))
		}
		return true
	})
	return cells, err
}

// asText has DuckDB write each value, so that no digit is lost on the way.
func asText(sql string) string { return "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (" + sql + "\n)" }

func textOf(cell *duckdb.StringT) string {
	if cell == nil {
		return ""
	}
	return duckdb.StringTData(cell)
}
