// Package sqltext reads SQL as tokens, for the engines whose own parsers cannot be had in Go. It knows how each
// quotes and comments, and little of any grammar.
package sqltext

import (
	"slices"
	"strings"
)

// Kind is what sort of token one is.
type Kind int

// A Group is a pair of brackets with all that is between them.
const (
	Word Kind = iota + 1
	QuotedName
	String
	Number
	Symbol
	Group
)

// Token is a word, a quoted text, a number, a symbol or a group.
type Token struct {
	Kind Kind
	// Space is what came before it, with blanks in place of comments.
	Space string
	// Text is as it was written. That of a group is its opening bracket.
	Text   string
	Inside Tokens
}

// Is reports whether the token is one of some words or symbols, which are given in lower case.
func (t Token) Is(texts ...string) bool {
	isText := func(text string) bool { return strings.EqualFold(text, t.Text) }
	return (t.Kind == Word || t.Kind == Symbol) && slices.ContainsFunc(texts, isText)
}

// IsName reports whether the token could name something.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// InParentheses reports whether the token is a group in round brackets.
func (t Token) InParentheses() bool { return t.Kind == Group && t.Text == "(" }

// Name is what a word or a quoted name spells.
func (t Token) Name() string {
	if t.Kind != QuotedName {
		return t.Text
	}
	mark := t.Text[:1]
	return strings.ReplaceAll(t.Text[1:len(t.Text)-1], mark+mark, mark)
}

// Quote puts a name or a string between marks, and doubles any within it.
func Quote(mark, text string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

// Tokens are those of one level of brackets.
type Tokens []Token

// At returns a token of no kind if there is none in that place.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// From returns the tokens from a place on, which may be past the end.
func (ts Tokens) From(i int) Tokens { return ts[min(i, len(ts)):] }

// StartWith reports whether the first tokens are some words or symbols.
func (ts Tokens) StartWith(texts ...string) bool {
	for i, text := range texts {
		if !ts.At(i).Is(text) {
			return false
		}
	}
	return true
}

// Index returns the first place at which some words or symbols follow each other, or -1.
func (ts Tokens) Index(texts ...string) int {
	for i := range ts {
		if ts[i:].StartWith(texts...) {
			return i
		}
	}
	return -1
}

// Split parts the tokens at a symbol.
func (ts Tokens) Split(symbol string) (parts []Tokens) {
	for i := ts.Index(symbol); i >= 0; i = ts.Index(symbol) {
		parts, ts = append(parts, ts[:i]), ts[i+1:]
	}
	return append(parts, ts)
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// String writes the tokens as SQL that has no comment.
func (ts Tokens) String() string {
	var text strings.Builder
	ts.write(&text)
	return text.String()
}

func (ts Tokens) write(text *strings.Builder) {
	for i, token := range ts {
		text.WriteString(token.Space)
		if token.Space == "" && token.Is("-") && ts.At(i-1).Is("-") {
			text.WriteByte(' ') // With a blank after them, where a comment was, the two would start one.
		}
		text.WriteString(token.Text)
		if token.Kind == Group {
			token.Inside.write(text)
			text.WriteString(closers[token.Text])
		}
	}
}
