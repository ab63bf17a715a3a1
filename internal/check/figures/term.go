package figures

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// term is a value that follows from the evidence.
type term struct {
	value float64
	// formula is written only for the term that is taken.
	formula func() string
	queryID string
}

func constant(value float64) term {
	return term{value: value, formula: func() string { return plainNumber(value) }}
}

// combine writes its format with the formulas of a and b.
func combine(a, b term, value float64, format string) term {
	formula := func() string { return fmt.Sprintf(format, a.operand(), b.operand()) }
	return term{value, formula, cmp.Or(a.queryID, b.queryID)}
}

func (t term) operand() string {
	formula := t.formula()
	if strings.Contains(formula, " − ") || strings.Contains(formula, " / ") || strings.Contains(formula, " + ") {
		return "(" + formula + ")"
	}
	return formula
}

func (t term) plus(other term) term { return combine(t, other, t.value+other.value, "%s + %s") }

func (t term) minus(other term) term { return combine(t, other, t.value-other.value, "%s − %s") }

func (t term) over(other term) term { return combine(t, other, t.value/other.value, "%s / %s") }

func (t term) growthOn(base term) term {
	return combine(t, base, t.value/base.value-1, "%s / %s − 1")
}

func plainNumber(value float64) string {
	const digits = 12
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
