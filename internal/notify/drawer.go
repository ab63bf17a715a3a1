package notify

import (
	"bytes"
	"context"
	"sync"

	"analyst"
	"analyst/charts"
	"analyst/internal/ledger"
)

// Drawer draws charts for mail and Slack. It draws one at a time, which bounds the memory that they take.
type Drawer struct{ drawing sync.Mutex }

// For returns what makes a PNG of one of an investigation's charts.
func (d *Drawer) For(from *ledger.Ledger, of analyst.Summary) func(context.Context, analyst.Chart) ([]byte, error) {
	return func(ctx context.Context, chart analyst.Chart) ([]byte, error) {
		d.drawing.Lock()
		defer d.drawing.Unlock()
		query, err := from.Query(ctx, of.Owner, of.SessionID, chart.QueryID)
		if err != nil {
			return nil, err
		}
		var png bytes.Buffer
		err = charts.Draw(&png, chart.ChartSpec, query, charts.PNG, charts.Look{Theme: charts.Light})
		return png.Bytes(), err
	}
}
