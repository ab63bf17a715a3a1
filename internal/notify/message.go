package notify

import (
	"cmp"
	"context"
	"slices"

	"analyst"
	"analyst/internal/analysis/anomaly"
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
		PNG: d.drawer.For(d.Ledger, inv.Summary), Reached: a.reached,
	}
	m.Answer.Author = cmp.Or(author.Email, m.Answer.Author)
	if d.PublicURL != "" {
		m.URL = d.PublicURL + "/sessions/" + inv.SessionID
	}
	if a.pausedBecause != "" {
		m.Paused = "This schedule is paused until " + m.Answer.Author + " resumes it: " + a.pausedBecause
	}
	for _, found := range inv.Anomalies {
		if slices.Contains(a.findings, found.Finding()) {
			m.NewAnomalies = append(m.NewAnomalies, found)
		}
	}
	m.News, err = d.news(ctx, inv, m.NewAnomalies)
	return m, err
}

// news is empty if the latest anomaly is a new one, since a scan's answer begins with that.
func (d *Dispatcher) news(ctx context.Context, inv analyst.Investigation, found []analyst.Anomaly) (string, error) {
	if len(found) == 0 || found[len(found)-1].Date == inv.Anomalies[len(inv.Anomalies)-1].Date {
		return "", nil
	}
	_, steps, err := d.Ledger.Progress(ctx, inv.Owner, inv.ID, -1)
	if err != nil || len(steps) == 0 || steps[0].Findings == nil {
		return "", err
	}
	return anomaly.DescribeNew(*steps[0].Findings, found), nil
}
