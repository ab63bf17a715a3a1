package cite

import (
	"fmt"
	"regexp"
	"strings"

	"analyst"
)

// reader takes the tokens of one piece of notation. After a mistake it reads nothing more, and keeps the first.
type reader struct {
	rest string
	err  error
}

var (
	namePattern   = regexp.MustCompile(`^[\pL_][\pL\pN_]*`)
	numberPattern = regexp.MustCompile(`^\d+(\.\d+)?([eE]\d\d?)?`)
	quotedPattern = regexp.MustCompile("^(?:\"[^\"]*\"|'[^']*'|`[^`]*`|“[^”]*”)")
)

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	r.rest = ""
}

func (r *reader) isDone() bool {
	r.rest = strings.TrimSpace(r.rest)
	return r.rest == ""
}

// take reads the first of some signs that comes next, and returns it or "".
func (r *reader) take(signs ...string) string {
	r.rest = strings.TrimSpace(r.rest)
	for _, sign := range signs {
		if rest, found := strings.CutPrefix(r.rest, sign); found {
			r.rest = rest
			return sign
		}
	}
	return ""
}

func (r *reader) expect(sign string) {
	if r.take(sign) == "" {
		r.fail("%q is missing", sign)
	}
}

func (r *reader) expectEnd() {
	if !r.isDone() {
		r.fail("%q is not understood", analyst.Clip(r.rest, 20))
	}
}

func (r *reader) match(pattern *regexp.Regexp) string {
	r.rest = strings.TrimSpace(r.rest)
	found := pattern.FindString(r.rest)
	r.rest = r.rest[len(found):]
	return found
}

func (r *reader) quoted() (string, bool) {
	characters := []rune(r.match(quotedPattern))
	if len(characters) == 0 {
		return "", false
	}
	return string(characters[1 : len(characters)-1]), true
}

// quotedOr reads text in quotes, or else what a pattern matches.
func (r *reader) quotedOr(pattern *regexp.Regexp) string {
	if text, ok := r.quoted(); ok {
		return text
	}
	return strings.TrimSpace(r.match(pattern))
}

// splitOutside cuts text at each sign that is not within double quotes or brackets.
func splitOutside(text string, sign byte) (parts []string) {
	start, depth, isQuoted := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == sign && depth == 0:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}
