package worker

import (
	"analyst"
	"analyst/internal/warehouse"
)

// login is a warehouse as this worker has it.
type login struct {
	Warehouse
	shared *warehouse.Shared
}

func (w *Worker) login(name string) (*login, error) {
	found, ok := w.logins[name]
	if !ok {
		return nil, analyst.Errorf(analyst.CodeWarehouseNotConfigured,
			"your key or token is bound to warehouse %q, which the workers have no URL for", name)
	}
	return found, nil
}
