package openai

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxNesting is how deep lists of parts are joined. Mistral's thinking is a list within a list.
const maxNesting = 2

// textFields are those of a part whose text comes in pieces.
var textFields = []string{"text", "summary", "thinking"}

// pieces joins a value that is streamed, into what the server would have sent whole: text is appended, a list of
// parts is extended, and anything else is replaced. A signature is good only for the whole text that it signs.
type pieces struct {
	text  []byte
	parts []fields
	whole string
}

// fields is an object whose values are streamed.
type fields map[string]*pieces

// add returns about how many more bytes are held.
func (p *pieces) add(piece gjson.Result, depth int) (added int) {
	switch {
	case piece.Type == gjson.String:
		p.text = append(p.text, piece.Str...)
		return len(piece.Str)
	case piece.IsArray() && depth < maxNesting:
		for _, part := range piece.Array() {
			added += p.addPart(part, depth)
		}
		return added
	}
	return p.replace(piece)
}

func (p *pieces) replace(value gjson.Result) (added int) {
	if p.whole != "" && value.String() == "" {
		return 0
	}
	added = len(value.Raw) - len(p.whole)
	p.whole = strings.Clone(value.Raw)
	return added
}

func (p *pieces) addPart(part gjson.Result, depth int) (added int) {
	if !part.IsObject() {
		return 0
	}
	if len(p.parts) == 0 || !p.parts[len(p.parts)-1].goesOnIn(part) {
		p.parts = append(p.parts, fields{})
	}
	last := p.parts[len(p.parts)-1]
	for name, value := range part.ForEach {
		if last[name.Str] == nil {
			added += len(name.Raw)
		}
		switch {
		case !slices.Contains(textFields, name.Str):
			added += last.at(name.Str).replace(value)
		case value.Type != gjson.Null:
			added += last.at(name.Str).add(value, depth+1)
		}
	}
	return added
}

// goesOnIn reports whether a piece continues this part: it is unsigned text, and they agree on what they are.
func (f fields) goesOnIn(piece gjson.Result) bool {
	for _, name := range []string{"type", "index", "id"} {
		mine, theirs := f.get(name), piece.Get(name).String()
		if mine != "" && theirs != "" && mine != theirs {
			return false
		}
	}
	hasText := slices.ContainsFunc(textFields, func(name string) bool { return f[name] != nil })
	isMoreText := slices.ContainsFunc(textFields, func(name string) bool { return piece.Get(name).String() != "" })
	return hasText && (f.get("signature") == "" || !isMoreText)
}

func (f fields) get(name string) string {
	if f[name] == nil {
		return ""
	}
	return gjson.Parse(f[name].whole).String()
}

func (f fields) at(name string) *pieces {
	if f[name] == nil {
		f[name] = &pieces{}
	}
	return f[name]
}

// values leaves out what has stayed empty.
func (f fields) values() map[string]any {
	values := map[string]any{}
	for name, p := range f {
		switch {
		case len(p.parts) > 0:
			values[name] = p.list()
		case len(p.text) > 0:
			values[name] = string(p.text)
		case p.whole != "":
			values[name] = json.RawMessage(p.whole)
		}
	}
	return values
}

func (p *pieces) list() (parts []any) {
	for _, part := range p.parts {
		parts = append(parts, part.values())
	}
	return parts
}
