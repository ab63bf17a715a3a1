package semantic

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// maxFormulaBytes bounds how deeply a formula can nest.
const maxFormulaBytes = 2000

// formulaFunctions has the number of operands of each.
var formulaFunctions = map[string]int{"abs": 1, "coalesce": 2, "nullif": 2}

var (
	decimal = regexp.MustCompile(`^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?$`)

	errFormula = errors.New("a formula has metrics, numbers, + - * /, brackets, " +
		"abs(x), coalesce(x, y), nullif(x, y) and ago(metric, 1, month)")
)

// ReadFormula makes a metric of a context file's formula. Its inputs are the metrics that it names.
func ReadFormula(metric *Metric, formula string) error {
	var reader formulaReader
	parsed, err := reader.parse(formula)
	if err != nil {
		return err
	}
	if len(reader.inputs) == 0 {
		return errors.New("the formula names no metric")
	}

	metric.Kind, metric.Formula, metric.Inputs = Derived, formula, reader.inputs
	if _, _, isQuotient := parsed.asQuotient(); isQuotient && len(reader.inputs) == 2 {
		metric.Kind = Ratio
	}
	return nil
}

type formulaReader struct{ inputs []Input }

// parse borrows Go's grammar, which is the same for arithmetic. Names get a prefix, so that none is a keyword there.
func (r *formulaReader) parse(formula string) (term, error) {
	if len(formula) > maxFormulaBytes {
		return term{}, fmt.Errorf("the formula is longer than the limit of %d bytes", maxFormulaBytes)
	}
	if strings.Contains(formula, "//") {
		return term{}, errFormula
	}

	prefixed := replaceNames(strings.ToLower(formula), func(name string) string { return "_" + name })
	tree, err := parser.ParseExpr(strings.Join(strings.Fields(prefixed), " "))
	if err != nil {
		return term{}, errFormula
	}
	return r.read(tree)
}

func (r *formulaReader) read(node ast.Expr) (term, error) {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return r.read(node.X)
	case *ast.Ident:
		return r.use(Input{Metric: identifier(node), Alias: identifier(node)}), nil
	case *ast.BasicLit:
		if decimal.MatchString(node.Value) {
			return term{number: node.Value}, nil
		}
	case *ast.UnaryExpr:
		if node.Op == token.SUB {
			return r.apply("-", &ast.BasicLit{Value: "0"}, node.X)
		}
	case *ast.BinaryExpr:
		if slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO}, node.Op) {
			return r.apply(node.Op.String(), node.X, node.Y)
		}
	case *ast.CallExpr:
		function := identifier(node.Fun)
		if function == "ago" {
			return r.readAgo(node.Args)
		}
		if count, known := formulaFunctions[function]; known && count == len(node.Args) {
			return r.apply(function, node.Args...)
		}
	}
	return term{}, errFormula
}

func identifier(node ast.Expr) string {
	if name, ok := node.(*ast.Ident); ok {
		return strings.TrimPrefix(name.Name, "_")
	}
	return ""
}

func (r *formulaReader) apply(operator string, operands ...ast.Expr) (term, error) {
	applied := term{operator: operator}
	for _, operand := range operands {
		read, err := r.read(operand)
		if err != nil {
			return term{}, err
		}
		applied.operands = append(applied.operands, read)
	}
	return applied, nil
}

func (r *formulaReader) readAgo(arguments []ast.Expr) (term, error) {
	if len(arguments) != 3 {
		return term{}, errFormula
	}
	metric := identifier(arguments[0])
	count, isLiteral := arguments[1].(*ast.BasicLit)
	if metric == "" || !isLiteral {
		return term{}, errFormula
	}

	ago, err := ParseSpan(count.Value + " " + identifier(arguments[2]))
	if err != nil {
		return term{}, err
	}
	alias := NameFor(metric + " " + ago.String() + " ago")
	return r.use(Input{Metric: metric, Alias: alias, Offset: Offset{Ago: ago}}), nil
}

func (r *formulaReader) use(input Input) term {
	if !slices.ContainsFunc(r.inputs, func(known Input) bool { return known.Alias == input.Alias }) {
		r.inputs = append(r.inputs, input)
	}
	return term{input: input.Alias}
}
