package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
)

const (
	usualUsageDays = 30
	maxUsageDays   = 366
)

func (s *Server) routeUsage() {
	route(s, huma.Operation{
		OperationID: "get-usage", Method: http.MethodGet, Path: "/v1/usage",
		Summary: "Get the tokens and money spent, by day and user: your own, or for an admin every user's",
	}, charged(withRole(s.getUsage)))
}

type usageRequest struct {
	Start time.Time `query:"start" timeFormat:"2006-01-02" doc:"The first day, in UTC. Without it, 30 days are given."`
	End   time.Time `query:"end" timeFormat:"2006-01-02" doc:"The last day; today unless given."`
}

// UsageReport is what was spent on the caller's warehouse.
type UsageReport struct {
	Start    string             `json:"start" format:"date"`
	End      string             `json:"end" format:"date"`
	Usage    []analyst.Spending `json:"usage" doc:"A row for each day and user, the latest day first."`
	Currency string             `json:"currency,omitempty" doc:"Set if any row has a cost."`
	Budget   DailyBudget        `json:"budget"`
}

// DailyBudget is the caller's own.
type DailyBudget struct {
	Tokens   int64     `json:"daily_tokens" doc:"Input and output together. 0 is no limit."`
	Spent    bool      `json:"spent" doc:"Questions are refused until it resets."`
	ResetsAt time.Time `json:"resets_at"`
}

func (s *Server) getUsage(ctx context.Context, who analyst.Caller, in *usageRequest) (*reply[UsageReport], error) {
	tomorrow := analyst.NextBudgetDay(time.Now())
	start, end := in.Start, in.End
	if end.IsZero() {
		end = tomorrow.AddDate(0, 0, -1)
	}
	if start.IsZero() {
		start = end.AddDate(0, 0, 1-usualUsageDays)
	}
	if end.Before(start) || !end.Before(start.AddDate(0, 0, maxUsageDays)) {
		return nil, analyst.Errorf(analyst.CodeInvalid, "start and end must span 1 to %d days", maxUsageDays)
	}

	report := UsageReport{
		Start: start.Format(time.DateOnly), End: end.Format(time.DateOnly),
		Budget: DailyBudget{Tokens: s.Ledger.DailyTokens, ResetsAt: tomorrow},
	}
	var err error
	if report.Usage, err = s.Ledger.Spending(ctx, who, start, end); err != nil {
		return nil, err
	}
	if err := addEmails(ctx, s, report.Usage, spender); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(report.Usage, func(row analyst.Spending) bool { return row.Cost > 0 }) {
		report.Currency = s.Currency
	}
	report.Budget.Spent, err = s.Ledger.IsBudgetSpent(ctx, who.Identity)
	return &reply[UsageReport]{report}, err
}
