package analyst

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what users type.
const (
	MaxQuestionBytes = 16 << 10
	MaxNoteBytes     = 4 << 10
)

// ValidateText checks that a user's text says something, is within its limit, and can be stored as it is.
func ValidateText(name, text string, maxBytes int) error {
	switch {
	case len(text) > maxBytes:
		return Errorf(CodeTooLarge, "the %s has %d bytes; the limit is %d", name, len(text), maxBytes)
	case strings.TrimSpace(text) == "":
		return Errorf(CodeInvalid, "the %s is empty", name)
	case strings.ContainsRune(text, 0):
		return Errorf(CodeInvalid, "the %s contains a NUL character", name)
	case !utf8.ValidString(text):
		return Errorf(CodeInvalid, "the %s is not valid UTF-8", name)
	}
	return nil
}

// Storable replaces what a PostgreSQL text value cannot hold, in text that came from a model or a warehouse.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Clip shortens text to at most maxBytes and an ellipsis, without splitting a character.
func Clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	for maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:maxBytes] + "…"
}

// OneLine folds every run of white space into one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Capitalized gives text a capital first letter.
func Capitalized(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// ValidateSQL refuses a statement that no warehouse should be sent.
func ValidateSQL(sql string) error {
	if len(sql) > MaxSQLBytes {
		return Errorf(CodeQueryRefused, "the SQL has %d bytes; the limit is %d", len(sql), MaxSQLBytes)
	}
	// A parser would stop reading at a NUL.
	if strings.ContainsRune(sql, 0) || !utf8.ValidString(sql) {
		return Errorf(CodeQueryRefused, "the SQL must be UTF-8 text without NUL characters")
	}
	return nil
}
