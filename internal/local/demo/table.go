// Package demo generates a small warehouse with stories planted in it, and the context that explains it.
package demo

import (
	"fmt"
	"math/rand/v2"
)

// Table is a generated table. Its definition is valid in PostgreSQL and SQLite alike.
type Table struct {
	Name, Columns string
	// Rows hold ints, strings, bools and nil.
	Rows [][]any
}

// add appends a row whose first column is its number, and returns that.
func (t *Table) add(values ...any) int {
	t.Rows = append(t.Rows, append([]any{len(t.Rows) + 1}, values...))
	return len(t.Rows)
}

// dice is a seeded source of the draws that the generators make.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) pick(options []string) string { return options[d.IntN(len(options))] }

// favour picks the favourite with chance p, and otherwise any option.
func (d dice) favour(favourite string, p float64, options []string) string {
	if d.chance(p) {
		return favourite
	}
	return d.pick(options)
}

// hundredths writes cents, or a percentage as a fraction, with two decimals.
func hundredths(n int) string { return fmt.Sprintf("%d.%02d", n/100, n%100) }
