package semantic

import (
	"regexp"
	"strings"

	"analyst/internal/sqltree"
)

// subquery is a SELECT with its brackets. It is empty outside of any.
type subquery string

var subqueryToken = regexp.MustCompile(`(?i)'(?:[^']|'')*'|` + namePart + `|(\(\s*(?:select|with)\b)|[()]`)

// replaceNamesWithin is replaceNames, and also tells which outermost subquery each name is in.
func replaceNamesWithin(sql string, replace func(name string, within subquery) string) string {
	var replaced strings.Builder
	for rest := WithoutComments(sql); rest != ""; {
		start, end := firstSubquery(rest)
		within := subquery(rest[start:end])
		replaced.WriteString(replaceNames(rest[:start], func(name string) string { return replace(name, "") }))
		replaced.WriteString(replaceNames(string(within), func(name string) string { return replace(name, within) }))
		rest = rest[end:]
	}
	return replaced.String()
}

// firstSubquery gives the end of the SQL twice if there is none.
func firstSubquery(sql string) (start, end int) {
	start, depth := len(sql), 0
	for _, at := range subqueryToken.FindAllStringSubmatchIndex(sql, -1) {
		opensOne := at[2] >= 0
		switch {
		case depth == 0 && opensOne:
			start, depth = at[0], 1
		case depth == 0:
		case sql[at[0]] == '(':
			depth++
		case sql[at[0]] == ')':
			if depth--; depth == 0 {
				return start, at[1]
			}
		}
	}
	return start, len(sql)
}

var nextName = regexp.MustCompile(`^\s+(` + namePart + `)`)

// calls reports whether it has a table of its own by some name: one that stands other than before a dot, with no alias.
func (s subquery) calls(table string) bool {
	for _, at := range sqlToken.FindAllStringSubmatchIndex(string(s), -1) {
		start, end := at[4], at[5]
		if start < 0 {
			continue
		}
		parts, next := anyName.FindAllString(string(s[start:end]), -1), nextName.FindStringSubmatch(string(s[end:]))
		hasAlias := next != nil && (strings.EqualFold(next[1], "as") || !sqltree.IsKeyword(next[1]))
		if strings.EqualFold(unquoted(parts[len(parts)-1]), table) && !hasAlias {
			return true
		}
	}
	return false
}
