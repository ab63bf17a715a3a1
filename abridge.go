package analyst

import (
	"iter"
	"slices"
	"strings"
)

// CellBytes is the memory that a cell takes beside its text.
const CellBytes = 32

const (
	// maxHeldBytes bounds the rows of a query that are held in memory. All that a model is shown of them fits.
	maxHeldBytes = 320 << 10
	// An abridged query's cells share heldTextBytes, but each may keep leastHeldCell, which is more than any check reads.
	heldTextBytes = 64 << 10
	leastHeldCell = 512
)

// IsAbridged reports whether Rows lack something of the shown rows that are stored.
func (q *Query) IsAbridged() bool { return q.AbridgedFrom > 0 }

// Abridge drops the kept rows, and cuts the shown ones down if they are large. It changes no row in place.
func (q *Query) Abridge() {
	q.Kept = nil
	cells, text := measure(q.Rows...)
	if cells*CellBytes+text <= maxHeldBytes {
		return
	}
	cellLimit := max(leastHeldCell, heldTextBytes/cells)
	var held []Row
	room := maxHeldBytes
	for _, row := range q.Rows {
		clipped := make(Row, len(row))
		for i, cell := range row {
			if cell != nil {
				clipped[i] = new(strings.Clone(Clip(*cell, cellLimit))) // A clone lets go of the whole.
			}
		}
		rowCells, rowText := measure(clipped)
		room -= rowCells*CellBytes + rowText
		if room < 0 && len(held) > 0 {
			break
		}
		held = append(held, clipped)
	}
	q.Rows, q.AbridgedFrom = held, max(1, text)
}

func measure(rows ...Row) (cells, textBytes int) {
	for _, row := range rows {
		cells += len(row)
		for _, cell := range row {
			if cell != nil {
				textBytes += len(*cell)
			}
		}
	}
	return cells, textBytes
}

// RowSource lends the shown rows of an abridged query, whole, for as long as use runs.
type RowSource func(queryID string, use func(iter.Seq[Row]) error) error

// UseRows lends a query's shown rows. It asks the source only if they are abridged, and if there is one.
func (source RowSource) UseRows(query Query, use func(iter.Seq[Row]) error) error {
	if source == nil || !query.IsAbridged() {
		return use(slices.Values(query.Rows))
	}
	return source(query.ID, use)
}
