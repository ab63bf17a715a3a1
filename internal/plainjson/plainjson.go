// Package plainjson writes JSON on one line, and without the escapes that only a web page needs.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal that leaves <, > and & as they are.
func Marshal(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}

// Length is about how long text is within a JSON string.
func Length(text string) (length int64) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\t' || c == '\r':
			length += int64(len(`\n`))
		case c < ' ':
			length += int64(len(`\u0001`))
		default:
			length++
		}
	}
	return length
}
