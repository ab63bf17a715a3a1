package semantic

import (
	"regexp"
	"strings"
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

// mentions reports whether a name stands in it other than before a dot, as a table or an alias does in FROM.
func (s subquery) mentions(table string) (found bool) {
	replaceNames(string(s), func(name string) string {
		parts := anyName.FindAllString(name, -1)
		found = found || strings.EqualFold(unquoted(parts[len(parts)-1]), table)
		return name
	})
	return found
}
