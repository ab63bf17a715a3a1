package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"analyst"
	"analyst/internal/check/personal"
	"analyst/internal/panics"
	"analyst/internal/warehouse"
)

const (
	// SampleRows are read of a table.
	SampleRows = 500
	// longestSample allows for a suspended warehouse to wake.
	longestSample = 10 * time.Second
	// One reading of the catalog starts samples for samplingTime, of at most maxSampled tables, sampledAtOnce at a
	// time. The next goes on with the others.
	samplingTime  = 5 * time.Second
	maxSampled    = 200
	sampledAtOnce = 3
)

// Sampler gives tables their values from their first rows, since these servers keep none in their statistics. It
// passes over views, whose first row may take the whole of their work.
type Sampler struct {
	Pool *Pool
	// Fresh is how long a table's sample serves before it is read again.
	Fresh time.Duration
	// More is called for a table with more rows than the sample. It finds out what it cheaply can.
	More func(ctx context.Context, sample *Sample)

	mutex sync.Mutex
	known map[string]sampled
}

type sampled struct {
	table analyst.Table
	read  time.Time
}

// identity changes with a table's columns, and so with the login's grants on them.
func identity(table *analyst.Table) string {
	parts := []string{table.SQLName}
	for _, column := range table.Columns {
		parts = append(parts, column.Name, column.Type)
	}
	return strings.Join(parts, "\x00")
}

// Describe does what it can: a table that cannot be sampled in time goes without.
func (s *Sampler) Describe(ctx context.Context, tables []analyst.Table) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entries := make([]sampled, len(tables))
	var due []int
	for i := range tables {
		entries[i] = s.known[identity(&tables[i])]
		if tables[i].Kind != "view" && time.Since(entries[i].read) >= s.Fresh {
			due = append(due, i)
		}
	}
	slices.SortStableFunc(due, func(a, b int) int { return entries[a].read.Compare(entries[b].read) })

	started := time.Now()
	ctx = warehouse.WithStatementLimit(ctx, longestSample)
	var group errgroup.Group
	group.SetLimit(sampledAtOnce)
	for _, i := range due[:min(len(due), maxSampled)] {
		group.Go(func() error {
			if time.Since(started) < samplingTime {
				_ = panics.Catch(ctx, func() error { return s.read(ctx, tables[i], &entries[i]) })
			}
			return nil
		})
	}
	_ = group.Wait()

	s.known = map[string]sampled{}
	for i := range tables {
		s.known[identity(&tables[i])] = entries[i]
		entries[i].copyTo(&tables[i])
	}
}

func (s sampled) copyTo(table *analyst.Table) {
	// The catalog's own count is the newer, but a small one may date from before the table was filled.
	if s.table.Name != "" && (table.RowEstimate == nil || *table.RowEstimate < SampleRows) {
		table.RowEstimate = s.table.RowEstimate
	}
	for i, from := range s.table.Columns {
		if to := &table.Columns[i]; !to.AllValues {
			to.CommonValues, to.Samples, to.AllValues = from.CommonValues, from.Samples, from.AllValues
			to.Earliest, to.Latest, to.DistinctValues = from.Earliest, from.Latest, from.DistinctValues
		}
	}
}

func (s *Sampler) read(ctx context.Context, table analyst.Table, into *sampled) error {
	table.Columns = slices.Clone(table.Columns)
	sample := newSample(s.Pool, &table)
	err := sample.Read(ctx, "")
	if err == nil || analyst.CodeOf(err) == analyst.CodeQueryFailed {
		into.read = time.Now() // A table that is too slow would otherwise take the others' turn each time.
	}
	if err != nil {
		return err
	}

	everyRow := sample.rows < SampleRows
	if everyRow {
		table.RowEstimate = new(int64(sample.rows))
	} else {
		table.RowEstimate = nil
		for _, column := range sample.Dates() {
			clear(sample.values[column.Name]) // The first rows say nothing of where the dates end.
		}
		s.More(ctx, sample)
	}
	sample.describe(everyRow)
	into.table = table
	return nil
}

// Sample is the values that have been met in a table.
type Sample struct {
	Table *analyst.Table

	pool    *Pool
	columns []*analyst.TableColumn
	// values counts those of each column, by its name.
	values map[string]map[string]int
	rows   int
}

func holdsDays(column *analyst.TableColumn) bool {
	return column.Kind == analyst.KindDate || column.Kind == analyst.KindTimestamp
}

func newSample(pool *Pool, table *analyst.Table) *Sample {
	sample := &Sample{Table: table, pool: pool, values: map[string]map[string]int{}}
	for i := range table.Columns {
		column := &table.Columns[i]
		if (column.Kind == analyst.KindText || holdsDays(column)) && !personal.IsNamed(table.Name, column.Name) {
			sample.columns, sample.values[column.Name] = append(sample.columns, column), map[string]int{}
		}
	}
	return sample
}

// Dates are the columns whose range is wanted.
func (s *Sample) Dates() []*analyst.TableColumn {
	isText := func(column *analyst.TableColumn) bool { return !holdsDays(column) }
	return slices.DeleteFunc(slices.Clone(s.columns), isText)
}

// AddDays widens the range of one of Dates.
func (s *Sample) AddDays(column *analyst.TableColumn, days ...string) {
	for _, day := range days {
		s.values[column.Name][day]++
	}
}

// Read adds the first rows in an order, which is empty or a whole ORDER BY.
func (s *Sample) Read(ctx context.Context, order string) error {
	list := []string{"1 AS one"}
	for i, column := range s.columns {
		value := column.SQLName
		if column.Kind == analyst.KindText {
			value = fmt.Sprintf("substr(%s, 1, %d)", value, warehouse.MaxSampleBytes+1)
		}
		list = append(list, fmt.Sprintf("%s AS sampled_%d", value, i))
	}
	statement := fmt.Sprintf("SELECT %s FROM %s %s LIMIT %d",
		strings.Join(list, ", "), s.Table.SQLName, order, SampleRows)
	return s.pool.Each(ctx, statement, func(row Record) {
		s.rows++
		for i, column := range s.columns {
			if value, ok := row[fmt.Sprint("sampled_", i)]; ok {
				s.values[column.Name][value]++
			}
		}
	})
}

func (s *Sample) describe(everyRow bool) {
	for _, column := range s.columns {
		values := warehouse.CommonestFirst(s.values[column.Name])
		samples := &warehouse.Samples{Repetitive: warehouse.IsRepetitive(len(values), s.rows)}
		if holdsDays(column) {
			samples.AddDates(values)
		} else {
			samples.AddTexts(values, nil)
		}
		if everyRow && !holdsDays(column) {
			samples.Distinct, samples.Rows = len(values), s.rows
		}
		samples.Describe(s.Table, column)
	}
}
