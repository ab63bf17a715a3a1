package sqlite

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
)

// tokenPattern matches a comment, a string, a quoted name, a word or any other character, as SQLite would. An
// unclosed quote is left for SQLite to complain of.
var tokenPattern = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'(?:[^']|'')*'|"(?:[^"]|"")*"|` +
	"`(?:[^`]|``)*`|" + `\[[^\]]*\]|[\w\x{80}-\x{10FFFF}]+|.`)

func refuse(reason string) error { return analyst.Errorf(analyst.CodeQueryRefused, "%s", reason) }

func isBlank(token string) bool {
	return strings.TrimSpace(token) == "" || strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
}

// admit returns the one statement in sql, if it starts as a query does. What it may touch is for the
// connection's authorizer to judge.
func admit(sql string) (string, error) {
	if err := analyst.ValidateSQL(sql); err != nil {
		return "", err
	}
	var statement strings.Builder
	first, ended := "", false
	for _, token := range tokenPattern.FindAllString(sql, -1) {
		switch {
		case token == ";":
			ended = first != ""
			continue
		case isBlank(token):
		case ended:
			return "", refuse("send one statement at a time")
		case first == "":
			first = strings.ToUpper(token)
		case len(token) > 1 && token[0] == '"':
			// SQLite takes a misspelt "name" for a string, and goes on with a wrong result. A `name` it never does.
			token = quote("`", unquote(token))
		}
		statement.WriteString(token)
	}
	switch {
	case first == "":
		return "", refuse("there is no statement to run")
	case !slices.Contains([]string{"SELECT", "WITH", "VALUES"}, first):
		return "", refuse("only a query that reads is allowed: SELECT, WITH or VALUES")
	}
	return statement.String(), nil
}

func quote(mark, name string) string { return mark + strings.ReplaceAll(name, mark, mark+mark) + mark }

// unquote returns what a token spells, in whichever of SQLite's four ways it is quoted.
func unquote(token string) string {
	if len(token) < 2 {
		return token
	}
	switch mark, inside := token[:1], token[1:len(token)-1]; mark {
	case "[":
		return inside
	case `"`, "`", "'":
		return strings.ReplaceAll(inside, mark+mark, mark)
	}
	return token
}

// foldCase puts all but a statement's strings into lower case, and its quoted names into standard quotes. Neither
// changes what it means.
func foldCase(sql string) string {
	return tokenPattern.ReplaceAllStringFunc(sql, func(token string) string {
		switch {
		case token[0] == '\'':
			return token
		case len(token) > 1 && (token[0] == '[' || token[0] == '`'):
			token = quote(`"`, unquote(token))
		}
		return strings.ToLower(token)
	})
}

// fingerprint is the same for statements that differ only in spacing, comments and the case of their words.
func fingerprint(sql string) string {
	tokens := tokenPattern.FindAllString(foldCase(sql), -1)
	return strings.Join(slices.DeleteFunc(tokens, func(token string) bool { return isBlank(token) || token == ";" }), " ")
}
