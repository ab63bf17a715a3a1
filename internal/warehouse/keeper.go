package warehouse

import "analyst"

// keeper collects a result's rows up to the limits on their number and size.
type keeper struct {
	rows  []analyst.Row
	bytes int
	// truncated says that a row was left out, and overflowed that size was the reason.
	truncated, overflowed bool
}

// add copies a row, in which nil is NULL, if there is room for it.
func (k *keeper) add(values [][]byte) {
	for _, value := range values {
		k.bytes += max(8, len(value)) // An empty cell takes memory too.
	}
	k.overflowed = len(k.rows) < analyst.MaxKeptRows && k.bytes > analyst.MaxKeptBytes
	if k.truncated = k.overflowed || len(k.rows) == analyst.MaxKeptRows; k.truncated {
		return
	}
	row, cells := make(analyst.Row, len(values)), make([]string, len(values))
	for i, value := range values {
		if value != nil {
			cells[i] = string(value)
			row[i] = &cells[i]
		}
	}
	k.rows = append(k.rows, row)
}
