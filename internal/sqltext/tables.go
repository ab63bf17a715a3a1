package sqltext

import (
	"slices"
	"strings"
)

// afterFrom are the words that end a FROM clause.
var afterFrom = strings.Fields("where group having qualify window order limit union intersect except minus select")

// Tables returns the dotted names of the tables that a query reads, with the dots left out. A WITH query is no table.
func (ts Tokens) Tables() []Tokens {
	var finder tableFinder
	finder.query(ts, nil)
	return finder.tables
}

type tableFinder struct{ tables []Tokens }

// query reads what may be one, and the groups within it. Without RECURSIVE, a WITH query sees only those before it.
func (f *tableFinder) query(tokens Tokens, withNames []string) {
	named, body, ok := cutWith(tokens)
	if !ok {
		body = tokens
	}
	for _, with := range named {
		earlier := withNames
		withNames = append(slices.Clip(withNames), strings.ToLower(with.name.Name()))
		if tokens.At(1).Is("recursive") {
			earlier = withNames
		}
		f.query(with.query, earlier)
	}
	f.clauses(body, withNames, false)
}

// clauses starts inFrom within the brackets around a join.
func (f *tableFinder) clauses(tokens Tokens, withNames []string, inFrom bool) {
	selects, wantsTable := false, inFrom
	for i, token := range tokens {
		isTable := wantsTable
		wantsTable = false
		switch {
		case isTable && token.InParentheses() && !token.Inside.At(0).Is("select", "with", "values", "table"):
			f.clauses(token.Inside, withNames, true)
		case token.Kind == Group:
			f.query(token.Inside, withNames)
		case tokens.At(i - 1).Is("."): // After a dot, a keyword is a name.
		case token.Is("from"): // It also stands in EXTRACT(… FROM …) and IS DISTINCT FROM.
			wantsTable = selects && !tokens.At(i-1).Is("distinct")
			inFrom = inFrom || wantsTable
		case token.Is("join", "straight_join", ","):
			wantsTable = inFrom
		case token.Is("table"):
			wantsTable = !tokens.At(i + 1).InParentheses()
		case token.Is(afterFrom...):
			selects, inFrom = selects || token.Is("select"), false
		case isTable:
			f.add(tokens[i:], withNames)
		}
	}
}

func (f *tableFinder) add(tokens Tokens, withNames []string) {
	name, rest := Tokens{tokens[0]}, tokens[1:]
	for rest.StartWith(".") && rest.At(1).IsName() {
		name, rest = append(name, rest[1]), rest[2:]
	}
	isCall := rest.At(0).InParentheses()
	isOwn := name[0].Is("lateral", "values", "dual") || slices.Contains(withNames, strings.ToLower(name[0].Name()))
	if name[0].IsName() && !isCall && (len(name) > 1 || !isOwn) {
		f.tables = append(f.tables, name)
	}
}
