package app

import (
	"analyst/internal/budget"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/duckdb"
)

// ImportsFolder is where, in its own, dev keeps what it has made of data files.
const ImportsFolder = "imports"

// openLocal gives the worker's warehouses and its scratch queries one set of children, within its memory.
func (s *Service) openLocal(settings *WarehouseSettings, memory *budget.Budget) warehouse.Scratch {
	settings.Local.Children = sandbox.NewPool(memory)
	s.Add(settings.Local.Children.Close)
	if settings.Local.Tell == nil {
		settings.Local.Tell = func(line string) { s.Log.Info(line) }
	}
	scratch := duckdb.NewScratch(warehouse.Config{
		Timezone: settings.Zone(), Timeout: settings.QueryTimeout, Local: settings.Local,
	})
	s.Add(scratch.Close)
	return scratch
}
