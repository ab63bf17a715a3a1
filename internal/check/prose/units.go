package prose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unit is what follows a numeral.
type unit struct {
	scale   float64
	percent bool
	// points is set for a difference between percentages.
	points bool
	// bytes is its length, with any space before it.
	bytes int
}

var units = func() map[string]unit {
	known := map[string]unit{}
	add := func(meaning unit, words string) {
		for word := range strings.FieldsSeq(words) {
			known[word] = meaning
		}
	}
	add(unit{scale: 1, percent: true}, `% ％ percent prozent процента процентов`)
	add(unit{scale: 1, percent: true, points: true}, `pp point points pt pts
		prozentpunkte prozentpunkten puntos pontos punti`)
	add(unit{scale: 0.01, percent: true, points: true}, `bp bps`)
	add(unit{scale: 1e3}, `k thousand thousands 000s bin tausend tsd mil mille mila duizend тыс 千 천`)
	add(unit{scale: 1e4}, `万 萬 만`)
	add(unit{scale: 1e5}, `lakh`)
	add(unit{scale: 1e6}, `m mm mn mi mio mln million millions
		millionen millón millones milhão milhões milione milioni miljoen milyon млн 百万`)
	add(unit{scale: 1e7}, `crore 千万`)
	add(unit{scale: 1e8}, `亿 億 억`)
	add(unit{scale: 1e9}, `b bn bi mrd md billion billions
		milliard milliards milliarde milliarden miliardi miljard bilhões milyar млрд`)
	add(unit{scale: 1e12}, `t trillion`)
	return known
}()

var longUnit = regexp.MustCompile(`^(?i)(percentage points?|per ?cent[o]?|por c[i]?ento|pour cent|(basis points?))\b`)

// unitAt reads the unit that text starts with, if it has one.
func unitAt(text string) unit {
	rest := strings.TrimPrefix(text, " ")
	space := len(text) - len(rest)
	if long := longUnit.FindStringSubmatch(rest[:min(20, len(rest))]); long != nil {
		found := units["%"]
		if long[2] != "" {
			found = units["bp"]
		} else if strings.Contains(strings.ToLower(long[0]), "point") {
			found = units["pp"]
		}
		found.bytes = space + len(long[0])
		return found
	}
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isSpacedLetter))]
	if word == "" {
		_, size := utf8.DecodeRuneInString(rest)
		if word = rest[:size]; strings.HasPrefix(rest[size:], "万") {
			word += "万"
		}
	}
	found, ok := units[strings.ToLower(word)]
	// After a space, these are metres and tonnes.
	isPhysical := space > 0 && slices.Contains([]string{"m", "mm", "t", "b"}, word)
	if !ok || isPhysical {
		return unit{scale: 1}
	}
	found.bytes = space + len(word)
	return found
}

// inHeader finds the unit in a header such as "Revenue ($K)" or "Sales in millions".
var inHeader = regexp.MustCompile(`(?i)(?:[(\[,]|\bin |\p{Sc}|\b[A-Z]{3} )[ ']?` +
	`(%|000s|\pL+)\.?` +
	`(?: ?\p{Sc}| [A-Z]{3})?(?:[)\]]| *$)`)

// unitOfColumn returns the unit in the header above a cell of a Markdown table, given all that precedes the cell.
func unitOfColumn(before string) (found unit, ok bool) {
	start := strings.LastIndexByte(before, '\n') + 1
	column := strings.Count(before[start:], "|")
	header := ""
	for line := before[start:]; strings.HasPrefix(line, "|") && start > 0; {
		end := start - 1
		start = strings.LastIndexByte(before[:end], '\n') + 1
		if line = before[start:end]; strings.HasPrefix(line, "|") {
			header = line
		}
	}
	if cells := strings.Split(header, "|"); column < len(cells) {
		if match := inHeader.FindStringSubmatch(strings.Trim(cells[column], " *")); match != nil {
			found, ok = units[strings.ToLower(match[1])]
		}
	}
	return found, ok
}

// isSpacedLetter holds for the scripts in which a digit next to a letter is part of a name.
func isSpacedLetter(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}
