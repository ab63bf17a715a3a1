package duckdb

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/sqltext"
)

const onlyTables = "only reading the warehouse's tables is allowed"

var lexer = sqltext.Syntax{Backticks: true, DollarStrings: true}

func refuse(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeQueryRefused, format, args...)
}

// admit returns the one statement in sql, with no comments, if it starts as a query does. DuckDB would run every
// statement in a string. What this one does is for judge to say, by DuckDB's own parse of it.
func admit(sql string) (string, error) {
	statement, err := lexer.OneStatement(sql)
	if err != nil {
		return "", err
	}

	first := statement[0]
	for first.InParentheses() {
		first = first.Inside.At(0)
	}
	if !first.Is("select", "with", "from", "values", "table", "pivot", "unpivot", "describe", "summarize") {
		return "", errNotAQuery
	}
	return statement.String(), nil
}

var errNotAQuery = refuse("only a query that reads is allowed: SELECT, WITH, FROM or VALUES")

var (
	// tableFunctions compute rows or describe tables. The others read files, run SQL text or change settings.
	tableFunctions = strings.Fields("range generate_series unnest repeat json_each json_tree " +
		"duckdb_tables duckdb_views duckdb_columns duckdb_constraints duckdb_schemas duckdb_types duckdb_functions " +
		"duckdb_keywords pragma_table_info pg_timezone_names")
	// activeFunctions do more than compute.
	activeFunctions = strings.Fields("nextval setval setseed write_log sleep_ms current_setting getenv " +
		"json_serialize_plan")
	queryNodes = strings.Fields("SELECT_NODE SET_OPERATION_NODE RECURSIVE_CTE_NODE CTE_NODE")
)

// reference is a table as a statement names it.
type reference struct{ schema, name string }

// parse has a child read a statement, which runs nothing of it, and returns the tables that it names.
func parse(ctx context.Context, child *sandbox.Child, statement string) ([]reference, error) {
	sql := "SELECT json_serialize_sql(" + literal(statement) + ", skip_null := true, skip_empty := true)"
	rows, err := fetch(ctx, child, sql)
	if err != nil {
		return nil, err
	}
	return judge(statement, rows[0][0])
}

func judge(statement, encodedTree string) ([]reference, error) {
	var parsed struct {
		Error      bool   `json:"error"`
		Type       string `json:"error_type"`
		Message    string `json:"error_message"`
		Statements []any  `json:"statements"`
	}
	switch err := json.Unmarshal([]byte(encodedTree), &parsed); {
	case err != nil:
		return nil, refuse("the SQL is nested too deeply")
	case parsed.Type == "parser":
		return nil, analyst.Errorf(analyst.CodeQueryFailed, "%s", analyst.Clip(parsed.Message, analyst.MaxNoteBytes))
	case parsed.Error && strings.Contains(strings.ToLower(statement), "pivot"):
		return nil, refuse("%v. A PIVOT must list its values: ON region IN ('North', 'South')", errNotAQuery)
	case parsed.Error, len(parsed.Statements) != 1:
		return nil, errNotAQuery
	}
	var tree treeWalker
	tree.walk(parsed.Statements[0], nil)
	return tree.tables, tree.refusal
}

type treeWalker struct {
	tables  []reference
	refusal error
}

func (t *treeWalker) walk(value any, withNames []string) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			t.walk(item, withNames)
		}
	}
	node, _ := value.(map[string]any)
	if node["type"] == "RECURSIVE_CTE_NODE" {
		withNames = append(slices.Clip(withNames), textAt(node, "cte_name"))
	}
	// A WITH query sees those before it, and the rest of the statement sees them all.
	named, _ := node["cte_map"].(map[string]any)
	queries, _ := named["map"].([]any)
	for _, query := range queries {
		t.walk(query, withNames)
		withNames = append(slices.Clip(withNames), textAt(query, "key"))
	}

	t.visit(node, withNames)
	for key, child := range node {
		if key != "cte_map" {
			t.walk(child, withNames)
		}
	}
}

// textAt is in lower case.
func textAt(node any, key string) string {
	object, _ := node.(map[string]any)
	text, _ := object[key].(string)
	return strings.ToLower(text)
}

func (t *treeWalker) visit(node map[string]any, withNames []string) {
	switch kind, _ := node["type"].(string); {
	case strings.HasSuffix(kind, "_NODE") && !slices.Contains(queryNodes, kind):
		t.refusal = errNotAQuery
	case kind == "TABLE_FUNCTION":
		if name := textAt(node["function"], "function_name"); !slices.Contains(tableFunctions, name) {
			t.refusal = refuse("%s, so %s is not; a data file is a table already", onlyTables, name)
		}
	case kind == "BASE_TABLE":
		named := reference{textAt(node, "schema_name"), textAt(node, "table_name")}
		if named.schema != "" || !slices.Contains(withNames, named.name) {
			t.tables = append(t.tables, named)
		}
	case slices.Contains(activeFunctions, textAt(node, "function_name")):
		t.refusal = refuse("the function %s is not allowed, since it does more than compute from tables",
			node["function_name"])
	}
}
