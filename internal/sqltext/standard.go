package sqltext

import (
	"slices"
	"strings"
)

// Slot stands for an argument in the name of a made-up function. What standard SQL cannot say is written as a call
// of one: INTERVAL 3 DAY is "interval ? day"(3). The name survives parsing, and says how to write the call back.
const Slot = "?"

var (
	units = strings.Fields("microsecond millisecond second minute hour day week month quarter year " +
		"year_month day_hour day_minute day_second hour_minute hour_second minute_second")
	// takeUnits have a unit for their first argument, which would be read as a column.
	takeUnits = strings.Fields("timestampdiff timestampadd timediff timeadd datediff dateadd date_trunc date_part")
	// plainNames are keywords only to PostgreSQL.
	plainNames = strings.Fields("user analyse authorization collation concurrently deferrable do freeze initially " +
		"isnull notnull placing returning similar symmetric variadic verbose")
)

// Standard rewrites a statement so that PostgreSQL's parser reads it with the same meaning. What it does not know it
// leaves as it is. Fold gives the name that a quoted one has there. A string keeps its backslashes.
func (ts Tokens) Standard(fold func(name string) string) string {
	var parts []string
	for len(ts) > 0 {
		text, taken := standardizer(fold).first(ts, parts)
		parts, ts = append(parts, text), ts[taken:]
	}
	return strings.Join(parts, " ")
}

type standardizer func(name string) string

// first rewrites what the tokens start with, and says how many that took. Before is what has been written.
func (s standardizer) first(ts Tokens, before []string) (text string, taken int) {
	token, next := ts[0], ts.At(1)
	isAfterDot := len(before) > 0 && before[len(before)-1] == "."
	switch {
	case token.Kind == Group:
		return token.Text + token.Inside.Standard(s) + closers[token.Text], 1
	case token.Kind == QuotedName:
		return Quote(`"`, s(token.Name())), 1
	case token.Kind == String:
		return standardString(token.Text), 1
	case token.Kind == Number && next.Kind == Word && next.Space == "":
		return token.Text + next.Text, 2 // It may be a name, and must not be read as a number with an alias.
	case token.Kind == Word && (isAfterDot || token.Is(plainNames...) || !isASCII(token.Text)):
		return Quote(`"`, strings.ToLower(token.Text)), 1
	case token.Is("_utf8mb4", "_utf8mb3", "_utf8") && next.Kind == String:
		return "", 1
	case token.Is("&&"):
		return "and", 1
	case token.Is("::") && next.Kind == Word:
		return "::" + Quote(`"`, strings.ToLower(next.Text)), 2
	case token.Is("limit") && ts.At(2).Is(","):
		return "limit " + ts.At(3).Text + " offset " + next.Text, min(4, len(ts))
	case ts.StartWith("group", "by"):
		return s.groupBy(ts)
	case token.Is("interval"):
		return s.interval(ts)
	case token.Kind == Word && next.InParentheses():
		if call := s.call(strings.ToLower(token.Text), next.Inside); call != "" {
			return call, 2
		}
	}
	return strings.ToLower(token.Text), 1
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

var escapedQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `''`)

func standardString(text string) string {
	if inside, ok := strings.CutPrefix(text, "$$"); ok {
		return Quote("'", strings.ReplaceAll(strings.TrimSuffix(inside, "$$"), `\`, `\\`))
	}
	if quotedLength(text, false) == len(text) {
		return text // No backslash hides a quote.
	}
	return escapedQuotes.Replace(text)
}

func (s standardizer) groupBy(ts Tokens) (text string, taken int) {
	for end := 2; end < len(ts) && !ts[end].Is(afterFrom...); end++ {
		if ts[end:].StartWith("with", "rollup") {
			return "group by rollup (" + ts[2:end].Standard(s) + ")", end + 2
		}
	}
	return "group by", 2
}

// longestAmount bounds the tokens between INTERVAL and its unit.
const longestAmount = 12

func (s standardizer) interval(ts Tokens) (text string, taken int) {
	for end := 2; end <= longestAmount && !ts.At(end-1).Is(",", "interval"); end++ {
		if ts.At(end).Is(units...) {
			return made("interval ? "+ts[end].Text, ts[1:end].Standard(s)), end + 1
		}
		if ts.At(1).Kind == String {
			return made("interval ?", ts[1].Text), 2
		}
	}
	return `"interval"`, 1
}

// made writes a call of a made-up function.
func made(form string, arguments ...string) string {
	return Quote(`"`, strings.ToLower(form)) + "(" + strings.Join(arguments, ", ") + ")"
}

// call returns nothing if a call needs no rewriting.
func (s standardizer) call(name string, inside Tokens) string {
	arguments, as := inside.Split(","), inside.Index("as")
	argument := func(i int) string { return arguments[i].Standard(s) }
	isOneOf := func(names ...string) bool { return slices.Contains(names, name) }
	switch {
	case name == "cast" && as > 0:
		return "cast(" + inside[:as].Standard(s) + " as " + standardType(inside[as+1:]) + ")"
	case name == "try_cast" && as > 0:
		return made("try_cast(? as"+inside[as+1:].String()+")", inside[:as].Standard(s))
	case isOneOf("if", "iff") && len(arguments) == 3:
		return "case when " + argument(0) + " then " + argument(1) + " else " + argument(2) + " end"
	case name == "count_if":
		return "count(case when " + inside.Standard(s) + " then 1 end)"
	case isOneOf("ifnull", "nvl"):
		return "coalesce(" + inside.Standard(s) + ")"
	case isOneOf("current_date", "current_time", "current_timestamp") && len(inside) == 0:
		return name
	case name == "trim" && inside.Index("from") < 0:
		return made(name, inside.Standard(s))
	case name == "group_concat" && inside.At(len(inside)-2).Is("separator"):
		separator := inside[len(inside)-1].Text
		return Quote(`"`, "group_concat(? separator "+separator+")") + "(" + inside[:len(inside)-2].Standard(s) + ")"
	case isOneOf(takeUnits...) && inside.At(0).Kind == Word && inside.At(1).Is(","):
		return s.callWithUnit(name, inside[0], inside[2:])
	}
	return ""
}

func (s standardizer) callWithUnit(name string, unit Token, rest Tokens) string {
	switch {
	case name == "date_trunc" || name == "date_part":
		return name + "(" + Quote("'", strings.ToLower(unit.Text)) + ", " + rest.Standard(s) + ")"
	case rest.Index(",") < 0:
		return "" // With two arguments, the first is a date.
	}
	return made(name+"("+unit.Text+", ?)", rest.Standard(s))
}

// standardType quotes a type's words, so that the parser does not turn them into a type of its own.
func standardType(ts Tokens) string {
	words, size := ts, ""
	if last := ts.At(len(ts) - 1); last.InParentheses() {
		words, size = ts[:len(ts)-1], "("+last.Inside.String()+")"
	}
	return Quote(`"`, strings.ToLower(strings.TrimSpace(words.String()))) + size
}
