package sqltext

import (
	"path"
	"slices"
	"strings"

	"analyst"
)

// Guard admits one query that only reads. Its names are in lower case, and a * in one stands for any letters.
type Guard struct {
	Syntax
	// Phrases are refused outside quotes. Their words and symbols are parted by spaces.
	Phrases []Phrase
	// Functions are refused where they are called, Schemas before a dot, and Names anywhere.
	Functions, Schemas, Names []string
	// TableFunctions, if set, are the only ones that may stand in TABLE(…), where others run SQL text.
	TableFunctions []string
}

// Phrase is something to refuse, with the words that follow it in the refusal.
type Phrase struct{ Text, Why string }

// Admit returns the one query in sql, without its comments and its semicolon. It is that which must be run: the
// server then cannot disagree about where a comment ends.
func (g *Guard) Admit(sql string) (Tokens, error) {
	statement, err := g.OneStatement(sql)
	if err != nil {
		return nil, err
	}
	if !isQuery(statement) {
		return nil, refuse("only a query that reads is allowed: SELECT, WITH, VALUES or TABLE")
	}
	if err := g.judge(statement); err != nil {
		return nil, err
	}
	return statement, nil
}

// OneStatement returns the statement in sql, and refuses none or several.
func (s Syntax) OneStatement(sql string) (Tokens, error) {
	if err := analyst.ValidateSQL(sql); err != nil {
		return nil, err
	}
	tokens, err := s.Scan(sql)
	if err != nil {
		return nil, err
	}

	statements := slices.DeleteFunc(tokens.Split(";"), func(part Tokens) bool { return len(part) == 0 })
	switch {
	case len(statements) == 0:
		return nil, refuse("there is no statement to run")
	case len(statements) > 1:
		return nil, refuse("send one statement at a time; this has %d", len(statements))
	}
	return statements[0], nil
}

// Check is Admit for those who want only the verdict.
func (g *Guard) Check(sql string) error {
	_, err := g.Admit(sql)
	return err
}

func isQuery(tokens Tokens) bool {
	named, body, ok := cutWith(tokens)
	if !ok || slices.ContainsFunc(named, func(with withQuery) bool { return !isQuery(with.query) }) {
		return false
	}
	if body.At(0).InParentheses() {
		return isQuery(body[0].Inside)
	}
	return body.At(0).Is("select", "values", "table")
}

type withQuery struct {
	name  Token
	query Tokens
}

// cutWith parts a statement into its WITH queries, if it has any, and the rest. It fails for anything else that WITH
// can start, such as a procedure, a function or settings.
func cutWith(tokens Tokens) (named []withQuery, body Tokens, ok bool) {
	if !tokens.StartWith("with") {
		return nil, tokens, true
	}
	body = tokens[1:]
	if body.StartWith("recursive") {
		body = body[1:]
	}

	for {
		name := body.At(0)
		body = body.From(1)
		if body.At(0).InParentheses() {
			body = body[1:] // The names of its columns.
		}
		if !name.IsName() || !body.StartWith("as") || !body.At(1).InParentheses() {
			return nil, nil, false
		}
		named, body = append(named, withQuery{name, body[1].Inside}), body[2:]
		if !body.StartWith(",") {
			return named, body, true
		}
		body = body[1:]
	}
}

func (g *Guard) judge(tokens Tokens) error {
	for i, token := range tokens {
		if err := g.judgeFirst(tokens[i:]); err != nil {
			return err
		}
		if err := g.judge(token.Inside); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guard) judgeFirst(tokens Tokens) error {
	first, next := tokens[0], tokens.At(1)
	for _, phrase := range g.Phrases {
		start, _, _ := strings.Cut(phrase.Text, " ")
		if first.Is(start) && tokens.StartWith(strings.Fields(phrase.Text)...) {
			return refuse("%s %s", strings.ToUpper(phrase.Text), phrase.Why)
		}
	}

	switch {
	case first.Is(";"):
		return refuse("send one statement at a time")
	case first.Is("table") && next.InParentheses() && len(g.TableFunctions) > 0 && !g.isTableFunction(next.Inside):
		return refuse("TABLE(…) may hold only a call of: %s", strings.Join(g.TableFunctions, ", "))
	case next.InParentheses() && matches(first, g.Functions):
		return refuse("the function %s is not allowed, since it does more than compute from tables", first.Name())
	case next.Is(".") && matches(first, g.Schemas), matches(first, g.Names):
		return refuse("%s is not allowed, since it reaches beyond the warehouse's data", first.Name())
	}
	return nil
}

func (g *Guard) isTableFunction(call Tokens) bool {
	return len(call) == 2 && call[0].Is(g.TableFunctions...) && call[1].InParentheses()
}

func matches(token Token, patterns []string) bool {
	if !token.IsName() {
		return false
	}
	// Going through upper case folds the letters that a server may take for plain ones, such as ſ and ı.
	name := strings.ToLower(strings.ToUpper(strings.TrimSpace(token.Name())))
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The patterns are ours.
		return matched
	})
}
