package app

import (
	"cmp"

	"analyst"
)

// maxPrice is far above any model's, in any currency.
const maxPrice = 1e9

// PriceSettings turn tokens into money.
type PriceSettings struct {
	InputPrice  float64 `env:"ANALYST_PRICE_INPUT" placeholder:"PRICE" help:"Of a million input tokens, for reports of spending."`
	CachedPrice float64 `env:"ANALYST_PRICE_CACHED" placeholder:"PRICE" help:"Of a million cached ones; that of input unless set."`
	OutputPrice float64 `env:"ANALYST_PRICE_OUTPUT" placeholder:"PRICE" help:"Of a million output tokens."`
}

// Check names a setting that is wrong.
func (s PriceSettings) Check() error {
	return cmp.Or(Within("ANALYST_PRICE_INPUT", s.InputPrice, 0, maxPrice),
		Within("ANALYST_PRICE_CACHED", s.CachedPrice, 0, maxPrice),
		Within("ANALYST_PRICE_OUTPUT", s.OutputPrice, 0, maxPrice))
}

func (s PriceSettings) prices() analyst.Prices {
	return analyst.Prices{Input: s.InputPrice, Cached: cmp.Or(s.CachedPrice, s.InputPrice), Output: s.OutputPrice}
}
