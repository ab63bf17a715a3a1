package semantic

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"analyst/internal/warehouse"
)

// term is a parsed formula: an input, a number, or an operator or function with its operands.
type term struct {
	input    string
	number   string
	operator string
	operands []term
}

// sql divides in fractions, and gives NULL for a division by zero.
func (t term) sql(syntax warehouse.Syntax, inputs map[string]string) string {
	if t.operator == "" {
		return t.number + inputs[t.input]
	}

	operands := make([]string, len(t.operands))
	for i, operand := range t.operands {
		operands[i] = operand.sql(syntax, inputs)
	}
	switch {
	case t.operator == "/":
		return syntax.ToFraction(bracketed(operands[0])) + " / nullif(" + operands[1] + ", 0)"
	case formulaFunctions[t.operator] > 0:
		return t.operator + "(" + strings.Join(operands, ", ") + ")"
	}
	return bracketed(operands[0]) + " " + t.operator + " " + bracketed(operands[1])
}

// value takes NaN for NULL.
func (t term) value(inputs map[string]float64) float64 {
	if t.input != "" {
		return inputs[t.input]
	}
	if t.operator == "" {
		number, _ := strconv.ParseFloat(t.number, 64) // It has been matched as a decimal.
		return number
	}

	a, b := t.operands[0].value(inputs), t.operands[len(t.operands)-1].value(inputs)
	switch {
	case t.operator == "+":
		return a + b
	case t.operator == "-":
		return a - b
	case t.operator == "*":
		return a * b
	case t.operator == "/" && b != 0:
		return a / b
	case t.operator == "abs":
		return math.Abs(a)
	case t.operator == "coalesce" && math.IsNaN(a):
		return b
	case t.operator == "coalesce", t.operator == "nullif" && a != b:
		return a
	}
	return math.NaN()
}

func (t term) isConstant() bool {
	return t.input == "" && !slices.ContainsFunc(t.operands, func(operand term) bool { return !operand.isConstant() })
}

// isLinear holds if it only adds up multiples of its inputs, so that it adds up over segments if they do.
func (t term) isLinear() bool {
	switch t.operator {
	case "":
		return t.input != ""
	case "+", "-":
		return t.operands[0].isLinear() && t.operands[1].isLinear()
	case "*":
		return t.operands[0].isLinear() && t.operands[1].isConstant() || t.operands[0].isConstant() && t.operands[1].isLinear()
	case "/":
		return t.operands[0].isLinear() && t.operands[1].isConstant()
	case "coalesce", "nullif":
		return t.operands[0].isLinear() && t.operands[1].number == "0"
	}
	return false
}

// asQuotient finds a linear numerator and denominator, as in 100 * (revenue - cost) / revenue.
func (t term) asQuotient() (numerator, denominator term, ok bool) {
	if t.operator == "/" && t.operands[0].isLinear() && t.operands[1].isLinear() {
		return t.operands[0], t.operands[1], true
	}
	for side := range t.operands {
		if t.operator == "*" && t.operands[side].isConstant() {
			numerator, denominator, ok = t.operands[1-side].asQuotient()
			return term{operator: "*", operands: []term{t.operands[side], numerator}}, denominator, ok
		}
	}
	return term{}, term{}, false
}
