package sqltree

import "strings"

// Literal writes text as a standard SQL string.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
