package sqltree

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst/internal/sqltext"
)

// Translation carries statements between an engine's SQL and the standard SQL that the parser reads. It changes
// spelling, never functions: what it writes back is for the engine that it came from.
type Translation struct {
	Syntax sqltext.Syntax
	// UpperCase says that a name without quotes is in upper case, and that case matters within quotes.
	UpperCase bool
	// TextType is what a value is cast to for its text.
	TextType string
	// OrdersRowNumbers says that row_number() must have an ORDER BY.
	OrdersRowNumbers bool
}

// loose reads the quotes of most engines.
var loose = Translation{Syntax: sqltext.Syntax{Backticks: true, BackslashEscapes: true, LineComment: "#"}}

// ParseAny is Parse for a statement whose engine is not known.
func ParseAny(sql string) (Query, error) {
	if query, err := Parse(sql); err == nil {
		return query, nil
	}
	tokens, _ := loose.Syntax.Scan(sql)
	return Parse(tokens.Longhand().Standard(loose.StandardName))
}

// ToStandard returns nothing for SQL that has no tokens.
func (t Translation) ToStandard(sql string) string {
	tokens, _ := t.Syntax.Scan(sql)
	return tokens.Longhand().Standard(t.StandardName)
}

// StandardName returns the name that a table or a column has in standard SQL.
func (t Translation) StandardName(name string) string {
	switch {
	case !t.UpperCase, name == strings.ToUpper(name):
		return strings.ToLower(name)
	case name == strings.ToLower(name):
		return strings.ToUpper(name) // The two swap, so that each can be written back.
	}
	return name
}

// FromStandard writes a query for the engine. Originals are the engine's own SQL that the query was made from. They
// show what standard SQL has lost: the case of tables' names, and which names need quotes.
func (t Translation) FromStandard(sql string, originals []string) (string, error) {
	query, err := Parse(sql)
	if err != nil {
		return "", err
	}
	Walk(query.Select, func(message proto.Message) bool {
		if node, ok := message.(*pg.Node); ok && node.GetTypeCast() != nil {
			node.Node = t.castAsCall(node.GetTypeCast()).GetNode()
		}
		return true
	})
	tokens, err := sqltext.Syntax{}.Scan(Deparse(query.Select))
	if err != nil {
		return "", err
	}

	back := restorer{t, map[string]string{}, map[string]bool{}}
	for _, original := range originals {
		written, _ := t.Syntax.Scan(original)
		back.learnQuotes(written)
		for _, part := range slices.Concat(written.Tables()...) {
			back.spellings[t.StandardName(part.Name())] = part.Name()
		}
	}
	return back.restore(tokens).String(), nil
}

// parserVersion is what the deparser wants a tree to be stamped with.
var parserVersion = func() int32 {
	empty, _ := pg.Parse("")
	return empty.GetVersion()
}()

// Deparse writes a statement as SQL, or returns nothing.
func Deparse(statement *pg.SelectStmt) string {
	raw := &pg.RawStmt{Stmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: statement}}}
	sql, _ := pg.Deparse(&pg.ParseResult{Version: parserVersion, Stmts: []*pg.RawStmt{raw}})
	return sql
}

// castAsCall makes a cast into a made-up function, since the deparser would write it with ::.
func (t Translation) castAsCall(cast *pg.TypeCast) *pg.Node {
	names, sizes := cast.GetTypeName().GetNames(), cast.GetTypeName().GetTypmods()
	name := LastName(names)
	if name == "text" {
		name = t.TextType
	}
	if len(sizes) > 0 {
		name += "(" + strings.Repeat("?, ", len(sizes)-1) + "?)"
	}

	form := "CAST(? AS " + name + ")"
	if isLiteral := len(names) > 1; isLiteral {
		form = strings.Replace(name, "numeric", "decimal", 1) + " ?" // A cast's own type was quoted, so has no schema.
	}
	return pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode(form)}, append([]*pg.Node{cast.GetArg()}, sizes...), 0)
}

type restorer struct {
	Translation
	// spellings are those of tables and schemas, whose case may matter where that of other names does not.
	spellings map[string]string
	// quoted are the names that may be keywords to the engine.
	quoted map[string]bool
}

func (r restorer) learnQuotes(ts sqltext.Tokens) {
	for _, token := range ts {
		if token.Kind == sqltext.QuotedName {
			r.quoted[r.StandardName(token.Name())] = true
		}
		r.learnQuotes(token.Inside)
	}
}

var (
	functionName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	// spacedCalls get a space before their brackets from the deparser, which some engines do not take.
	spacedCalls = []string{"extract", "trim", "substring", "position"}
)

func (r restorer) restore(ts sqltext.Tokens) (restored sqltext.Tokens) {
	for i := 0; i < len(ts); i++ {
		token, next := ts[i], ts.At(i+1)
		isEmptyGroup := next.InParentheses() && len(next.Inside) == 0
		isCall := token.IsName() && next.InParentheses() && (next.Space == "" || token.Is(spacedCalls...))
		switch {
		case isCall:
			token, i = sqltext.Token{Kind: sqltext.Word, Space: token.Space, Text: r.call(token, next.Inside)}, i+1
		case r.OrdersRowNumbers && ts.At(i-2).Is("row_number") && token.Is("over") && isEmptyGroup:
			token.Text, i = "OVER (ORDER BY 1)", i+1
		case token.Is("e") && next.Kind == sqltext.String && next.Space == "":
			token.Text, i = strings.ReplaceAll(next.Text, `\\`, `\`), i+1
		case token.Kind == sqltext.QuotedName, token.Kind == sqltext.Word && r.quoted[token.Text]:
			token.Text = r.quote(token.Name())
		case token.Kind == sqltext.Word && !r.UpperCase:
			token.Text = cmp.Or(r.spellings[token.Text], token.Text)
		case token.Kind == sqltext.Group:
			token.Inside = r.restore(token.Inside)
		}
		restored = append(restored, token)
	}
	return restored
}

func (r restorer) quote(name string) string {
	if r.UpperCase {
		return sqltext.Quote(`"`, r.StandardName(name))
	}
	return sqltext.Quote(`"`, cmp.Or(r.spellings[name], name))
}

func (r restorer) call(function sqltext.Token, inside sqltext.Tokens) string {
	name, inside := function.Name(), r.restore(inside)
	switch {
	case strings.Contains(name, sqltext.Slot):
		return fill(name, inside)
	case function.Is("extract") && inside.At(0).Kind == sqltext.String:
		inside[0].Text = strings.Trim(inside[0].Text, "'")
	case function.Kind == sqltext.QuotedName && !functionName.MatchString(name):
		name = r.quote(name)
	}
	return name + "(" + inside.String() + ")"
}

// fill puts arguments into the slots of a made-up function's name. The last slot takes all that are left.
func fill(form string, arguments sqltext.Tokens) string {
	tokens, _ := sqltext.Syntax{}.Scan(form)
	var slots []*sqltext.Token
	var find func(sqltext.Tokens)
	find = func(ts sqltext.Tokens) {
		for i := range ts {
			if ts[i].Is(sqltext.Slot) {
				slots = append(slots, &ts[i])
			}
			find(ts[i].Inside)
		}
	}
	find(tokens)

	for i, slot := range slots {
		end := slices.IndexFunc(arguments, func(token sqltext.Token) bool { return token.Is(",") })
		if end < 0 || i == len(slots)-1 {
			end = len(arguments)
		}
		slot.Text, arguments = strings.TrimSpace(arguments[:end].String()), arguments.From(end+1)
	}
	return tokens.String()
}
