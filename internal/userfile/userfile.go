// Package userfile reads the files that people write, and says where they are wrong.
package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 256 << 20

// Read returns a file's text as UTF-8.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return nil, pathErr.Err // Callers name the file.
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > MaxBytes:
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxBytes>>20)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	return text, nil
}

// DecodeJSON is json.Unmarshal with errors that name the line and column.
func DecodeJSON(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: not valid JSON: %w", place(text, syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		subject := "this"
		if mismatch.Field != "" {
			subject = mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		}
		return fmt.Errorf("%s: %s must be %s, but is a JSON %s", place(text, mismatch.Offset), subject, kindOf(mismatch.Type), mismatch.Value)
	}
	return err
}

func place(text []byte, offset int64) string {
	before := text[:min(int(offset), len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, max(1, utf8.RuneCount(line)))
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a " + t.Kind().String()
	}
}
