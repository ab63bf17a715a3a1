package semantic

import (
	"regexp"
	"strings"
)

const (
	namePart = `(?:[\pL_][\pL\pN_$]*|"(?:[^"]|"")+"|` + "`[^`]+`)"
	// separator stands between the entities of a path, a dimension and its grain.
	separator = "__"
)

var (
	// sqlToken matches what must be told apart to find names: comments, strings, numbers, and names with their dots.
	sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|\d[\pL\pN_.]*|` +
		`(::\s*)?(` + namePart + `(?:\.` + namePart + `)*)(\s*\()?`)
	oneName  = regexp.MustCompile(`^` + namePart + `$`)
	anyName  = regexp.MustCompile(namePart)
	oneValue = regexp.MustCompile(`^(?:` + namePart + `|\d+(?:\.\d+)?)$`)
)

// replaceNames rewrites the names in some SQL, other than those of functions and types. It drops comments, which
// would swallow what follows them once the SQL is part of a line.
func replaceNames(sql string, replace func(name string) string) string {
	return sqlToken.ReplaceAllStringFunc(sql, func(token string) string {
		if strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") {
			return " "
		}
		match := sqlToken.FindStringSubmatch(token)
		if match[2] == "" || match[1] != "" || match[3] != "" {
			return token
		}
		return replace(token)
	})
}

// WithoutComments makes SQL safe to have more after it on its line.
func WithoutComments(sql string) string {
	return strings.TrimSpace(replaceNames(sql, func(name string) string { return name }))
}

// unquoted is a name as it is spelt.
func unquoted(name string) string {
	return strings.ReplaceAll(strings.Trim(name, "\"`"), `""`, `"`)
}

// bracketed makes an expression safe to stand beside an operator.
func bracketed(sql string) string {
	if oneValue.MatchString(sql) || isEnclosed(sql) {
		return sql
	}
	return "(" + sql + ")"
}

// isEnclosed reports whether an expression is one call, or is in brackets as a whole.
func isEnclosed(sql string) bool {
	function, _, found := strings.Cut(sql, "(")
	if !found || function != "" && !oneName.MatchString(function) || strings.EqualFold(function, "not") {
		return false
	}

	depth, quote := 0, rune(0)
	for i, r := range sql[len(function):] {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '(':
			depth++
		case r == ')':
			depth--
			if depth == 0 {
				return len(function)+i == len(sql)-1
			}
		}
	}
	return false
}

var (
	wordStart = regexp.MustCompile(`(\p{Ll}|\d)(\p{Lu})`)
	nonWord   = regexp.MustCompile(`[^\pL\pN]+`)
)

// NameFor turns the name of a table or a column into one that a metric query can use: InvoiceDate into invoice_date.
func NameFor(name string) string {
	name = wordStart.ReplaceAllString(name, "${1}_$2")
	return strings.Trim(nonWord.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

// Singular guesses the name of one row from that of an English table.
func Singular(name string) string {
	for _, ending := range [][2]string{
		{"ss", "ss"}, {"us", "us"}, {"is", "is"}, {"ies", "y"},
		{"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"s", ""},
	} {
		if stem, found := strings.CutSuffix(name, ending[0]); found && stem != "" {
			return stem + ending[1]
		}
	}
	return name
}
