package sqltree

import (
	"fmt"
	"strings"

	"analyst"
)

// Place describes an error's position, which PostgreSQL counts in characters from 1. It is empty if there is none.
func Place(sql string, position int) string {
	characters := []rune(sql)
	if position < 1 || position > len(characters) {
		return ""
	}
	line := strings.Count(string(characters[:position-1]), "\n") + 1
	rest, _, _ := strings.Cut(string(characters[position-1:]), "\n")
	return fmt.Sprintf(" (line %d, at: %s)", line, analyst.Clip(strings.TrimSpace(rest), 40))
}
