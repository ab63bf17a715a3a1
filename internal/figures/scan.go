package figures

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// number is a numeral in a text, with its currency sign and unit.
type number struct {
	// start and end count code points.
	start, end int
	line       string
	readings   []reading
	percent    bool
	// mayBeYear is set for a bare numeral such as 2025.
	mayBeYear bool
}

const (
	month = `(?:jan(?:uary|uar|vier)?|f[eé]b(?:ruary|ruar|rero)?|février|mar(?:ch|s|zo)?|märz|apr(?:il)?|a[vb]ril|ma[yi]o?|jun[ei]?o?|juin|jul[yi]?o?|` +
		`juillet|aug(?:ust)?|août|agosto|sep(?:t|tember|tembre|tiembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre|iembre)?|` +
		`d[eé][cz](?:ember|embre)?|enero|diciembre)\b\.?`
	day  = `(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?`
	days = day + `(?: ?(?:[-–—]|to|and|bis|au) ?` + day + `)?`
	year = `(?:19|20)\d\d`
)

// notFigures have digits but state no quantity. Where a pattern has a group, only the group is blanked.
var notFigures = compile(
	"(?s)```.*?(?:```|$)", "`[^`\n]*\\pL{2}[^`\n]*`", `\]\([^)\s]*\)|\bhttps?://\S+|\S+@\S+\.\w+`,
	`\b`+year+`-(?:W\d\d|Q\d|[01]\d(?:-[0-3]\d)?)(?:T\d\d)?\b|\b`+year+`[/.][01]?\d[/.][0-3]?\d\b|\b[0-3]?\d[/.-][0-3]?\d[/.-]`+year+`\b|\b[0-3]?\d/[0-3]?\d/\d\d\b|\b[01]?\d/`+year+`\b`,
	`\d*:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?\b|(?i:\b\d\d? ?[ap]m\b|(?:UTC|GMT) ?[+−-]\d+)`,
	`(?i)(?:^|[^\d.,])(`+days+`\.? (?:of |de )?`+month+`(?:,? (?:de )?`+year+`\b)?)`,
	`(?i)(\b`+month+` `+days+`(?:,? `+year+`)?)(?:$|[^\d.,%\w]|[.,](?:\D|$))`,
	`(?i)\b(?:`+month+`|[QH][1-4]|FY|in|since|during|year|until|through),? '?(`+year+`)(?:$|[^\d.,%]|[.,](?:\D|$))`,
	`\d+ ?(?:年|년)|\b\d\d? ?(?:月|日|월|일|号)|第 ?\d+`,
	`(?i)\b\d+(?:st|nd|rd|th|er|ème)\b|#\d+|\b(?:top|bottom|week|quarter|step|rank|no\.) \d\d?\d?\b(?:[^.,\d%]|[.,]\D|$)`,
	`(?i)\b(?:last|past|next|previous|prior|first|trailing) \d+ (?:full |complete |calendar )?(?:hour|day|week|month|quarter|year)|\b\d+-(?:hour|day|week|month|year|star)\b`,
	`(?m)^[ \t>#*]*\(?\d{1,3}[.)]\**[ \t]`,
)

func compile(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
}

var (
	numeral = regexp.MustCompile(`([-−+]?(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF)?[-−]?)` +
		`(\d{1,3}(?:[ '’]\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:[eE][-+]?\d\d?\b)?|\.\d+)` +
		`( ?(?:[%％万萬亿億千]|(?i:percent(?:age points?)?|per cent|prozent|pp|points?|pts?|thousand|tausend|million(?:s|en|es)?|billion|milliard(?:s|en)?|` +
		`trillion|mio|mrd|mn|bn|lakh|crore|k)\b|(?:MM?|B)\b|тыс|млн|млрд)|[mbT]\b)?`)
	hedge = regexp.MustCompile(`(?i)(?:~|≈|约|約|\b(?:about|around|roughly|approx\w*\.?|nearly|almost|over|under|than|some|ca\.|circa|etwa|rund|environ|unos))[ *]*$`)
	// rankHeader opens a table whose first column only numbers its rows.
	rankHeader = regexp.MustCompile(`(?im)^\| *(?:#|rank|no\.?) *\|.*\n(?:\|.*\n?)+`)
	firstCell  = regexp.MustCompile(`(?m)^\|[ *]*\d+\.?[ *]*\|`)
	bareYear   = regexp.MustCompile(`^(?:199\d|20[0-3]\d)$`)
)

// scan finds the numbers in a text, passing over those within any of the labels.
func scan(text string, labels []string) (numbers []number) {
	plain := strings.Map(plainRune, text)
	prose := blankOut(plain, labels)
	position, counted := 0, 0
	for _, at := range numeral.FindAllSubmatchIndex(prose, -1) {
		start, digits, unit := at[0], plain[at[4]:at[5]], ""
		if at[6] >= 0 {
			unit = strings.TrimSpace(plain[at[6]:at[7]])
		}
		before, _ := utf8.DecodeLastRune(prose[:start])
		if start < at[4] && strings.ContainsRune("-+", rune(plain[start])) && (unicode.IsDigit(before) || before == '%') {
			start++ // The dash of a range.
		} else if before == '_' && start > 1 && prose[start-2] > ' ' || unicode.In(before, unicode.Latin, unicode.Cyrillic, unicode.Greek) {
			continue // Part of a name, such as q1 or X-500.
		}
		n := number{line: lineAround(plain, start), percent: isPercent(unit), mayBeYear: bareYear.MatchString(plain[at[0]:at[1]])}
		if n.readings = read(digits, unit, hedge.MatchString(plain[max(0, start-20):start])); len(n.readings) == 0 {
			continue
		}
		n.start = position + utf8.RuneCountInString(plain[counted:start])
		n.end = n.start + utf8.RuneCountInString(plain[start:at[1]])
		numbers, position, counted = append(numbers, n), n.end, at[1]
	}
	return numbers
}

// plainRune folds every script's digits, separators and spaces into ASCII, one code point for one.
func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
	case unicode.IsDigit(r):
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	case unicode.Is(unicode.Zs, r):
		return ' '
	case r == '٫':
		return '.'
	case r == '٬':
		return ','
	case r == '٪':
		return '%'
	}
	return r
}

func blankOut(text string, labels []string) []byte {
	prose := []byte(text)
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			if prose[i] != '\n' {
				prose[i] = 0
			}
		}
	}
	for _, table := range rankHeader.FindAllStringIndex(text, -1) {
		for _, at := range firstCell.FindAllStringIndex(text[table[0]:table[1]], -1) {
			blank(table[0]+at[0], table[0]+at[1])
		}
	}
	for _, pattern := range notFigures {
		for _, at := range pattern.FindAllSubmatchIndex(prose, -1) {
			blank(at[len(at)-2], at[len(at)-1])
		}
	}
	for _, label := range labels {
		for from := 0; ; {
			i := strings.Index(text[from:], label)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(label)
			if !isDigitAt(text, start-1) && !isDigitAt(text, end) {
				blank(start, end)
			}
			from = end
		}
	}
	return prose
}

func isDigitAt(text string, i int) bool {
	return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9'
}

func lineAround(text string, i int) string {
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:i], '\n')+1:], "\n")
	return line
}
