package userfile

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// yamlTraps come with pasted text, and the parser's own words for them name no cause.
var yamlTraps = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence; delete it"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab; use spaces"},
	{regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{A0}`), "has a no-break space; use a plain one"},
	{regexp.MustCompile(`(?m)^ *(- +|(- +)?\w+: +)"[^"\n\\]*" *[^\s#:,\]}]`), "goes on after its closing quote; put the value in brackets"},
}

// YAMLError words the parser's error on a text, and adds its likely cause.
func YAMLError(text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, trap := range yamlTraps {
		if at := trap.pattern.FindIndex(text); at != nil {
			line := 1 + bytes.Count(text[:at[0]], []byte("\n"))
			return fmt.Errorf("not valid YAML: %s (line %d %s)", message, line, trap.advice)
		}
	}
	return fmt.Errorf("not valid YAML: %s", message)
}
