package tabular

import (
	"regexp"
	"slices"
	"strings"
)

// label is how surely a row's words make it a total.
type label int

const (
	noLabel label = iota
	// summaryLabel names something other than a sum, such as an average. Max is also a name.
	summaryLabel
	// allLabel is as often an ordinary value: "All", "All regions".
	allLabel
	// weakLabel has the word among others: "North total", but also "Total Wine".
	weakLabel
	sureLabel
)

const longestLabel = 60

const (
	totalWords = `(?:grand |sub[- ]?|sous[- ]|overall )?totals?|totaal|totale|totales|totalt|totaux|sum|summe|` +
		`gesamt(?:summe|ergebnis|betrag)?|zwischensumme|insgesamt|ergebnis|suma|summa|somme|soma|razem|celkem|toplam|` +
		`yhteensä|i alt|итого|всего|[合总總小][计計]|総計|합계|총계|소계`
	allWords = `all|overall|alle|tous|toutes|todos|todas|tutti`
)

// LabelPattern matches, in RE2's syntax, every text that could label a total, and few others.
const LabelPattern = `(?i)(?:^|[^a-z\d])(?:` + totalWords + `|` + allWords + `)(?:$|[^a-z\d])`

var (
	sureTotal = regexp.MustCompile(`(?i)^[^\pL\d]*(?:` + totalWords + `)(?: g[eé]n[eé]?ral| geral)?[^\pL\d]*$`)
	weakTotal = regexp.MustCompile(`(?i)^(?:` + totalWords + `)[^\pL\d]|[^\pL\d](?:` + totalWords + `)[ :)]*$`)
	noTotal   = regexp.MustCompile(`\b(?:lump|dim|zero|fixed|flat)[ -]sum$|^sum (?:insured|assured)$`)
	allOfThem = regexp.MustCompile(`^\(?(?:(?:` + allWords + `)(?:(?: \pL+){1,2}s)?|alle \pL+)[).:]?$`)
	summary   = regexp.MustCompile(
		`^(?:average|avg|mean|median|count|min|max|minimum|maximum|durchschnitt|mittelwert)[.:]?$`)
	// One of totalParts is in each of totalWords and allWords, and they are far quicker to look for.
	totalParts = strings.Fields(
		"tot sum som gesamt ergebnis razem celkem toplam yhteen alt итого всего 计 計 계 all tou tod tutti")
)

func labelOf(c cell) label {
	const longestSummary = len("durchschnitt:")
	if c.Text == "" || len(c.Text) > longestLabel || isDigit(rune(c.Text[len(c.Text)-1])) && isDigit(rune(c.Text[0])) {
		return noLabel
	}
	lower := strings.ToLower(c.Text)
	hasPart := slices.ContainsFunc(totalParts, func(part string) bool { return strings.Contains(lower, part) })
	switch {
	case hasPart && sureTotal.MatchString(lower):
		return sureLabel
	case hasPart && weakTotal.MatchString(lower) && !noTotal.MatchString(lower):
		return weakLabel
	case hasPart && allOfThem.MatchString(lower):
		return allLabel
	case len(lower) <= longestSummary && summary.MatchString(lower):
		return summaryLabel
	}
	return noLabel
}

// surestLabel returns a row's label and its place, which is -1 if it has none in words.
func surestLabel(r row) (found label, at int) {
	at = -1
	for column, c := range r.Cells {
		// A summary's word is an ordinary value in any cell but a row's first.
		if l := labelOf(c); l > found && (l != summaryLabel || column == r.first()) {
			found, at = l, column
		}
	}
	if len(r.SumsColumns) > 0 {
		return sureLabel, at
	}
	return found, at
}

func totalLabel(r row) label {
	found, _ := surestLabel(r)
	return found
}

// startsWithLabel reports whether a row's first filled cell could name a total.
func startsWithLabel(r row) bool { return labelOf(r.Cells[r.first()]) != noLabel }

// namesAKey matches the name of a column whose numbers tell rows apart, and are not amounts.
var namesAKey = regexp.MustCompile(`(?i:^(?:(?:fiscal|financial|calendar|tax|school|model)[ _])?` +
	`(?:year|yr|fy|quarter|month|week|period|season|\pL*jahr|monat|année|annee|año|ano|anno|jaar|år|rok|год|年度?)$|` +
	`^(?:order|invoice|account|gl|sku|rank)$|(?:^|[ _-])(?:id|no|nr|code|key|zip)\.?$|.[ _](?:number|#)$|.nummer$)|` +
	`[a-z]I[Dd]$`)
