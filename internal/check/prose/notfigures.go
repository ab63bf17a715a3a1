package prose

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// classOf is M for the name of a month, P for another word that a number names a period by, and otherwise 0.
func classOf(w Word) byte {
	switch {
	case MonthOf(w) > 0:
		return 'M'
	case periodWords.Has(w):
		return 'P'
	}
	return 0
}

// AnyYear matches a number that may be a year.
var AnyYear = regexp.MustCompile(`\b` + year + `\b`)

var periodWords = NewCue(`week weeks wk quarter
	quartal halbjahr kw woche
	semaine semana settimana trimestre
	неделя квартал квартале`)

const (
	day  = `(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er|\.)?`
	days = day + `(?:(?:,? and |, | ?(?:-|–|—|to|bis|au|al|по) ?)` + day + `)*`
	year = `(?:19|20)\d\d`
	week = `(?:[0-4]?\d|5[0-3])`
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

func (n notFigure) mayBeIn(shape []byte) bool {
	isThere := func(sign string) bool { return bytes.Contains(shape, []byte(sign)) }
	return len(n.signs) == 0 || slices.ContainsFunc(n.signs, isThere)
}

var notFigures = []notFigure{
	not("`", "(?s)```(?:sql|[^`]*?\\bselect\\b).*?(?:```|$)"),
	// Other spans of code are matched too, or the prose between two of them would be taken for one.
	not("`", "(`[^`\n]*(?:[=<>_(]|limit|interval|between)[^`\n]*`)|`[^`\n]*`"),
	not("]( :// @", `\]\([^)\s]*\)|\bhttps?://\S+|\S+@\S+\.\w+`),
	not(":", `(?:^|[^\d.,])(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?)`),
	not("- / –", `\b`+year+`(?:-(?:w\d\d|q\d|[01]\d-[0-3]\d)|/[01]?\d/[0-3]?\d|(?:[-/]|–)(?:`+year+`|\d\d)\b)|`+
		`\b[0-3]?\d[/-](?:[0-3]?\d|M+)[/-](?:`+year+`|\d\d)\b`),
	not("/", `\b[01]?\d/`+year+`\b|\b[0-3]?\d/[0-3]?\d ?(?:to|-|–) ?[0-3]?\d/[0-3]?\d\b`),
	not("19 20", `\b(?:`+year+`\.[01]?\d\.[0-3]?\d|[0-3]?\d\.[01]?\d\.`+year+`)\b`),
	// The numbers of "in May 12 customers paid" and "last week 12 customers paid" are figures.
	not("M", `\bin (M+) \d\d? [a-z]`),
	not("M", `(M+) \d\d (?:days|tage|jours)\b`),
	not("P", `\b(?:last|this|that|next|previous|prior|same|per|each|every|a|letzte|diese|pro|cette|par|esta) (P+)`),
	not("M", `(?:^|[^\d.,])(`+days+` (?:of |de )?M+\.?(?:,? (?:de )?`+year+`\b)?)`),
	not("M", `(M+\.?(?:,? `+year+`| ['’]\d\d| `+days+`(?:,? `+year+`)?))`+ends),
	not("P", `(P+ ?`+week+`(?: ?(?:-|–|to|and) ?`+week+`)?)`+ends),
	not("fy iso utc gmt", `\b(?:fy ?(?:`+year+`|\d\d)|iso[ -]?8601|(?:utc|gmt) ?[+-]\d\d?)\b`),
	not("day", `\bdays? (1) ?(?:-|–|to)`),
	not("1", `\b1(?:er|st|\.) (?:au|to|bis) \d\d?\b`),
	not("decimal", `\b\d decimal`),
	not("P", `\b\d\. P`),
	not("19 20", `\b(?:[qh][1-4]|in|since|during|year|until|through),? (`+year+`)`+ends),
	not("年 月 日 号 년 월 일 분 第", `\d+ ?(?:年|년)|\b\d\d? ?(?:月|日|号|월|일|분기)|第 ?\d+`),
	not("", `\d+(?:st|nd|rd|th|ème|er|e| ?[ap]m)\b`),
	not("#", `#\d\d?\b`),
	not("", `(?m)^[ \t>#*]*\(?\d{1,3}[.)]\**[ \t]`),
}

var (
	// rankHeader opens a table whose first column only numbers its rows.
	rankHeader = regexp.MustCompile(`(?m)^\| *(?:#|ran[gk]|platz|no\.?) *\|.*\n(?:\|.*\n?)+`)
	firstCell  = regexp.MustCompile(`(?m)^\|[ *]*(\d+)\.?[ *]*\|`)
)

// shapeOf has the same length as the text.
func shapeOf(text string) []byte {
	shape := []byte(text)
	for i, c := range shape {
		if 'A' <= c && c <= 'Z' {
			shape[i] += 'a' - 'A'
		}
	}
	for _, w := range WordsIn(text) {
		if class := classOf(w); class != 0 {
			copy(shape[w.Start:w.End], bytes.Repeat([]byte{class}, w.End-w.Start))
		}
	}
	return shape
}

// BlankOut puts NULs in place of dates, code and list markers.
func BlankOut(text string) []byte {
	blanked, shape := []byte(text), shapeOf(text)
	blank := func(start, end int) {
		clear(blanked[start:end])
		clear(shape[start:end])
	}
	for _, table := range rankHeader.FindAllIndex(shape, -1) {
		rows, previous := text[table[0]:table[1]], ""
		for place, at := range firstCell.FindAllStringSubmatchIndex(rows, -1) {
			// A tie repeats the rank above it.
			if rank := rows[at[2]:at[3]]; rank == strconv.Itoa(place+1) || rank == previous {
				blank(table[0]+at[0], table[0]+at[1])
				previous = rank
			}
		}
	}
	for _, n := range notFigures {
		if !n.mayBeIn(shape) {
			continue
		}
		for _, at := range n.pattern.FindAllSubmatchIndex(shape, -1) {
			if start, end := at[len(at)-2], at[len(at)-1]; start >= 0 {
				blank(start, end)
			}
		}
	}
	return blanked
}
