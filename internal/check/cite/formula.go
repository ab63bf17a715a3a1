package cite

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"analyst"
	"analyst/internal/check/results"
	"analyst/internal/effort"
)

// Value is what a citation comes to.
type Value struct {
	Number float64
	// Cells are those that it was read or computed from.
	Cells []results.Cell
	// Result is the first that it names. A formula over the user's own numbers has none.
	Result *results.Result
	// Formula is as it was written, and empty for one plain cell.
	Formula string
	// IsText is set for one cell that holds no number.
	IsText bool
	// Typed are the formula's own numbers, other than those which only change a unit.
	Typed []float64
	// Divides and TimesHundred tell a ratio from a percentage.
	Divides, TimesHundred bool
}

// errNoValue is for NULL, a division by zero and the row before the first. A table shows these as a dash.
var errNoValue = errors.New("it has no value")

// scope is what the names in a formula mean.
type scope struct {
	set    results.Set
	effort *effort.Meter
	// In a table, a bare name is a column of its result: in the present row, or within a function, in all rows.
	table     *results.Result
	tableRows []int
	place     int
	// isRange is set if the table's rows were chosen by number.
	isRange bool
}

// evaluator computes a formula while it reads it:
//
//	sum       = product {("+" | "-") product}
//	product   = factor {("*" | "/") factor}
//	factor    = number | "-" factor | "(" sum ")" | function "(" reference {"," reference} ")" | reference
//	reference = query "." column ["[" rows "]"]
type evaluator struct {
	reader
	scope
	value     Value
	isPlain   bool
	isMissing bool
	// isScaling is set within a factor that multiplies or divides what stands before it.
	isScaling bool
}

func (s scope) evaluate(formula string) (Value, error) {
	e := &evaluator{reader: reader{rest: formula}, scope: s, isPlain: true}
	e.value.Number = e.sum()
	e.expectEnd()
	switch {
	case e.err != nil:
		return Value{}, e.err
	case e.value.Result == nil && (len(e.value.Typed) == 0 || e.isPlain):
		return Value{}, errors.New("it names no cell")
	case e.isMissing || math.IsNaN(e.value.Number) || math.IsInf(e.value.Number, 0):
		return Value{}, errNoValue
	case e.value.IsText && !e.isPlain:
		return Value{}, errors.New("it computes with text")
	case !e.isPlain:
		e.value.Formula = analyst.OneLine(formula)
	}
	return e.value, nil
}

func (e *evaluator) operator(signs ...string) string {
	sign := e.take(signs...)
	e.isPlain = e.isPlain && sign == ""
	return sign
}

func (e *evaluator) sum() float64 {
	total := e.product()
	for {
		switch e.operator("+", "-", "−") {
		case "":
			return total
		case "+":
			total += e.product()
		default:
			total -= e.product()
		}
	}
}

func (e *evaluator) product() float64 {
	total := e.factor()
	for {
		switch e.operator("*", "×", "/", "÷") {
		case "":
			return total
		case "*", "×":
			total *= e.scale()
		default:
			e.value.Divides = true
			total /= e.scale()
		}
	}
}

func (e *evaluator) scale() float64 {
	defer func(was bool) { e.isScaling = was }(e.isScaling)
	e.isScaling = true
	return e.factor()
}

var functionName = regexp.MustCompile(`^[A-Za-z]+\(`)

func (e *evaluator) factor() float64 {
	if e.operator("-", "−") != "" {
		return -e.factor()
	}
	if e.take("(") != "" {
		defer e.expect(")")
		return e.sum()
	}
	if digits := e.match(numberPattern); digits != "" {
		return e.constant(digits)
	}
	if name := e.match(functionName); name != "" {
		e.isPlain = false
		defer e.expect(")")
		return e.function(strings.ToLower(strings.TrimSuffix(name, "(")))
	}
	return e.oneCell(0)
}

func (e *evaluator) constant(digits string) float64 {
	number, _ := strconv.ParseFloat(digits, 64) // The pattern allows no other.
	e.value.TimesHundred = e.value.TimesHundred || number == 100
	// 1000 changes a unit in "x / 1000", but is a target in "1000 - x".
	changesUnit := e.isScaling && results.IsUnit(number)
	if !results.IsSmallCount(number) && !changesUnit {
		e.value.Typed = append(e.value.Typed, number)
	}
	return number
}

// oneCell reads a reference that must mean one row. In a table that is the present row, moved by an offset.
func (e *evaluator) oneCell(offset int) float64 {
	named := e.reference()
	if named.isBare {
		row, found := e.rowAt(offset)
		if !found {
			e.isMissing = true
			return 0
		}
		named.rows = []int{row}
	}
	if e.err != nil {
		return 0
	}
	if len(named.rows) != 1 || named.column < 0 {
		e.fail("it means %d rows, not one cell: name a column and a row, or use sum()", len(named.rows))
		return 0
	}
	cell := named.result.At(named.rows[0], named.column)
	number, isNumber := cell.Number()
	e.value.Cells = append(e.value.Cells, cell)
	e.isMissing = e.isMissing || cell.IsNull()
	e.value.IsText = e.value.IsText || !isNumber
	return number
}

// rowAt looks above the first row of a table too, if that shows an unbroken stretch of its result.
func (s scope) rowAt(offset int) (row int, found bool) {
	if s.place+offset >= 0 {
		return s.tableRows[s.place+offset], true
	}
	first, last := s.tableRows[0], s.tableRows[len(s.tableRows)-1]
	isUnbroken := s.isRange && last-first+1 == len(s.tableRows)
	return first + offset, isUnbroken && first+offset >= 0
}

// reference is some rows of one column, or of none for count(q1).
type reference struct {
	result *results.Result
	column int
	rows   []int
	// isAll is set if no rows are named, and isBare if moreover the column is a table's own.
	isAll, isBare bool
	// isOpen is set unless the rows are named by number, since more of them may lie beyond those shown.
	isOpen bool
}

var queryID = regexp.MustCompile(`^[qQ]\d+\b`)

func (e *evaluator) reference() reference {
	named := reference{result: e.table, column: -1}
	isOwn := e.table != nil && !e.namesQuery()
	if !isOwn {
		id := e.match(queryID)
		if named.result = e.set.Named(id); named.result == nil {
			e.fail("%q is no result of this session", cmp.Or(id, analyst.Clip(e.rest, 20)))
			return reference{}
		}
	}
	e.value.Result = cmp.Or(e.value.Result, named.result)
	if isOwn || e.take(".") != "" {
		named.column = readColumn(&e.reader, named.result)
	}
	if !e.effort.Spend(len(named.result.Rows) * (1 + len(e.rest)/bytesPerCondition)) {
		e.fail("the answer computes too much")
	}
	if e.take("[") == "" {
		named.rows = named.result.AllRows()
		named.isAll, named.isBare, named.isOpen = true, isOwn, true
		return named
	}
	named.isOpen = !rowNumbers.MatchString(strings.TrimSpace(e.rest))
	named.rows = readRows(&e.reader, named.result)
	if named.column < 0 && e.take(".") != "" {
		named.column = readColumn(&e.reader, named.result) // q1[2].revenue
	}
	return named
}

// bytesPerCondition is about the least that one takes, by which the effort of choosing rows is judged.
const bytesPerCondition = 8

// namesQuery tells q1.revenue from a table's own column q1, as of a first quarter.
func (e *evaluator) namesQuery() bool {
	rest := strings.TrimSpace(e.rest)
	id := queryID.FindString(rest)
	return id != "" && (strings.HasPrefix(rest[len(id):], ".") || e.table.ColumnNamed(id) < 0)
}
