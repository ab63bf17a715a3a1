package figures

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

func wordsAs(class byte, words string, into map[string]byte) map[string]byte {
	for word := range strings.FieldsSeq(words) {
		into[word] = class
	}
	return into
}

// classes has M for the names of months, and P for other words that a number names a period by.
var classes = wordsAs('M', `
	jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september october november december
	januar februar märz mai juni juli oktober dezember okt dez janvier février mars avril juin juillet août septembre octobre novembre décembre
	enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre janeiro fevereiro março maio junho julho setembro
	outubro novembro dezembro gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre januari februari maart mei augustus
	января февраля марта апреля мая июня июля августа сентября октября ноября декабря`,
	wordsAs('P', `week weeks wk quarter quartal kw woche semaine semana settimana trimestre неделя квартал квартале fy iso utc gmt top bottom step rank`,
		map[string]byte{}))

const (
	day  = `(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er|\.)?`
	days = day + `(?:(?:,? and |, | ?(?:-|–|—|to|bis|au|al|по) ?)` + day + `)*`
	year = `(?:19|20)\d\d`
	// ends sees that a number is whole, and has no unit.
	ends = `(?:$|[^\d.,%a-z]|[.,](?:\D|$))`
)

// notFigure matches text that has digits but states no quantity, in lower case with its words replaced by their
// classes. If it has a group, only that is blanked. Most texts have none of its signs, and need no search.
type notFigure struct {
	signs   []string
	pattern *regexp.Regexp
}

func not(signs, pattern string) notFigure {
	return notFigure{strings.Fields(signs), regexp.MustCompile(pattern)}
}

var notFigures = []notFigure{
	not("`", "(?s)```(?:sql|[^`]*?\\bselect\\b).*?(?:```|$)"),
	not("`", "`[^`\n]*(?:[=<>_(]|limit|interval|between)[^`\n]*`"),
	not("]( :// @", `\]\([^)\s]*\)|\bhttps?://\S+|\S+@\S+\.\w+`),
	not(":", `(?:^|[^\d.,])(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?)`),
	not("- / –", `\b`+year+`(?:-(?:w\d\d|q\d|[01]\d-[0-3]\d)|/[01]?\d/[0-3]?\d|(?:[-/]|–)(?:`+year+`|\d\d)\b)|\b[0-3]?\d[/-](?:[0-3]?\d|M+)[/-](?:`+year+`|\d\d)\b`),
	not("/", `\b[01]?\d/`+year+`\b|\b[0-3]?\d/[0-3]?\d ?(?:to|-|–) ?[0-3]?\d/[0-3]?\d\b`),
	not("19 20", `\b(?:`+year+`\.[01]?\d\.[0-3]?\d|[0-3]?\d\.[01]?\d\.`+year+`)\b`),
	not("M", `(?:^|[^\d.,])(`+days+` (?:of |de )?M+\.?(?:,? (?:de )?`+year+`\b)?)`),
	not("M", `(M+\.?,? (?:'\d\d|’\d\d|`+year+`|`+days+`(?:,? `+year+`)?))`+ends),
	not("P", `(P+ ?[+-]?\d+(?: ?(?:-|–|to|and) ?\d+)?)`+ends),
	not("P", `\b\d\. P`),
	not("19 20", `\b(?:[qh][1-4]|in|since|during|year|until|through),? (`+year+`)`+ends),
	not("年 月 日 号 년 월 일 분 第", `\d+ ?(?:年|년)|\b\d\d? ?(?:月|日|号|월|일|분기)|第 ?\d+`),
	not("", `\d+(?:st|nd|rd|th|ème|-(?:hour|day|P+|month|year|star)| ?[ap]m)\b`),
	not("#", `#\d+`),
	not("last past next previous prior first trailing", `(?:last|past|next|previous|prior|first|trailing) \d+ (?:full |complete |calendar )?(?:hour|day|P|month|year)`),
	not("", `(?m)^[ \t>#*]*\(?\d{1,3}[.)]\**[ \t]`),
}

var (
	// rankHeader opens a table whose first column only numbers its rows.
	rankHeader = regexp.MustCompile(`(?m)^\| *(?:#|P{4}|no\.?) *\|.*\n(?:\|.*\n?)+`)
	firstCell  = regexp.MustCompile(`(?m)^\|[ *]*\d+\.?[ *]*\|`)
)

// shapeOf has the same length as the text.
func shapeOf(text string) []byte {
	shape := []byte(text)
	for i, c := range shape {
		if 'A' <= c && c <= 'Z' {
			shape[i] += 'a' - 'A'
		}
	}
	start := 0
	for i, r := range text + " " {
		if unicode.IsLetter(r) {
			continue
		}
		if word := text[min(start, i):i]; classes[strings.ToLower(word)] != 0 && word != "may" {
			copy(shape[start:i], bytes.Repeat([]byte{classes[strings.ToLower(word)]}, i-start))
		}
		start = i + len(string(r))
	}
	return shape
}

// blankOut puts NULs in place of dates, code, list markers and labels.
func blankOut(text string, labels []string) []byte {
	prose, shape := []byte(text), shapeOf(text)
	blank := func(start, end int) {
		clear(prose[start:end])
		clear(shape[start:end])
	}
	for _, table := range rankHeader.FindAllIndex(shape, -1) {
		for _, at := range firstCell.FindAllStringIndex(text[table[0]:table[1]], -1) {
			blank(table[0]+at[0], table[0]+at[1])
		}
	}
	for _, n := range notFigures {
		if len(n.signs) > 0 && !slices.ContainsFunc(n.signs, func(sign string) bool { return bytes.Contains(shape, []byte(sign)) }) {
			continue
		}
		for _, at := range n.pattern.FindAllSubmatchIndex(shape, -1) {
			blank(at[len(at)-2], at[len(at)-1])
		}
	}
	for _, label := range labels {
		for from := 0; strings.Contains(text[from:], label); {
			start := from + strings.Index(text[from:], label)
			if from = start + len(label); !isDigitAt(text, start-1) && !isDigitAt(text, from) {
				blank(start, from)
			}
		}
	}
	return prose
}

func isDigitAt(text string, i int) bool {
	return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9'
}

var anyYear = regexp.MustCompile(`\b` + year + `\b`)
