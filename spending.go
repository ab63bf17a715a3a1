package analyst

import "time"

// Prices are those of a million tokens. Cached tokens are part of the input, and have their own price.
type Prices struct {
	Input, Cached, Output float64
}

// Of is what a usage costs.
func (p Prices) Of(usage Usage) float64 {
	const perMillion = 1e-6
	input, output := max(0, usage.InputTokens), max(0, usage.OutputTokens)
	cached := min(max(0, usage.CachedTokens), input)
	return perMillion * (p.Input*float64(input-cached) + p.Cached*float64(cached) + p.Output*float64(output))
}

// Spending is what one user spent on one day, on one warehouse.
type Spending struct {
	Day   string `json:"day" format:"date" doc:"In UTC."`
	Team  string `json:"team"`
	User  string `json:"user"`
	Email string `json:"email,omitempty" db:"-" doc:"The user's, if the issuer has verified one."`
	Usage
	Cost float64 `json:"cost,omitempty" doc:"At the prices that were set at the time, if any were."`
}

// NextBudgetDay is when daily budgets start afresh: midnight in UTC.
func NextBudgetDay(now time.Time) time.Time {
	const day = 24 * time.Hour
	return now.UTC().Truncate(day).Add(day)
}
