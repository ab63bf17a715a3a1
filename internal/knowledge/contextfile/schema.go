package contextfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"analyst"
)

var errNoSection = errors.New("the top level must have at least one of the keys tables, metrics, documents and query_history")

func fromDocument(document any) (c Context, err error) {
	top := newEntry("the top level", document, &err)
	if !slices.ContainsFunc([]string{"tables", "metrics", "documents", "query_history"}, top.has) {
		return c, errNoSection
	}
	for _, e := range top.entries("tables") {
		c.Tables = append(c.Tables, TableNote{
			Name: e.required("name"), Description: e.text("description"), Owner: e.text("owner"), Freshness: e.text("freshness"),
			Columns: columnNotes(e), Pinned: e.pinned(), Extra: e.rest(),
		})
	}
	for _, e := range top.entries("metrics") {
		c.Metrics = append(c.Metrics, Metric{
			Name: e.required("name"), Definition: e.required("definition"), Filters: e.texts("filters"),
			Pinned: e.pinned(), Extra: e.rest(),
		})
	}
	for _, e := range top.entries("documents") {
		c.Documents = append(c.Documents, Document{
			Title: e.text("title"), Text: e.required("text"), Pinned: e.pinned(), Extra: e.rest(),
		})
	}
	for _, e := range top.entries("query_history") {
		c.Queries = append(c.Queries, ReviewedQuery{
			Description: e.required("description"), SQL: e.required("sql"), Chart: chartOf(e),
			Pinned: e.pinned(), Extra: e.rest(),
		})
	}
	// Other keys are allowed here, but nobody sees them, so a misspelt section would vanish in silence.
	for _, key := range slices.Sorted(maps.Keys(top.rest())) {
		for _, section := range top.read {
			if levenshtein.ComputeDistance(strings.ToLower(key), section) <= 2 || key == "queries" && section == "query_history" {
				top.fail("%q is not a section; did you mean %q?", key, section)
			}
		}
	}
	return c, err
}

// chartOf leaves a chart key that is not a mapping, such as a link, to pass through.
func chartOf(query *entry) *analyst.ChartSpec {
	if _, ok := query.fields["chart"].(map[string]any); !ok {
		return nil
	}
	e := newEntry(query.place+".chart", query.take("chart"), query.firstError)
	spec := &analyst.ChartSpec{
		Kind: e.required("kind"), X: e.required("x"), Y: e.texts("y"), Series: e.text("series"),
		Title: cmp.Or(e.text("title"), query.text("description")), YLabel: e.text("y_label"),
		Y2: e.texts("y2"), Y2Label: e.text("y2_label"),
	}
	if !slices.Contains(analyst.ChartKinds, spec.Kind) || len(spec.Y) == 0 {
		e.fail("it needs y, and a kind among %s", strings.Join(analyst.ChartKinds, ", "))
	}
	return spec
}

// columnNotes reads a mapping from name to description, or a list of names or of {name, description}.
func columnNotes(table *entry) (notes []ColumnNote) {
	switch columns := table.take("columns").(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(columns)) {
			notes = append(notes, ColumnNote{Name: name, Description: Inline(columns[name])})
		}
	case []any:
		for i, column := range columns {
			if _, bare := column.(string); !bare {
				e := newEntry(fmt.Sprintf("%s.columns[%d]", table.place, i), column, table.firstError)
				notes = append(notes, ColumnNote{Name: e.required("name"), Description: strings.TrimSpace(e.text("description") + Extras(e.rest()))})
			}
		}
	case nil:
	default:
		table.fail("columns must be a list or a mapping")
	}
	return notes
}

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
	if *e.firstError != nil {
		return
	}
	place := e.place
	for _, label := range []string{"name", "title", "description"} {
		if name, ok := e.fields[label].(string); ok && name != "" {
			place += fmt.Sprintf(" (%.40q)", name)
			break
		}
	}
	*e.firstError = fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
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
