package worker

import (
	"context"

	"analyst/agent"
	"analyst/internal/telemetry"
)

type observedModel struct {
	agent.Model
	telemetry *telemetry.Telemetry
}

func (m observedModel) Reply(ctx context.Context, request agent.Request, onText func(string)) (agent.Reply, error) {
	end := m.telemetry.ModelCall(ctx)
	reply, err := m.Model.Reply(ctx, request, onText)
	end(reply.Usage, err)
	return reply, err
}

// observe has the worker's own parts report to its telemetry.
func (w *Worker) observe() {
	if w.Agent = new(*w.Agent); w.Agent.Model != nil {
		w.Agent.Model = observedModel{w.Agent.Model, w.Telemetry}
	}
	for name := range w.Warehouses {
		w.Telemetry.AddWarehouse(name)
	}
	w.Telemetry.Gauge("analyst_worker_slots", "Investigations that this worker can run at once.", func() float64 { return float64(cap(w.slots)) })
	w.Telemetry.Gauge("analyst_worker_slots_busy", "Investigations that it is running.", func() float64 { return float64(len(w.slots)) })
}
