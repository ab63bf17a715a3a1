package duckdb

import (
	"context"
	"errors"
	"strings"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

func cannotOpen(config warehouse.Config, reason string) error {
	return analyst.Errorf(analyst.CodeWarehouseLoginRefused, "warehouse %q cannot be opened: %s", config.Name, reason)
}

func noChild(ctx context.Context, config warehouse.Config, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return config.Unavailable(err.Error())
}

// classify takes what goes wrong under a statement for its fault, the child's death too: nothing else ran there.
func classify(err error, child *sandbox.Child) error {
	_, isDeath := errors.AsType[*sandbox.Death](err)
	_, isFailure := errors.AsType[sandbox.Failure](err)
	if !isDeath && !isFailure {
		return err
	}
	message := analyst.Clip(err.Error(), warehouse.MaxMessageBytes)
	switch {
	case sandbox.IsOutOfMemory(err):
		return analyst.Errorf(analyst.CodeQueryFailed,
			"the query needs more than its %d MiB of memory; filter or aggregate earlier", child.Limit()>>20)
	case strings.HasPrefix(message, "Permission Error"), strings.Contains(message, "read-only mode"):
		return refuse("%s: %s", onlyTables, message)
	case strings.Contains(message, "Division by zero"):
		// DuckDB goes on to suggest a setting.
		message, _, _ = strings.Cut(message, " Use TRY")
		message += " Divide by nullif(…, 0)."
	}
	return analyst.Errorf(analyst.CodeQueryFailed, "%s", message)
}
