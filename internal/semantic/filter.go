package semantic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"analyst"
	"analyst/internal/warehouse"
)

// likeEscapes leave no character of a value with a meaning in LIKE. A backslash would differ between warehouses.
var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// condition turns a query's filter into SQL, with its values as literals of the dimension's own kind.
func (s scope) condition(syntax warehouse.Syntax, filter analyst.MetricFilter, defaultGrain Grain) (expression, error) {
	f, err := s.field(filter.Dimension, defaultGrain)
	if err != nil {
		return expression{}, err
	}

	kind := s[0].attribute(f.name).kind()
	switch {
	case filter.Op == "contains":
		kind, f.asText = analyst.KindText, true
	case kind == analyst.KindOther && !f.isPeriod():
		kind = ""
	case f.part != "":
		kind = analyst.KindNumber
	case f.custom != "":
		kind = s[0].calendarWith(f.custom).kindOf(f.custom)
	case f.grain != "":
		kind = analyst.KindTimestamp
	}

	literals := make([]string, len(filter.Values))
	for i, raw := range filter.Values {
		text, own, err := readValue(raw)
		if filter.Op == "contains" {
			text = "%" + likeEscapes.Replace(text) + "%"
		}
		if err == nil {
			literals[i], err = literal(syntax, text, cmp.Or(kind, own))
		}
		if err != nil {
			return expression{}, invalid("the filter on %s: %v", filter.Dimension, err)
		}
	}
	condition := compare(f, filter.Op, literals)
	condition.isAsked, condition.edge = len(literals) > 0, edgeOf(f, filter)
	return condition, nil
}

// edgeOf is the start of the first period on the later side of a filter such as "up to 15 March". For others it is zero.
func edgeOf(f field, filter analyst.MetricFilter) time.Time {
	if f.grain == "" || !slices.Contains([]string{"<", "<=", ">", ">="}, filter.Op) {
		return time.Time{}
	}
	text, _, _ := readValue(filter.Values[0]) // Its literal has been made, so it can be read.
	moment, _, _ := parseMoment(text)
	if filter.Op == "<" || filter.Op == ">=" {
		moment = moment.Add(-time.Nanosecond)
	}
	return f.grain.add(f.grain.start(moment), 1)
}

func compare(f field, op string, literals []string) expression {
	before, after := "", " "+strings.ToUpper(op)
	switch op {
	case "is null", "is not null":
	case "in", "not in":
		after += " (" + strings.Join(literals, ", ") + ")"
	case "contains":
		before, after = "lower(", ") LIKE lower("+literals[0]+") ESCAPE '!'"
	default:
		after += " " + literals[0]
	}
	return expression{text: []string{before, after}, fields: []field{f}}
}

// readValue keeps a number's digits as they were written.
func readValue(raw json.RawMessage) (text string, kind analyst.Kind, err error) {
	written := strings.TrimSpace(string(raw))
	switch {
	case written == "true" || written == "false":
		return written, analyst.KindBoolean, nil
	case decimal.MatchString(written):
		return written, analyst.KindNumber, nil
	case written == "null":
		return "", "", invalid(`nothing equals null; use the op "is null" or "is not null"`)
	case json.Unmarshal(raw, &text) != nil:
		return "", "", invalid("a value must be a text, a number or a boolean, not %s", analyst.Clip(written, 40))
	case strings.Contains(text, gap):
		return "", "", invalid("a value must not hold a NUL character")
	}
	return text, analyst.KindText, nil
}

func literal(syntax warehouse.Syntax, text string, kind analyst.Kind) (string, error) {
	switch kind {
	case analyst.KindNumber:
		return numberLiteral(text)
	case analyst.KindBoolean:
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return "", invalid("%q is neither true nor false", analyst.Clip(text, 40))
		}
		return strings.ToUpper(strconv.FormatBool(truth)), nil
	case analyst.KindDate, analyst.KindTimestamp:
		moment, _, err := parseMoment(text)
		return timeLiteral(syntax, moment), err
	}
	return syntax.Text(text), nil
}

// numberLiteral takes true and false too, since MySQL and SQLite keep those as numbers.
func numberLiteral(text string) (string, error) {
	switch {
	case strings.EqualFold(text, "true"):
		return "1", nil
	case strings.EqualFold(text, "false"):
		return "0", nil
	case !decimal.MatchString(text):
		return "", invalid("%q is not a number", analyst.Clip(text, 40))
	}
	return text, nil
}

func timeLiteral(syntax warehouse.Syntax, moment time.Time) string {
	if moment.Equal(Day.start(moment)) {
		return syntax.Date(moment)
	}
	return syntax.Timestamp(moment)
}
