package notify

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"analyst"
	"analyst/charts"
	"analyst/internal/auth"
)

// message reads a run afresh for each attempt, so the outbox keeps no copy that could outlive its session.
func (d *Dispatcher) message(ctx context.Context, a *attempt) (Message, error) {
	inv, err := d.Ledger.Get(ctx, a.owner, a.investigationID)
	if err != nil {
		return Message{}, err
	}
	author, err := auth.NewPeople(d.Pool).Find(ctx, a.owner)
	if err != nil {
		return Message{}, err
	}

	m := Message{
		ID: a.id, ScheduleID: a.scheduleID, ScheduleName: a.scheduleName,
		InvestigationID: inv.ID, EndedAt: *inv.EndedAt,
		Answer: inv.Excerpt(), Rows: d.Ledger.ShownRows(ctx, inv.Summary),
		PNG: func(ctx context.Context, chart analyst.Chart) ([]byte, error) { return d.draw(ctx, inv.Summary, chart) },
	}
	m.Answer.Author = cmp.Or(author.Email, m.Answer.Author)
	if d.PublicURL != "" {
		m.URL = d.PublicURL + "/sessions/" + inv.SessionID
	}
	if a.pausedBecause != "" {
		m.Paused = "This schedule is paused until " + m.Answer.Author + " resumes it: " + a.pausedBecause
	}
	for _, anomaly := range inv.Anomalies {
		if slices.Contains(a.findings, anomaly.Finding()) {
			m.NewAnomalies = append(m.NewAnomalies, anomaly)
		}
	}
	return m, nil
}

func (d *Dispatcher) draw(ctx context.Context, of analyst.Summary, chart analyst.Chart) ([]byte, error) {
	d.drawing.Lock()
	defer d.drawing.Unlock()
	query, err := d.Ledger.Query(ctx, of.Owner, of.SessionID, chart.QueryID)
	if err != nil {
		return nil, err
	}
	var drawn bytes.Buffer
	err = charts.Draw(&drawn, chart.ChartSpec, query, charts.PNG, charts.Look{Theme: charts.Light})
	return drawn.Bytes(), err
}
