package guard

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst/internal/sqltree"
)

// Syntax is a way to call a function.
type Syntax string

// PostgreSQL reads x.f as f(x) when x has no field f, so every field may be a call.
const (
	AsFunction Syntax = "function"
	AsField    Syntax = "field"
	AsOperator Syntax = "operator"
)

// Call is a name in a statement that may run a function.
type Call struct {
	sqltree.Name
	Syntax Syntax
}

func (s *Statement) noteCalls(node proto.Message) {
	switch node := node.(type) {
	case *pg.FuncCall:
		s.noteCall(AsFunction, node.GetFuncname())
	case *pg.ColumnRef:
		if fields := node.GetFields(); len(fields) > 1 {
			s.noteCall(AsField, fields[len(fields)-1:])
		}
	case *pg.A_Indirection:
		for _, field := range node.GetIndirection() {
			s.noteCall(AsField, []*pg.Node{field})
		}
	case *pg.A_Expr:
		s.noteCall(AsOperator, node.GetName())
	case *pg.SubLink:
		s.noteCall(AsOperator, node.GetOperName())
	case *pg.SortBy:
		s.noteCall(AsOperator, node.GetUseOp())
	}
}

func (s *Statement) noteCall(syntax Syntax, parts []*pg.Node) {
	call := Call{Name: sqltree.Name{Name: sqltree.LastName(parts)}, Syntax: syntax}
	if len(parts) > 1 {
		call.Schema = sqltree.LastName(parts[:len(parts)-1])
	}
	if call.Name.Name != "" && !slices.Contains(s.Calls, call) {
		s.Calls = append(s.Calls, call)
	}
}

// Function is one that a call may reach, as the warehouse's catalog describes it.
type Function struct {
	Name     string
	Volatile bool
	// Own is set for SQL and PL/pgSQL that came with neither PostgreSQL nor an extension. Such functions are volatile
	// unless their author says otherwise, and the read-only transaction stops those that do write.
	Own bool
}

var harmless = []string{
	"random", "random_normal", "array_sample", "array_shuffle", "clock_timestamp", "timeofday",
	"gen_random_uuid", "uuidv4", "uuidv7",
	"time_bucket_gapfill", "locf", "interpolate", "approximate_row_count", // TimescaleDB's
}

// prying functions run SQL text, read a table by its name or show activity, yet are not marked volatile.
var prying = regexp.MustCompile(`^((query|cursor|table|schema|database)_to_xml.*|ts_stat|crosstab\d?|connectby|xpath_table|` +
	`dblink.*|pg_stat_.*|pg_cursor|pg_prepared_.*|pg_get_replication_slots|pg_get_userbyid|pg_config|pg_control_.*)$`)

// Judge refuses a statement that may reach a function with effects, or one that sees around the guard.
func Judge(functions []Function) error {
	for _, f := range functions {
		switch {
		case f.Own:
		case prying.MatchString(f.Name):
			return refuse("the function %s runs SQL of its own or shows the server's activity, and is not allowed", f.Name)
		case f.Volatile && !slices.Contains(harmless, f.Name):
			return refuse("the function %s can do more than read, and is not allowed", f.Name)
		}
	}
	return nil
}
