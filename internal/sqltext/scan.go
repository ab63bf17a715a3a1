package sqltext

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"analyst"
)

// maxDepth bounds the nesting of brackets, and with it the recursion of all that reads tokens.
const maxDepth = 100

// Syntax is how an engine quotes and comments, beyond 'strings', "names", -- and /* */.
type Syntax struct {
	// Backticks quote names too.
	Backticks bool
	// BackslashEscapes says that \' does not end a string.
	BackslashEscapes bool
	// DollarStrings are written $$so$$.
	DollarStrings bool
	// LineComment is a further way to start one.
	LineComment string
	// DashesNeedSpace says that 1--1 is 2.
	DashesNeedSpace bool
	// ActiveComments are the starts of those that the server acts on. They are refused.
	ActiveComments []string
}

// Literal writes text as a string.
func (s Syntax) Literal(text string) string {
	if s.BackslashEscapes {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return Quote("'", text)
}

func refuse(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeQueryRefused, format, args...)
}

func syntaxError(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeQueryFailed, "syntax error: "+format, args...)
}

// Scan returns the tokens of sql. Its error is query_failed for bad syntax, and otherwise query_refused.
func (s Syntax) Scan(sql string) (Tokens, error) {
	reader := scanner{Syntax: s, rest: sql}
	return reader.until("", 0)
}

type scanner struct {
	Syntax
	rest string
}

func (s *scanner) take(bytes int) (text string) {
	text, s.rest = s.rest[:bytes], s.rest[bytes:]
	return text
}

// until reads up to a closing bracket, or to the end if that is empty.
func (s *scanner) until(closer string, depth int) (tokens Tokens, err error) {
	if depth > maxDepth {
		return nil, refuse("the SQL is nested too deeply")
	}
	for {
		token, err := s.next()
		switch {
		case err != nil:
			return nil, err
		case token.Text == closer:
			return tokens, nil
		case token.Text == "":
			return nil, syntaxError("a %s is missing", closer)
		case token.Is(")", "]", "}"):
			return nil, syntaxError("a %s closes nothing", token.Text)
		case token.Kind == Group:
			if token.Inside, err = s.until(closers[token.Text], depth+1); err != nil {
				return nil, err
			}
		}
		tokens = append(tokens, token)
	}
}

var (
	// A number ends where its digits do, since a server reads 1.0INTO as two tokens.
	number = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
	word   = regexp.MustCompile(`^[\pL_$][\pL\pM\pN_$]*`)
	symbol = regexp.MustCompile(`^(?:->>|<=>|->|=>|::|:=|\|\||&&|<=|>=|<>|!=|[-+*/%^&|~!<>=.,;:?@)\]}])`)
)

// next returns a token with no text at the end.
func (s *scanner) next() (token Token, err error) {
	if token.Space, err = s.skipSpace(); err != nil || s.rest == "" {
		return token, err
	}

	var length int
	switch first := s.rest[0]; {
	case first == '\'':
		token.Kind, length = String, quotedLength(s.rest, s.BackslashEscapes)
	case first == '"', first == '`' && s.Backticks:
		token.Kind, length = QuotedName, quotedLength(s.rest, false)
	case s.DollarStrings && strings.HasPrefix(s.rest, "$$"):
		token.Kind, length = String, enclosedLength(s.rest, "$$")
	case closers[s.rest[:1]] != "":
		token.Kind, length = Group, 1
	default:
		return s.unquoted(token)
	}
	if length == 0 {
		return token, syntaxError("the quote is not closed at: %s", analyst.Clip(s.rest, 40))
	}
	token.Text = s.take(length)
	return token, nil
}

func (s *scanner) unquoted(token Token) (Token, error) {
	for _, form := range []struct {
		kind    Kind
		pattern *regexp.Regexp
	}{{Word, word}, {Number, number}, {Symbol, symbol}} {
		text := form.pattern.FindString(s.rest)
		if s.DollarStrings && strings.Contains(text, "$$") {
			return token, refuse("put a name that has $$ in quotes") // The server might see a string start there.
		}
		if text != "" {
			token.Kind, token.Text = form.kind, s.take(len(text))
			return token, nil
		}
	}
	character, _ := utf8.DecodeRuneInString(s.rest)
	return token, syntaxError("%q cannot stand outside quotes", character)
}

// quotedLength is that of the quoted text at the start, or 0 if it is not closed.
func quotedLength(text string, backslashEscapes bool) int {
	mark := text[0]
	for i := 1; i < len(text); i++ {
		isDoubled := text[i] == mark && i+1 < len(text) && text[i+1] == mark
		if isDoubled || backslashEscapes && text[i] == '\\' {
			i++
		} else if text[i] == mark {
			return i + 1
		}
	}
	return 0
}

// enclosedLength is that of a text which two characters open, or 0 if it is not closed.
func enclosedLength(text, closer string) int {
	inside, _, closed := strings.Cut(text[2:], closer)
	if !closed {
		return 0
	}
	return 2 + len(inside) + len(closer)
}

// skipSpace keeps line breaks, so that the line of a server's complaint is the author's.
func (s *scanner) skipSpace() (string, error) {
	var space strings.Builder
	for s.rest != "" {
		character, size := utf8.DecodeRuneInString(s.rest)
		switch {
		case character == '\n':
			space.WriteString(s.take(size))
		case unicode.IsSpace(character), character == '\uFEFF':
			s.take(size)
			space.WriteByte(' ')
		case s.startsLineComment():
			line, _, _ := strings.Cut(s.rest, "\n")
			s.take(len(line))
		case strings.HasPrefix(s.rest, "/*"):
			comment, err := s.takeComment()
			if err != nil {
				return "", err
			}
			space.WriteString(" " + strings.Repeat("\n", strings.Count(comment, "\n")))
		default:
			return space.String(), nil
		}
	}
	return space.String(), nil
}

func (s *scanner) startsLineComment() bool {
	if after, ok := strings.CutPrefix(s.rest, "--"); ok {
		return !s.DashesNeedSpace || after == "" || after[0] <= ' '
	}
	return s.LineComment != "" && strings.HasPrefix(s.rest, s.LineComment)
}

func (s *scanner) takeComment() (string, error) {
	for _, start := range s.ActiveComments {
		if strings.HasPrefix(s.rest, start) {
			return "", refuse("a comment that starts with %s is an instruction to the server; leave it out", start)
		}
	}
	length := enclosedLength(s.rest, "*/")
	if length == 0 {
		return "", syntaxError("a comment is not closed")
	}
	return s.take(length), nil
}
