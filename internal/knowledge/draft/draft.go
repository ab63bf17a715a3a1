// Package draft writes a first context file for a warehouse: its keys and joins, as far as the data bears them out,
// and some metrics to start from.
package draft

import (
	"context"
	"fmt"

	"analyst"
	"analyst/internal/warehouse"
)

// MaxTables bounds a draft, since each table costs a few queries that read all of it.
const MaxTables = 300

// Drafter drafts the context of some tables.
type Drafter struct {
	Warehouse warehouse.Warehouse
	// Ask may be nil. It puts a prompt to a model, for descriptions.
	Ask func(ctx context.Context, prompt string) (string, error)
	// Tell reports progress, and what could not be checked.
	Tell func(line string)
}

// entry is what is found out about one table.
type entry struct {
	*analyst.Table
	// description is a model's. The catalog's own comment needs no repeating.
	description string
	key         []string
	joins       []join
}

type join struct {
	column string
	to     *entry
	// unmatched counts the rows whose key leads nowhere.
	unmatched int
}

// Draft returns the file, in YAML.
func (d Drafter) Draft(ctx context.Context, tables []analyst.Table) ([]byte, error) {
	if len(tables) > MaxTables {
		return nil, fmt.Errorf("there are %d tables, and a draft takes up to %d; choose some with --tables", len(tables), MaxTables)
	}
	entries := make([]*entry, len(tables))
	for i := range tables {
		entries[i] = &entry{Table: &tables[i]}
	}

	d.Tell(fmt.Sprintf("Checking the keys of %d tables", len(entries)))
	for _, e := range entries {
		if err := d.findKey(ctx, e); err != nil {
			return nil, err
		}
	}
	d.Tell("Checking joins")
	for _, e := range entries {
		if err := d.findJoins(ctx, e, entries); err != nil {
			return nil, err
		}
	}

	if d.Ask != nil {
		d.Tell("Asking the model for descriptions")
		if err := d.describe(ctx, entries, tables); err != nil {
			d.Tell(fmt.Sprintf("Some tables have no description: %v", err))
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return write(entries, candidateMetrics(entries))
}
