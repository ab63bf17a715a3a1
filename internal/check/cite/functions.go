package cite

import (
	"math"
	"slices"

	"analyst"
)

// aggregates are the functions of many cells. None is called with no numbers.
var aggregates = map[string]func(numbers []float64) float64{
	"sum": total,
	"avg": func(numbers []float64) float64 { return total(numbers) / float64(len(numbers)) },
	"min": slices.Min[[]float64],
	"max": slices.Max[[]float64],
}

func total(numbers []float64) (sum float64) {
	for _, number := range numbers {
		sum += number
	}
	return sum
}

func (e *evaluator) function(name string) float64 {
	switch {
	case name == "abs":
		return math.Abs(e.sum())
	case name == "count":
		return e.count()
	case name == "prev" && e.table != nil:
		return e.oneCell(-1)
	case aggregates[name] == nil:
		e.fail("there is no function %s; there are sum, avg, min, max, count and abs", analyst.Clip(name, 20))
		return 0
	}
	var numbers []float64
	for more := true; more; more = e.take(",") != "" {
		numbers = append(numbers, e.numbersOf(e.reference())...)
	}
	if len(numbers) == 0 {
		e.isMissing = true
		return 0
	}
	return aggregates[name](numbers)
}

func (e *evaluator) count() float64 {
	named := e.reference()
	if e.err != nil {
		return 0
	}
	if named.isAll && !named.result.Truncated {
		return float64(named.result.RowCount)
	}
	e.needWhole(named)
	return float64(len(named.rows))
}

// numbersOf passes over NULLs, as SQL does.
func (e *evaluator) numbersOf(named reference) (numbers []float64) {
	e.needWhole(named)
	if named.column < 0 {
		e.fail("it names no column")
	}
	if e.err != nil {
		return nil
	}
	for _, row := range named.rows {
		cell := named.result.At(row, named.column)
		if number, isNumber := cell.Number(); isNumber {
			numbers = append(numbers, number)
			e.value.Cells = append(e.value.Cells, cell)
		} else if !cell.IsNull() {
			e.fail("%s holds text", cell.Header().Name)
		}
	}
	return numbers
}

func (e *evaluator) needWhole(named reference) {
	if e.err == nil && named.isOpen && !named.result.IsWhole() {
		shown := len(named.result.Rows)
		e.fail("only the first %d rows of %s are at hand, so compute this in SQL", shown, named.result.ID)
	}
}
