package contextfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// entry reads the keys of one mapping. It keeps only the first error, so that its callers read like the schema.
type entry struct {
	place      string
	fields     map[string]any
	read       []string
	firstError *error
}

func newEntry(place string, value any, firstError *error) *entry {
	e := &entry{place: place, firstError: firstError}
	var ok bool
	if e.fields, ok = value.(map[string]any); !ok {
		e.fail("must be a mapping of keys to values")
	}
	return e
}

func (e *entry) fail(format string, args ...any) {
	if *e.firstError == nil {
		*e.firstError = fmt.Errorf("%s: %s", e.namedPlace(), fmt.Sprintf(format, args...))
	}
}

func (e *entry) namedPlace() string {
	for _, label := range []string{"name", "title", "description"} {
		if name, ok := e.fields[label].(string); ok && name != "" {
			return fmt.Sprintf("%s (%.40q)", e.place, name)
		}
	}
	return e.place
}

func (e *entry) has(key string) bool {
	_, ok := e.fields[key]
	return ok
}

func (e *entry) take(key string) any {
	e.read = append(e.read, key)
	return e.fields[key]
}

func (e *entry) text(key string) string {
	value := e.take(key)
	text, ok := value.(string)
	if !ok && value != nil {
		e.fail("%s must be text, not a list or a mapping", key)
	}
	return strings.TrimSpace(text)
}

func (e *entry) required(key string) string {
	text := e.text(key)
	if text == "" {
		e.fail("%s is missing", key)
	}
	return text
}

// texts reads a list, or a single item. YAML makes a mapping of an item that has a colon, so that is text too.
func (e *entry) texts(key string) (texts []string) {
	value := e.take(key)
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, item := range list {
		if text := Inline(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (e *entry) entries(key string) (entries []*entry) {
	value := e.take(key)
	list, ok := value.([]any)
	if !ok && value != nil {
		e.fail("%s must be a list", key)
	}
	for i, item := range list {
		if item != nil {
			entries = append(entries, newEntry(fmt.Sprintf("%s[%d]", key, i), item, e.firstError))
		}
	}
	return entries
}

// rest returns the keys that were not read, which pass through to the model.
func (e *entry) rest() map[string]any {
	rest := maps.Clone(e.fields)
	maps.DeleteFunc(rest, func(key string, value any) bool { return value == nil || slices.Contains(e.read, key) })
	if len(rest) == 0 {
		return nil
	}
	return rest
}

// Inline writes any value of a context file on one line.
func Inline(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			parts = append(parts, Inline(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+": "+Inline(value[key]))
		}
	default:
		return strings.TrimSpace(fmt.Sprint(value))
	}
	return strings.Join(parts, ", ")
}

// Extras writes the further keys of an entry in brackets, to follow its text.
func Extras(extra map[string]any) string {
	if len(extra) == 0 {
		return ""
	}
	return " (" + Inline(extra) + ")"
}
