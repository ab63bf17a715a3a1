package semantic

import (
	"slices"
	"strconv"
	"strings"
)

// maxNameBytes leaves room for a number within PostgreSQL's 63, past which it cuts a name in silence.
const maxNameBytes = 58

// step is one SELECT of a statement. All its parts are SQL.
type step struct {
	name string
	// groups come first, and values after them.
	groups, values []output
	from           string
	where          []string
	isGrouped      bool
	isDistinct     bool
	// groupKeys has, by a group's SQL, what to group by in its place.
	groupKeys map[string]string
}

type output struct{ sql, name string }

func (s *step) readsSameRows(other *step) bool {
	return s.from == other.from && s.isGrouped == other.isGrouped && s.isDistinct == other.isDistinct &&
		slices.Equal(s.where, other.where) && slices.Equal(s.groups, other.groups)
}

func (s *step) has(name string) bool {
	isNamed := func(o output) bool { return o.name == name }
	return slices.ContainsFunc(s.groups, isNamed) || slices.ContainsFunc(s.values, isNamed)
}

func (s *step) sql() string {
	var columns []string
	for _, o := range slices.Concat(s.groups, s.values) {
		if o.sql == o.name {
			columns = append(columns, o.name)
		} else {
			columns = append(columns, o.sql+" AS "+o.name)
		}
	}

	sql := "SELECT"
	if s.isDistinct {
		sql += " DISTINCT"
	}
	sql += list(columns) + "\nFROM " + s.from
	if len(s.where) > 0 {
		sql += "\nWHERE " + strings.Join(s.where, "\n  AND ")
	}
	if s.isGrouped && len(s.groups) > 0 {
		places := make([]string, len(s.groups))
		for i, group := range s.groups {
			if places[i] = s.groupKeys[group.sql]; places[i] == "" || places[i] == group.sql {
				places[i] = strconv.Itoa(i + 1)
			}
		}
		sql += "\nGROUP BY " + strings.Join(places, ", ")
	}
	return sql
}

// list writes columns on one line if they are short, and otherwise one to a line.
func list(columns []string) string {
	const shortLine = 80
	if line := strings.Join(columns, ", "); len(line) <= shortLine {
		return " " + line
	}
	return "\n  " + strings.Join(columns, ",\n  ")
}

// block indents a SELECT within brackets. A line break within a literal must stay as it is.
func block(sql string) string {
	var indented strings.Builder
	var quote rune
	for _, r := range sql {
		indented.WriteRune(r)
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '\n':
			indented.WriteString("  ")
		}
	}
	return "(\n  " + indented.String() + "\n)"
}

// unusedName numbers a name until it is not taken.
func unusedName(name string, isTaken func(string) bool) string {
	if len(name) > maxNameBytes {
		name = strings.ToValidUTF8(name[:maxNameBytes], "")
	}
	unused := name
	for number := 2; isTaken(unused); number++ {
		unused = name + "_" + strconv.Itoa(number)
	}
	return unused
}
