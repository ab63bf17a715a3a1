package charts

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"analyst"
)

// maxLabelBytes bounds the room, and the measuring, that one cell can ask for.
const maxLabelBytes = 200

// label makes a cell fit to draw.
func label(cell *string) string {
	if cell == nil {
		return "(null)"
	}
	return analyst.Clip(norm.NFC.String(analyst.OneLine(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, *cell))), maxLabelBytes)
}

// heading turns a column's name into words.
func heading(name string) string {
	return analyst.Capitalized(label(new(strings.ReplaceAll(name, "_", " "))))
}
