package worker_test

import (
	"context"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/telemetry"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/worker"
)

// faulty is a warehouse whose driver panics on some statements, and a library that panics on demand.
type faulty struct {
	worker.Warehouse
	indexPanics *atomic.Bool
}

func (f faulty) Query(ctx context.Context, sql string) (analyst.Query, error) {
	if strings.Contains(sql, "boom") {
		panic("boom")
	}
	return f.Warehouse.Query(ctx, sql)
}

func (f faulty) Index(ctx context.Context) (*knowledge.Index, error) {
	if f.indexPanics.Load() {
		panic("boom")
	}
	return f.Warehouse.Index(ctx)
}

func scrape(t *telemetry.Telemetry) string {
	response := httptest.NewRecorder()
	t.Handler().ServeHTTP(response, httptest.NewRequest("GET", "/metrics", nil))
	return response.Body.String()
}

func TestAPanicFailsOnlyItsOwnWork(t *testing.T) {
	t.Parallel()
	var indexPanics atomic.Bool
	var metrics *telemetry.Telemetry
	core, logged := observer.New(zap.ErrorLevel)
	s := stacktest.Start(t, stacktest.Options{
		Script: modeltest.Steps(modeltest.Query("SELECT 1", "SELECT 'boom'"), modeltest.Say("Done.")),
		Worker: func(c *worker.Config) {
			broken := faulty{c.Warehouses["default"], &indexPanics}
			c.Warehouses["default"] = worker.Warehouse{Warehouse: broken, Library: broken}
			c.Log, metrics = zap.New(core), c.Telemetry
		},
	})

	alone := s.Run("SELECT 'boom'")
	assert.Equal(t, analyst.CodeInternal, alone.Error.Code)
	assert.Equal(t, analyst.CodeInternal, s.Ask("One of two calls at once").Error.Code)
	indexPanics.Store(true)
	assert.Equal(t, analyst.CodeInternal, s.Refused("GET", "/v1/tables", nil).Code)
	indexPanics.Store(false)

	assert.Equal(t, analyst.StatusSucceeded, s.Run("SELECT 1").Status)
	assert.Zero(t, s.Count("SELECT sum(lost_leases) FROM analyst.investigations"))
	assert.Contains(t, scrape(metrics), "analyst_panics_total 3\n")
	first := logged.FilterMessage("a panic was contained").All()[0].ContextMap()
	assert.Equal(t, alone.ID, first["investigation_id"])
	assert.Contains(t, first["stack"], "faulty.Query")
}
