package export

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"analyst"
	"analyst/internal/plainjson"
)

// pieceBytes is how much of a long cell is encoded at a time.
const pieceBytes = 32 << 10

// omitted hides a field of an embedded struct, so that it can be written apart.
type omitted *struct{}

// InvestigationJSON writes an investigation, holding the whole rows of only one query at a time.
func InvestigationJSON(to io.Writer, inv analyst.Investigation, source analyst.RowSource) error {
	if !slices.ContainsFunc(inv.Queries, func(query analyst.Query) bool { return query.IsAbridged() }) {
		return JSON(to, inv)
	}
	return withQueries(to, struct {
		analyst.Investigation
		Queries omitted `json:"queries,omitempty"`
	}{Investigation: inv}, inv.Queries, source)
}

// ExcerptJSON is InvestigationJSON for an excerpt.
func ExcerptJSON(to io.Writer, excerpt analyst.Excerpt, source analyst.RowSource) error {
	return withQueries(to, struct {
		analyst.Excerpt
		Queries omitted `json:"queries,omitempty"`
	}{Excerpt: excerpt}, excerpt.Queries, source)
}

func withQueries(to io.Writer, object any, queries []analyst.Query, source analyst.RowSource) error {
	w := newJSONWriter(to, source)
	w.open(object)
	w.text(`,"queries":[`)
	for i, query := range queries {
		w.separate(i)
		w.query(query)
	}
	return w.end("]}")
}

// QueryJSON writes a query with the given rows in place of its own.
func QueryJSON(to io.Writer, query analyst.Query, rows iter.Seq[analyst.Row]) error {
	w := newJSONWriter(to, nil)
	w.openQuery(query)
	if w.err == nil {
		w.err = w.rows(rows)
	}
	return w.end("]}")
}

// StepJSON writes a step with its query's whole rows.
func StepJSON(to io.Writer, step analyst.Step, source analyst.RowSource) error {
	if step.Query == nil || !step.Query.IsAbridged() {
		return JSON(to, step)
	}
	w, query := newJSONWriter(to, source), *step.Query
	step.Query = nil
	w.open(step)
	w.text(`,"query":`)
	w.query(query)
	return w.end("}")
}

// JSON writes any value, on one line.
func JSON(to io.Writer, value any) error {
	encoded, err := plainjson.Marshal(value)
	if err == nil {
		_, err = to.Write(encoded)
	}
	return err
}

// jsonWriter does nothing after its first error, which end returns.
type jsonWriter struct {
	out    *bufio.Writer
	source analyst.RowSource
	err    error
}

func newJSONWriter(to io.Writer, source analyst.RowSource) *jsonWriter {
	return &jsonWriter{out: bufio.NewWriterSize(to, pieceBytes), source: source}
}

func (w *jsonWriter) text(text string) {
	if w.err == nil {
		_, w.err = w.out.WriteString(text)
	}
}

func (w *jsonWriter) separate(place int) {
	if place > 0 {
		w.text(",")
	}
}

// trimmed writes a value's JSON without so many bytes at its start, nor its last one.
func (w *jsonWriter) trimmed(value any, skip int) {
	if w.err != nil {
		return
	}
	var encoded []byte
	if encoded, w.err = plainjson.Marshal(value); w.err == nil {
		_, w.err = w.out.Write(encoded[skip : len(encoded)-1])
	}
}

// open writes an object without its closing brace.
func (w *jsonWriter) open(object any) { w.trimmed(object, 0) }

func (w *jsonWriter) end(text string) error {
	w.text(text)
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

// openQuery writes all that comes before the first row.
func (w *jsonWriter) openQuery(query analyst.Query) {
	w.open(struct {
		analyst.Query
		Rows omitted `json:"rows,omitempty"`
	}{Query: query})
	w.text(`,"rows":[`)
}

func (w *jsonWriter) query(query analyst.Query) {
	w.openQuery(query)
	if w.err == nil {
		w.err = w.source.UseRows(query, w.rows)
	}
	w.text("]}")
}

func (w *jsonWriter) rows(rows iter.Seq[analyst.Row]) error {
	written := 0
	for row := range rows {
		w.separate(written)
		w.text("[")
		for i, cell := range row {
			w.separate(i)
			w.cell(cell)
		}
		w.text("]")
		if w.err != nil {
			break
		}
		written++
	}
	return w.err
}

func (w *jsonWriter) cell(cell *string) {
	if cell == nil {
		w.text("null")
		return
	}
	w.text(`"`)
	for rest := *cell; rest != ""; {
		end := min(len(rest), pieceBytes)
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		w.trimmed(rest[:end], len(`"`))
		rest = rest[end:]
	}
	w.text(`"`)
}

// WholeJSON is InvestigationJSON for a reader that takes one message. It returns nil if that would pass maxBytes.
func WholeJSON(inv analyst.Investigation, source analyst.RowSource, maxBytes int) ([]byte, error) {
	abridged := 0
	for _, query := range inv.Queries {
		abridged += query.AbridgedFrom
	}
	if abridged > maxBytes {
		return nil, nil
	}
	message := limitedBuffer{maxBytes: maxBytes}
	if err := InvestigationJSON(&message, inv, source); errors.Is(err, errFull) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return message.bytes, nil
}

var errFull = errors.New("the buffer is full")

type limitedBuffer struct {
	bytes    []byte
	maxBytes int
}

func (b *limitedBuffer) Write(more []byte) (int, error) {
	if len(b.bytes)+len(more) > b.maxBytes {
		return 0, errFull
	}
	b.bytes = append(b.bytes, more...)
	return len(more), nil
}
